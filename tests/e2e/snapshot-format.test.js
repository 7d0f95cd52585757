// A decoder written from docs/snapshots.md must be able to follow a real server. It also pins the format.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { mote } from "./support/command.js";
import { startServer, temporaryFolder, until } from "./support/server.js";
import { AGE, ATTRIBUTE, COLOR, ID, LIFE, SIZE, SnapshotViewer, X } from "./support/snapshot-viewer.js";

const gravity = { type: "force", acceleration: [0, -9.81, 0] };
const floor = { type: "collide", shape: { type: "plane" }, bounce: 0.3, friction: 0.1 };
const jet = { rate: 600, spread: 50, speed: { mean: 4, var: 1 }, life: { mean: 1.5, var: 0.5 } };
const varied = { size: { mean: 0.2, var: 0.1 }, color: "#808080", color_var: "#404040", heat: { mean: 0.5, var: 0.5 } };
const scatter = { rate: 300, shape: { type: "box", size: [100, 1, 1] } };
const cull = { when: { type: "collision" }, do: "kill", chance: 0.3 };
const hung = {
  emitters: { loom: { bursts: { later: { at: 0.5 } }, speed: 0, life: 9 } },
  interaction: { type: "cloth", columns: 4, rows: 4, strength: 20, pins: { corner: {} } },
  operators: { gravity },
};
const scene = {
  title: "Format",
  effects: {
    near: {
      systems: {
        bouncing: { emitters: { jet }, operators: { gravity, floor }, rules: { cull } },
        hung,
        drifting: {
          emitters: { jet: { ...jet, ...varied, rate: 3500 } },
          operators: { air: { type: "drag", rate: 0.5 }, wind: { type: "turbulence", strength: 6 } },
        },
      },
    },
    shaded: {
      position: [1, 2, 3],
      params: { gain: { value: 0.25 } },
      systems: {
        painted: {
          space: "local",
          emitters: { jet: { ...jet, size: 1 } },
          attributes: { unread: "=velocity", seed: "=random()", way: 0 },
          operators: { sum: { type: "formula", set: { way: "=way + speed / 60" } } },
          look: { size: "=seed + gain * way + time + position.y" },
        },
      },
    },
    far: { position: [900000, 0, 0], systems: { distant: { emitters: { scatter } } } },
  },
};

function simulated(tick) {
  const file = join(temporaryFolder(), "scene.json");
  writeFileSync(file, JSON.stringify(scene));
  const rows = mote(["simulate", file, "--ticks", String(tick), "--dump", "csv"])
    .stdout.trim()
    .split(/\r?\n/);
  return rows.slice(1).map((row) => {
    const [, system, ...numbers] = row.split(",");
    const [id, x, y, z, , , , age, life, size, red] = numbers.map(Number);
    return { system, id, position: [x, y, z].map(Math.fround), age, life, size, red };
  });
}

/** The formula of the system `painted`, from what the stream says that it reads. */
function paintedSize(viewer, columns) {
  const { formulas, params, frame, ticks } = [...viewer.systems.values()].find(({ name }) => name === "painted");
  assert.equal(formulas.size, scene.effects.shaded.systems.painted.look.size);
  const read = Object.fromEntries(formulas.attributes.map(([name], i) => [name, columns[ATTRIBUTE + i]]));
  assert.deepEqual(Object.keys(read).sort(), ["seed", "way"]);
  return read.seed + params.gain[0] * read.way + ticks / 60 + columns[X + 1] - frame.origin[1];
}

function assertSees(viewer, particles) {
  const living = viewer.living();
  assert.equal(living.length, particles.length);
  for (const [i, real] of particles.entries()) {
    const { system, columns } = living[i];
    const near = (seen, value, limit) => assert.ok(Math.abs(seen - value) <= limit, `${system}: ${seen} for ${value}`);
    assert.deepEqual([system, columns[ID]], [real.system, real.id]);
    for (const [axis, value] of real.position.entries()) near(columns[X + axis], value, 0.001);
    near(columns[AGE] / 256, real.age * 60, 0.005);
    near(columns[LIFE] / 4, real.life * 60, 0.251);
    near(columns[SIZE] * (system === "painted" ? paintedSize(viewer, columns) : 1), real.size, real.size * 0.002);
    near((columns[COLOR] & 255) / 255, real.red, 1e-5);
  }
}

test("a second decoder follows the server, and agrees bit for bit with a late joiner", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  assert.equal((await server.request("PUT", "/v1/scenes/format", scene)).status, 201);
  let { tick } = (await server.request("POST", "/v1/scenes/format/pause")).body;

  async function watch() {
    const { frames } = await server.connect("format", { mode: "snapshot" });
    const viewer = new SnapshotViewer();
    const catchUp = () =>
      until(() => {
        for (const message of frames.splice(0)) viewer.receive(message);
        return viewer.tick === tick;
      });
    await catchUp();
    return { viewer, catchUp };
  }

  const early = await watch();
  for (let i = 0; i < 40; i++) {
    ({ tick } = (await server.request("POST", "/v1/scenes/format/step?ticks=3")).body);
    await early.catchUp();
  }
  const late = await watch();

  assertSees(early.viewer, simulated(tick));
  assertSees(late.viewer, simulated(tick));
  assert.deepEqual(late.viewer.living(), early.viewer.living());
  assert.equal(late.viewer.stage.title, "Format");
  assert.equal([...late.viewer.systems.values()][0].look.type, "sprite");
  const sections = ["deaths", "corrections", "residuals", "births", "exact", "levels", "newBonds", "brokenBonds"];
  for (const section of [...sections, "attributes"]) {
    assert.ok(early.viewer.seen.has(section), `no snapshot had ${section}`);
  }
});

test("a one-shot that is over between two snapshots reaches a second decoder, with its last place", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  assert.equal((await server.request("PUT", "/v1/scenes/flash", { effects: {} })).status, 201);
  const { tick } = (await server.request("POST", "/v1/scenes/flash/pause")).body;
  const { frames } = await server.connect("flash", { mode: "snapshot" });
  const viewer = new SnapshotViewer();
  const reach = (wanted) =>
    until(() => {
      for (const message of frames.splice(0)) viewer.receive(message);
      return viewer.tick === wanted;
    });
  await reach(tick);

  const muzzle = { bursts: { now: { count: 5 } }, life: 0.04, speed: 6, spread: 0, direction: [1, 0, 0] };
  await server.request("POST", "/v1/scenes/flash/effects", { systems: { flash: { emitters: { muzzle } } } });
  await server.request("POST", "/v1/scenes/flash/step?ticks=3");
  await reach(tick + 3);
  const [{ slots }] = viewer.systems.values();
  assert.deepEqual([slots.length, viewer.living().length], [5, 0]);
  for (const { ending } of slots) {
    assert.equal(ending.early, 1);
    assert.ok(Math.abs(ending.place[0] - (6 * 2) / 60) <= 0.001, `last seen at ${ending.place}`);
  }
});
