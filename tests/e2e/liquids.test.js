// The liquid presets, as a user runs them.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { mote, moteJson } from "./support/command.js";
import { playInWasm } from "./support/wasm.js";

const folder = mkdtempSync(join(tmpdir(), "mote-liquids-"));
after(() => rmSync(folder, { recursive: true }));

function particlesOf(preset, ticks) {
  const { stdout } = mote(["simulate", `presets/effects/${preset}.json`, "--ticks", `${ticks}`, "--dump", "csv"]);
  const [names, ...rows] = stdout
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(names.map((name, i) => [name, Number(row[i])])));
}

const mean = (items, value) => items.reduce((sum, item) => sum + value(item), 0) / items.length;

test("dam-break settles within 20 s, at its rest density and all in its tank", () => {
  const { interaction, operators } = JSON.parse(readFileSync("presets/effects/dam-break.json")).systems.water;
  const [length, height, width] = operators.tank.shape.size;
  const water = particlesOf("dam-break", 1200);
  assert.ok(water.length >= 2000);
  assert.ok(water.every(({ x, y, z }) => Math.abs(x) < length / 2 && y > 0 && y < height && Math.abs(z) < width / 2));
  const speed = mean(water, ({ vx, vy, vz }) => Math.hypot(vx, vy, vz));
  assert.ok(speed < 0.05, `it still moves at ${speed} m/s`);
  const density = (water.length * interaction.spacing ** 3) / (length * width * 2 * mean(water, ({ y }) => y));
  assert.ok(Math.abs(density - 1) < 0.03, `its density is ${density} of that at rest`);
});

// `make determinism` stops these within a second.
for (const preset of ["dam-break", "dripping-water", "melting-ice"]) {
  test(`${preset} has one hash, native and in wasm`, () => {
    const path = join(folder, preset);
    assert.equal(mote(["compile", preset, "--out", path]).status, 0);
    const { hash } = moteJson(["simulate", preset, "--ticks", "180"]);
    assert.equal(playInWasm(readFileSync(path)).step(180).hash(), hash);
  });
}
