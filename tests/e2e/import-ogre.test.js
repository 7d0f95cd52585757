// OGRE scripts, by the command and through the API.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createScene, expect } from "./support/api.js";
import { imported, mean, near, particlesAfter, picture, spans, tryImport } from "./support/imports.js";
import { startServer } from "./support/server.js";

const EMBERS = readFileSync("tests/e2e/fixtures/embers.particle", "utf8");
const MATERIAL = readFileSync("tests/e2e/fixtures/embers.material", "utf8");
const SPARK = picture(1, [9, 8, 7, 255]);

/** A bar stands for the end of a line. */
const script = (text) => text.replaceAll("|", "\n");
const system = (body) => script(`particle_system a {|quota 5000|particle_width 1|particle_height 1|${body}|}`);
const run = (seconds, body, others) =>
  particlesAfter(seconds, imported({ "a.particle": system(body), ...others }, "--scale", "1").document);

test("a material gives the blend and texture, and what is unknown or missing is named by line", () => {
  const { document, notes, textures } = imported({
    "e.particle": EMBERS,
    "m/e.material": MATERIAL,
    "t/spark.png": SPARK,
  });
  assert.equal(document.title, "Camp/Embers");
  assert.equal(document.systems.particles.look.blend, "alpha");
  assert.deepEqual([...textures()[0].data], [9, 8, 7, 255]);
  assert.match(notes, /^e.particle: line 17: affector Magnet is unknown, and ignored$/m);
  assert.match(imported({ "e.particle": EMBERS }).notes, /line 4: material "Camp\/Ember" is missing/);
});

test("billboard_origin becomes the sprite's anchor", () => {
  const lookOf = (origin) =>
    imported({ "a.particle": system(`billboard_origin ${origin}|emitter Point {|}`) }).document.systems.particles.look;
  const anchors = ["bottom_center", "center_left", "top_right", "center"].map((origin) => lookOf(origin).anchor);
  assert.deepEqual(anchors, ["bottom", "left", "top-right", undefined]);
});

test("a file reaches nothing outside its folder, unless --with names it", () => {
  const material = MATERIAL.replace("spark.png", "../art/spark.png");
  const files = { "fx/e.particle": EMBERS, "fx/e.material": material, "art/spark.png": SPARK };
  assert.match(imported(files).notes, /e.material: line 10: texture "..\/art\/spark.png" is missing/);
  assert.equal(imported(files, "--with", "art").textures().length, 1);
});

test("the old header, a byte order mark, CRLF, capitals, commas and comments make no difference", () => {
  const typed = EMBERS.replace("particle_system ", "")
    .replace("emitter Point", "EMITTER\tpoint /* a\nb */")
    .replace("1 0.5 0", " 1.0, 0.5f,0, // warm")
    .replaceAll("\n", " \r\n");
  assert.deepEqual(imported({ "e.particle": `\ufeff${typed}` }).document, imported({ "e.particle": EMBERS }).document);
});

test("a child overlays its imported parent by position, with its own variables", () => {
  const base = `abstract particle_system Base {|quota 999|emitter Point {|direction $way|velocity 1|emission_rate 30|}
    affector LinearForce {|force_vector 0 -2 0|}|affector LinearForce {|force_vector 3 0 0|}|}`;
  const own = `import * from "base.particle"|set $way "1 0 0"
    particle_system One : Base {|set $way "0 0 1"|emitter Point {|velocity_max 5|}|affector LinearForce {|force_vector 0 -8 0|}|}
    particle_system Two: Base {}`;
  const { document } = imported({ "a.particle": script(own), "base.particle": script(base) }, "--scale", "1");
  const particles = particlesAfter(4, document);
  const [one, two] = ["One", "Two"].map((name) => particles.filter(({ effect }) => effect === name));
  near(one.length, 120, 1);
  spans(
    one.map(({ vz }) => vz),
    1,
    5,
    0.2,
  );
  for (const { vx, vy, age } of one) near(Math.hypot(vx - 3 * age, vy + 8 * age), 0, 1e-3);
  for (const { vx, vy, age } of two) near(Math.hypot(vx - 1 - 3 * age, vy + 2 * age), 0, 1e-3);
});

