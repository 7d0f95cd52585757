// Runs each example of docs/formula-tutorial.md to the moment of its picture, and checks what the page says of it.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { mote } from "./support/command.js";
import { tutorialPictures } from "./support/formula-tutorial.js";

const near = (value, wanted, within) => assert.ok(Math.abs(value - wanted) <= within, `${value} is not ${wanted}`);
const radius = ({ x, y }) => Math.hypot(x, y);
const share = (all, holds) => all.filter(holds).length / all.length;

function seedsTurnBy(degrees) {
  return (all) => {
    assert.equal(all.length, 800);
    for (const seed of all) {
      const angle = (Math.round(800 * (radius(seed) / 1.15) ** 2) * degrees * Math.PI) / 180;
      near(seed.x, radius(seed) * Math.cos(angle), 1e-3);
    }
  };
}

const CHECKS = {
  sway(all) {
    for (const { vx, vy, age } of all) near(vx / vy, Math.sin(7 * (3 - age)), 0.08);
  },
  ring(all) {
    assert.equal(all.length, 36);
    for (const bead of all) {
      const angle = (2 * Math.PI * (bead.size - 0.04)) / 0.12;
      near(Math.hypot(bead.x - Math.cos(angle), bead.y - Math.sin(angle)), 0, 1e-4);
    }
  },
  sunflower: seedsTurnBy(137.508),
  arms: seedsTurnBy(137.2),
  galaxy(all) {
    // The square of a uniform draw is below a quarter half of the time.
    const inner = share(all, (star) => radius(star) < 1.3 / 4);
    near(inner, 0.5, 0.02);
  },
  flow(all) {
    assert.ok(all.every(({ z }) => z === 0));
    assert.ok(all.some(({ x }) => x > 1) && all.some(({ vy }) => vy > 0.3) && all.some(({ vy }) => vy < -0.3));
  },
  speed(all) {
    for (const { vx, vy, vz, r, g, b } of all) {
      const speed = Math.hypot(vx, vy, vz);
      if (speed < 1.2) assert.ok(b > r && b > g);
      if (speed > 5.2) assert.ok(r > g && r > b);
    }
  },
  thrown: (all) => assert.ok(share(all, ({ z }) => Math.abs(z) > 0.05) > 0.5),
  home: (all) => assert.ok(all.every(({ z }) => Math.abs(z) < 0.005)),
  star(all) {
    assert.equal(all.length, 150);
    const top = -1.2 + 5 ** 2 / (2 * 9.81);
    near(all.reduce((sum, { y }) => sum + y, 0) / all.length, top, 0.005);
    const reach = all.map(({ x, y }) => Math.hypot(x, y - top));
    assert.equal(reach.filter((each) => each > 0.98 * Math.max(...reach)).length, 5);
  },
};

test("every picture in the formula tutorial has a file and a check", () => {
  const names = tutorialPictures().map(({ name }) => name);
  assert.deepEqual(names, Object.keys(CHECKS));
  assert.deepEqual(names.map((name) => `${name}.jpg`).sort(), readdirSync("docs/formula-tutorial").sort());
});

for (const { name, effect, options } of tutorialPictures()) {
  test(`the formula tutorial's ${name} does what the page says`, () => {
    const { stdout, stderr } = mote(["simulate", "-", ...options, "--dump", "csv"], { input: JSON.stringify(effect) });
    const [columns, ...rows] = stdout
      .trim()
      .split("\n")
      .map((line) => line.split(","));
    assert.ok(rows.length, stderr);
    CHECKS[name](rows.map((row) => Object.fromEntries(columns.map((column, i) => [column, Number(row[i])]))));
  });
}
