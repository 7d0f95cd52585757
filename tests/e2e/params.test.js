// Params through the API: live writes, who may set what, and the commands.
import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createScene, effect, expect, revisionOf } from "./support/api.js";
import { mote } from "./support/command.js";
import { killServers, startServer, until } from "./support/server.js";
import { FRAME, received, watch } from "./support/stream.js";

const TOKEN = "the-servers-own-token";
let server;
before(async () => {
  server = await startServer({ token: TOKEN });
});
after(() => server.stop().finally(killServers));

const POWER = "/effects/fountain/params/power";
const fountain = effect(
  { rate: "=60 + 600 * power", speed: "=1 + power", spread: 40, life: 1 },
  { params: { power: { value: 0.5, public: true }, secret: {} } },
);
const show = { params: { wind: { type: "vector", min: -5, max: 5 } }, effects: { fountain } };

async function control(at, name, options) {
  return (await expect(200, at("GET", "/controls", undefined, options))).params.find((each) => each.name === name);
}

async function birthsInASecond(at) {
  const { emitted } = await expect(200, at("POST", "/pause"));
  return (await expect(200, at("POST", "/step?ticks=60"))).emitted - emitted;
}

const onDisk = () =>
  readdirSync(server.data).map((name) => {
    const { size, mtimeMs } = statSync(join(server.data, name));
    return [name, size, mtimeMs];
  });

test("a slider writes nothing to disk, costs a viewer under 1 KB a second, and a late joiner matches", async () => {
  const at = await createScene(server, "slider", show);
  const [hand, viewer] = [await server.connect("slider"), await server.connect("slider")];
  const revision = revisionOf(await at("GET"));
  await until(() => received(viewer, FRAME.CONFIRM).length);
  const disk = onDisk();
  viewer.frames.length = 0;
  const began = performance.now();
  const answers = [];
  let joiner;
  for (let i = 1; i <= 180; i++) {
    answers.push(hand.request("PUT", `/v1/scenes/slider${POWER}?live`, i / 180));
    if (i === 100) joiner = watch(`${server.url}/s/slider`, ["--seconds", 1.5, "--token", TOKEN]);
    await sleep(began + (i * 1000) / 60 - performance.now());
  }
  for (const answer of await Promise.all(answers)) assert.deepEqual([answer.status, answer.revision], [200, revision]);
  // By the scene's clock, so that a busy machine changes nothing. Each message has 2 bytes of WebSocket header.
  const ticks = received(viewer, FRAME.CONFIRM).map(({ tick }) => tick);
  const bytes = viewer.frames.reduce((sum, frame) => sum + frame.length + 2, 0);
  const rate = (bytes * 60) / (ticks.at(-1) - ticks[0]);
  assert.ok(rate < 1000, `${rate} bytes a second`);
  assert.ok(received(viewer, FRAME.EDIT).length > 20);

  await until(async () => (await control(at, "power")).value === 1, "the last value");
  assert.deepEqual(onDisk(), disk);
  assert.equal(await expect(200, at("GET", `${POWER}/value`)), 0.5);
  const { code, report } = await joiner;
  assert.deepEqual([code, report.hash_mismatches, report.hash_checks > 0], [0, 0, true]);
  await Promise.all([hand.close(), viewer.close()]);
});

test("the last live value in a tick wins, outlasts a loop and other writes, and ends at a restart", async () => {
  const cues = { c: { method: "PUT", path: "/seed", body: 0 } };
  const at = await createScene(server, "last", { ...show, loop: 0.5, cues });
  const listener = await server.connect("last", { events: "edits" });
  assert.equal(await birthsInASecond(at), 360);
  await expect(200, at("PUT", `${POWER}?live`, 1));
  const patch = { params: { wind: "1,2,3" }, effects: { fountain: { params: { power: "0.1" } } } };
  assert.deepEqual(await expect(200, at("PATCH", "?live", patch)), {
    params: { wind: [1, 2, 3] },
    effects: { fountain: { params: { power: 0.1 } } },
  });
  await expect(200, at("PUT", "/effects/fountain/scale", 2));
  assert.equal(await birthsInASecond(at), 120);
  const heard = await until(() => listener.events.find(({ live }) => live));
  assert.deepEqual([heard.path, heard.value], [`/v1/scenes/last${POWER}`, 1]);

  await expect(200, at("PUT", `${POWER}/value?live&over=2`, 0.9));
  await birthsInASecond(at);
  assert.equal((await control(at, "power")).value, 0.5);
  await expect(200, at("PUT", `${POWER}?live`, 0));
  await expect(200, at("POST", "/restart"));
  assert.equal(await birthsInASecond(at), 360);
  await listener.close();
});

test("a pause just after a stream of live values finds the last of them, exactly", async () => {
  const at = await createScene(server, "halted", show);
  const hand = await server.connect("halted");
  for (const wait of [20, 40, 60]) {
    for (let i = 0; i <= 12; i++) {
      await hand.request("PUT", `/v1/scenes/halted${POWER}?live`, i === 12 ? 1 : i / 100);
      await sleep(i === 12 ? wait : 10);
    }
    await expect(200, at("POST", "/pause"));
    assert.equal((await control(at, "power")).value, 1);
    await expect(200, at("POST", "/resume"));
  }
  await expect(200, at("PUT", `${POWER}/max`, 0.75));
  assert.equal((await control(at, "power")).value, 0.75);
  await hand.close();
});