test("a system may take every emitter from an imported file, whose faults are named as its own", () => {
  const base = script("set $slow 7|set $speed $slow|particle_system Base {|emitter Point {|velocity $speed|}|}");
  const own = { "a.particle": script('import Base from "base.particle"|particle_system Child:Base {|}') };
  const { document } = imported({ ...own, "base.particle": base }, "--scale", "1");
  assert.deepEqual([document.title, document.systems.particles.emitters.source.speed], ["Child", 7]);
  assert.match(tryImport(own).stderr, /^a.particle: line 2: "Child" has no emitter, and inherits none from "Base"/);
  const mistyped = tryImport({ ...own, "base.particle": base.replace("7", "x") });
  assert.match(mistyped.stderr, /base.particle: line 5: velocity: "x" is not/);
});

test("a material's image may come by an alias, an animation or an inherited unit", () => {
  const pass = (units) => `{|technique {|pass {|${units}|}|}|}|`;
  for (const material of [
    `material base ${pass("texture_unit {|texture_alias Main|}")}material m : base {|set_texture_alias Main s_0.png|}`,
    `material m ${pass("texture_unit {|anim_texture s.png 4 1.5|}")}`,
    `material base ${pass("texture_unit A {|texture s_0.png|}|texture_unit B {|}")}
     material m : base ${pass("texture_unit B {|texture other.png|}")}`,
  ]) {
    const files = { "a.particle": system("material m|emitter Point {|}"), "m.material": script(material) };
    assert.deepEqual([...imported({ ...files, "s_0.png": SPARK }).textures()[0].data], [9, 8, 7, 255]);
  }
});

test("a decimal comma and a fader that does nothing are noted", () => {
  const body =
    "emitter Point {|direction 0,5 1 0|position 1,2,3|}|affector ColourInterpolator {|}|affector ColourFader {|}";
  const { notes } = imported({ "a.particle": system(body) });
  assert.match(notes, /line 6: direction: a comma separates numbers/);
  assert.doesNotMatch(notes, /position/);
  assert.match(notes, /line 11: ColourFader is ignored beside/);
});

test("an area's depth lies along its direction", () => {
  const area = (type, height = 4) =>
    run(
      1,
      `emitter ${type} {|direction 0 1 0|velocity 0|emission_rate 2000|width 8|height ${height}|depth 2|position 0 9 0|}`,
    );
  const box = area("Box");
  spans(
    box.map(({ x }) => x),
    -4,
    4,
    0.05,
  );
  spans(
    box.map(({ y }) => y),
    8,
    10,
    0.05,
  );
  spans(
    box.map(({ z }) => z),
    -2,
    2,
    0.05,
  );
  // The mean of x² over half the width squared: a disc's, a ball's, and radii even from a half to 1.
  for (const [type, share] of Object.entries({
    Cylinder: 1 / 4,
    Ellipsoid: 1 / 5,
    Ring: 7 / 24,
    HollowEllipsoid: 7 / 48,
  }))
    near(mean(area(type, type === "Ring" ? 8 : 4).map(({ x }) => x * x)) / 16, share, 0.08 * share);
});

test("quota, duration and repeat_delay decide the count", () => {
  assert.equal(run(2, "quota 25|emitter Point {|emission_rate 100|}").length, 25);
  near(run(3, "emitter Point {|emission_rate 100|duration 0.5|repeat_delay 1.5|}").length, 100, 1);
  assert.equal(run(1, "emitter Point {|emission_rate 70|duration -1|}").length, 70);
});

test("faders and the scaler work by the second, and stops and images by the life", () => {
  const source = "emitter Point {|time_to_live 4|colour 1 0 0.5|}";
  const faders = "affector ColourFader {|red -0.5|}|affector ColourFader2 {|green1 0.2|green2 -0.4|state_change 1|}";
  for (const { r, g, size, age } of run(4, `${source}|${faders}|affector Scaler {|rate 3|}`)) {
    near(r, Math.max(1 - 0.5 * age, 0), 0.015);
    near(g, age < 3 ? 0.2 * age : 0.6 - 0.4 * (age - 3), 0.015);
    near(size, 1 + 3 * age, 0.02);
  }
  for (const { b, a, age } of run(
    4,
    `${source}|affector ColourInterpolator {|time0 0|colour0 0 0 1|time1 0.5|colour1 0 0 0|}`,
  )) {
    near(b, age < 2 ? 1 - age / 2 : (age - 2) / 4, 0.015);
    near(a, Math.min(1, 2 - age / 2), 0.015);
  }
  const ramp = { "ramp.png": picture(2, [0, 0, 0, 255, 255, 0, 0, 255]) };
  for (const { r, age } of run(4, `${source}|affector ColourImage {|image ramp.png|}`, ramp)) near(r, age / 4, 0.015);
});

