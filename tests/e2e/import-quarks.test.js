// three.quarks files, against three.quarks itself.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runQuarks } from "../imports/quarks.js";
import { imported, mean, near, particlesAfter, picture, tryImport } from "./support/imports.js";

const constant = (value) => ({ type: "ConstantValue", value });
const interval = (a, b) => ({ type: "IntervalValue", a, b });
const bezier = (p0, p1, p2, p3) => ({
  type: "PiecewiseBezier",
  functions: [{ function: { p0, p1, p2, p3 }, start: 0 }],
});
const round = (type, more) => ({ type, radius: 2, arc: 2 * Math.PI, thickness: 1, ...more });
/** Turns +Z up, and stands at 1, 2, 3. */
const UPRIGHT = [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 2, 3, 1];

function emitter(name, settings) {
  const ps = {
    version: "3.0",
    looping: true,
    duration: 1,
    worldSpace: true,
    shape: { type: "point" },
    startLife: interval(0.5, 1.5),
    startSpeed: constant(4),
    startRotation: constant(0),
    startSize: constant(1),
    startColor: { type: "ConstantColor", color: { r: 1, g: 1, b: 1, a: 1 } },
    startTileIndex: 0,
    emissionOverTime: constant(900),
    emissionOverDistance: constant(0),
    renderMode: 0,
    behaviors: [],
    ...settings,
  };
  return { uuid: name, name, type: "ParticleEmitter", ps };
}

const file = (children, tables) =>
  JSON.stringify(
    { metadata: { type: "Object" }, ...tables, object: { type: "Group", matrix: UPRIGHT, children } },
    null,
    1,
  );

function measure(places) {
  const centre = [0, 1, 2].map((axis) => mean(places.map((place) => place[axis])));
  return {
    centre,
    spread: Math.sqrt(mean(places.map((place) => Math.hypot(...place.map((v, i) => v - centre[i])) ** 2))),
  };
}

test("shapes, forces, bursts and sub-emitters put particles where three.quarks does", (t) => {
  let seed = 1;
  const random = Math.random;
  t.after(() => Object.assign(Math, { random }));
  Math.random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const push = { type: "ApplyForce", direction: [0, 0, -1], magnitude: constant(6) };
  const pop = { type: "EmitSubParticleSystem", subParticleSystem: "pop", mode: 0, emitProbability: 1 };
  const burst = { emissionOverTime: constant(0), emissionBursts: [{ time: 0.1, count: 1500 }] };
  const emitters = [
    emitter("point"),
    emitter("cone", { shape: round("cone", { angle: 0.6 }), behaviors: [push] }),
    emitter("local", { shape: round("hemisphere", { thickness: 0 }), behaviors: [push], worldSpace: false }),
    emitter("arc", {
      shape: round("circle", { arc: 2, thickness: 0 }),
      emissionOverTime: bezier(300, 300, 1500, 1500),
    }),
    emitter("donut", { shape: round("donut", { donutRadius: 0.5 }), looping: false }),
    emitter("bursts", burst),
    // One burst: three.quarks reuses a dead particle at once, and its children would start at the newborn.
    emitter("shell", { shape: round("sphere"), behaviors: [pop], ...burst, looping: false, startLife: interval(1, 2) }),
    emitter("pop", { onlyUsedByOther: true, emissionOverTime: constant(0), emissionBursts: [{ time: 0, count: 2 }] }),
  ];
  const text = file(emitters);
  const ours = particlesAfter(1.5, imported({ "a.json": text }).document);
  runQuarks(text, 1, 90).forEach((places, index) => {
    const { name } = emitters[index];
    const own = ours.filter(({ system }) => system === name).map(({ x, y, z }) => [x, y, z]);
    const [real, mine] = [measure(places), measure(own)];
    const offset = Math.hypot(...mine.centre.map((value, axis) => value - real.centre[axis]));
    const errors = [own.length / places.length - 1, offset / real.spread, mine.spread / real.spread - 1];
    assert.ok(
      errors.every((error) => Math.abs(error) < 0.1),
      `${name}: ${errors}`,
    );
  });
});

test("size and colour over life multiply the start's, in either form of gradient", () => {
  const [red, clear] = [
    { r: 1, g: 0, b: 0, a: 1 },
    { r: 0, g: 0, b: 0, a: 0 },
  ];
  const keys = (first, last) => ({
    keys: [
      { value: first, pos: 0 },
      { value: last, pos: 1 },
    ],
  });
  const old = { type: "Gradient", functions: [{ function: { type: "ColorRange", a: red, b: clear }, start: 0 }] };
  for (const color of [old, { type: "Gradient", color: keys(red, clear), alpha: keys(1, 0) }]) {
    const behaviors = [
      { type: "ColorOverLife", color },
      { type: "SizeOverLife", size: bezier(0, 0, 0, 1) },
    ];
    const { document } = imported({ "a.json": file([emitter("a", { behaviors, startSize: constant(3) })]) });
    for (const { r, a, size, age, life } of particlesAfter(1, document).filter((each) => each.age < 0.9 * each.life)) {
      near(((r + 0.055) / 1.055) ** 2.4, 1 - age / life, 0.02);
      near(a, 1 - age / life, 0.015);
      near(size, 3 * (age / life) ** 3, 0.02);
    }
  }
});

test("the tile in use is cut from its sheet, a trail is kept, and what is lost is named by line", () => {
  const sheet = picture(2, [1, 1, 1, 255, 2, 2, 2, 255, 3, 3, 3, 255, 4, 4, 4, 255]);
  const tables = {
    materials: [{ uuid: "m", type: "MeshBasicMaterial", map: "t", blending: 2 }],
    textures: [{ uuid: "t", image: "i" }],
    images: [{ uuid: "i", url: `data:image/png;base64,${sheet.toString("base64")}` }],
  };
  const tile = emitter("tile", { material: "m", uTileCount: 2, vTileCount: 2, startTileIndex: 2 });
  const trail = {
    renderMode: 3,
    rendererEmitterSettings: { startLength: constant(45) },
    behaviors: [{ type: "Mystery" }],
  };
  const text = file([tile, emitter("comet", trail)], tables);
  const { document, notes, textures } = imported({ "a.json": `\ufeff${text.replaceAll("\n", "\r\n")}` });
  assert.deepEqual([...textures()[0].data], [3, 3, 3, 255]);
  assert.equal(document.systems.tile.look.blend, "additive");
  assert.equal(document.systems.comet.look.trail.seconds, 0.75);
  const line = text.split("\n").findIndex((each) => each.includes("Mystery")) + 1;
  assert.ok(notes.includes(`a.json: line ${line}: comet: Mystery: ignored\n`), notes);

  const typed = text.replaceAll('"value": 4\n', '"Value": " 4",\n').replaceAll('"ConstantColor"', '" constantcolor "');
  assert.notEqual(typed, text);
  assert.deepEqual(imported({ "a.json": typed }).document, document);

  const cut = text.split("\n").slice(0, 30).join("\n");
  assert.match(tryImport({ "a.json": cut }).stderr, /^a.json: line 30: the JSON is damaged or cut short/);
  assert.match(tryImport({ "a.json": '{"effects": {}}' }).stderr, /not a three.quarks effect/);
});