test("a bad live write is refused whole", async () => {
  const at = await createScene(server, "refusals", show);
  const refusals = [
    [422, "PUT", POWER, 2, `${POWER}/value`],
    [422, "PUT", POWER, "=1", `${POWER}/value`],
    [422, "PUT", POWER, { value: 9, max: 10 }, POWER],
    [404, "PUT", "/effects/fountain/params/powr", 1, "/effects/fountain/params/powr"],
    [422, "PUT", "/effects/fountain/scale", 1, "/effects/fountain/scale"],
    [422, "PUT", "/params", { wind: [0, 0, 0] }, "/params"],
    [422, "PATCH", "/effects/fountain/params", { power: 1, secret: null }, "/effects/fountain/params/secret"],
  ];
  for (const [status, method, path, body, pointer] of refusals)
    assert.equal((await expect(status, at(method, `${path}?live`, JSON.stringify(body)))).pointer, pointer);
  await expect(422, at("PUT", `${POWER}?live=perhaps`, 1));
  await expect(422, at("DELETE", `${POWER}?live`));
  assert.equal((await control(at, "power")).value, 0.5);
  const mistake = await expect(422, at("PUT", "/effects/fountain/scale", '"=1 + powr"'));
  assert.deepEqual([mistake.pointer, mistake.column, mistake.line], ["/effects/fountain/scale", 6, undefined]);
});

test("a trigger link gives bare values, and texts, targets and live values only where they are public", async () => {
  const params = { power: { max: 2 }, who: { type: "text", title: "Name" }, aim: { type: "target" } };
  const closed = effect({ rate: "=10 * power" }, { params });
  const open = { ...closed, params: { ...params, who: { ...params.who, public: true } } };
  const at = await createScene(server, "roles", {
    ...show,
    presets: { closed, open, all: { ...closed, public: true } },
  });
  const as = async (role) => ({ token: (await expect(201, at("POST", "/links", { role }))).token });
  const [view, trigger] = [await as("view"), await as("trigger")];
  const play = (query, body) => at("POST", `/effects?${query}`, body, trigger);

  await expect(201, play("preset=closed&params.power=2"));
  await expect(422, play("preset=closed&params.power=3"));
  await expect(422, play("preset=closed", { params: { power: "=1" } }));
  await expect(422, play("preset=closed&params.power=1", { params: { power: 1 } }));
  for (const who of ["=1/0", "{who}", "<b>Ann</b>"]) await expect(201, play("preset=open", { params: { who } }));
  await expect(201, play("preset=all&params.aim=fountain&params.who=Ann"));
  for (const query of ["preset=closed&params.who=Ann", "preset=open&params.aim=1,2,3", "preset=open&scale=%3D99"])
    await expect(403, play(query));
  for (const body of [
    { params: { power: { value: 9, max: 9 } } },
    { params: { power: null } },
    { params: null },
    { public: true },
    { position: [0, "=1e5", 0] },
    { tint: "=hsv(time, 1, 1)" },
  ])
    await expect(403, play("preset=closed", body));

  await expect(200, at("PUT", `${POWER}?live`, 1, trigger));
  await expect(403, at("PUT", `${POWER}?live`, 1, view));
  await expect(403, at("PUT", POWER, 1, trigger));
  await expect(403, at("PUT", `${POWER}?live=false`, 1, trigger));
  await expect(403, at("PUT", `${POWER}?live`, { value: 1 }, trigger));
  await expect(403, at("PUT", "/effects/fountain/params/secret?live", 1, trigger));
  await expect(403, at("PATCH", "?live", { seed: 1 }, trigger));

  const settable = async (options) =>
    (await expect(200, at("GET", "/controls", undefined, options))).params
      .filter((each) => each.settable && [undefined, "closed", "open", "all"].includes(each.preset))
      .map((each) => `${each.effect ?? each.preset}.${each.name}`)
      .join(" ");
  assert.equal(await settable(trigger), "fountain.power closed.power open.power open.who all.power all.who all.aim");
  assert.equal(await settable(view), "");
  const who = { type: "text", value: null, max_length: 64, name: "who", title: "Name", preset: "closed" };
  assert.deepEqual(await control(at, "who", trigger), { ...who, settable: false });
  const power = { type: "number", value: 1, min: 0, max: 1, name: "power", effect: "fountain", settable: false };
  assert.deepEqual(await control(at, "power", view), power);
});

test("--param sets a param by its name, or by its effect and name", () => {
  const input = JSON.stringify({ effects: { a: fountain, b: fountain } });
  const run = (...params) =>
    mote(["simulate", "-", "--ticks", "60", ...params.flatMap((p) => ["--param", p])], { input });
  assert.equal(JSON.parse(run("power=1").stdout).emitted, 2 * 660);
  assert.equal(JSON.parse(run("power=1", "b.power=0").stdout).emitted, 660 + 60);
  assert.match(run("powr=1").stderr, /no param "powr"; did you mean "power"/);
  assert.match(run("power=2").stderr, /\/effects\/a\/params\/power\/value: 2 is above/);
  assert.equal(run("power").status, 2);
  const mistake = mote(["check", "-"], { input: JSON.stringify({ effects: { a: effect({ rate: "=2 * x" }) } }) });
  assert.match(mistake.stderr, /\/rate, column 6: /);
});