test("a deflector turns back what comes from its front, and lets the rest through", () => {
  const toward = (side) =>
    run(3, `emitter Point {|position 0 ${side} 0|direction 0 ${-side} 0|}|affector DeflectorPlane {|}`);
  for (const { y, age } of toward(1)) near(y, Math.abs(1 - age), 0.01);
  for (const { y, age } of toward(-1)) near(y, age - 1, 0.01);
});

test("an emitted emitter flies unseen, and starts after its delay", () => {
  const rocket =
    "emit_emitter_quota 1|emitter Point {|emit_emitter bang|direction 0 1 0|velocity 10|emission_rate 600|}";
  const body = `${rocket}|emitter Point {|name bang|velocity 0|emission_rate 40|duration -1|repeat_delay 2|}`;
  assert.equal(run(1.9, body).length, 0);
  const stars = run(2.5, body);
  assert.equal(stars.length, 40);
  for (const { y } of stars) near(y, 20, 0.01);
});

test("a large effect is shrunk by tens, and one that rises along z is stood up", () => {
  const body = "emitter Point {|direction 0 0 1|velocity 300|}|affector LinearForce {|force_vector 0 0 -100|}";
  const [{ vy, vz, age }] = particlesAfter(1, imported({ "a.particle": system(body) }).document);
  near(Math.hypot(vy - 3 + age, vz), 0, 1e-3);
});

test("a file that is cut short, mistyped or of another kind is refused with its line", () => {
  for (const [text, cause] of [
    [EMBERS.slice(0, EMBERS.indexOf("velocity")), /^a.particle: line 10: this { is never closed/],
    [EMBERS.replace("velocity 2", "velocity fast"), /line 13: velocity: "fast" is not a usable number/],
    ["particle_system a : a {\n}", /line 1: inheritance goes round in a circle/],
    [script("One|{|emitter Point {|}|}|Two|"), /line 6: Two has no block/],
    [MATERIAL, /line 1: there is no particle system here/],
    [SPARK, /line 1: this is not text/],
    ["", /there is no particle system here/],
  ]) {
    const { status, stdout, stderr } = tryImport({ "a.particle": text });
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, cause);
  }
});

test("the API converts a file or a bundle, stores nothing, and its reply makes a scene", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const post = (query, body) => server.request("POST", `/v1/import${query}`, body);
  const alone = await expect(200, post("?name=e.particle&scale=2&up=Z", EMBERS));
  assert.deepEqual(alone.document, imported({ "e.particle": EMBERS }, "--scale", "2", "--up", "z").document);
  assert.deepEqual(alone.notes.at(-1), {
    file: "e.particle",
    line: 17,
    text: "affector Magnet is unknown, and ignored",
  });

  const [effect, material, spark] = [EMBERS, MATERIAL, SPARK].map((bytes) => Buffer.from(bytes).toString("base64"));
  const files = { "e.particle": effect, "e.material": material, "spark.png": spark };
  const { document, textures } = await expect(200, post("", { files }));
  assert.deepEqual((await expect(200, server.request("GET", "/v1/assets"))).assets, []);
  const { hash } = await expect(201, server.request("POST", "/v1/assets", Buffer.from(textures[0].data, "base64")));
  assert.equal(document.systems.particles.look.texture, hash);
  await createScene(server, "camp", document);

  assert.match((await expect(422, post("", EMBERS.slice(0, 200)))).detail, /^line 10: /);
  await expect(422, post("", ""));
  await expect(400, post("?scale=0", EMBERS));
  await expect(400, post("?up=sideways", EMBERS));
});
