// Particle Designer files. Expected values come from the formulas of cocos2d and Starling; a pixel is 0.01 m.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { imported, mean, near, particlesAfter, picture, spans, tryImport } from "./support/imports.js";

const BASE = {
  maxParticles: 600,
  duration: -1,
  particleLifespan: 2,
  angle: 90,
  speed: 100,
  startParticleSize: 20,
  finishParticleSize: -1,
  startColorAlpha: 1,
  finishColorAlpha: 1,
  blendFuncSource: 770,
  blendFuncDestination: 1,
};

function plist(settings) {
  const rows = Object.entries({ ...BASE, ...settings }).map(([key, value]) => {
    const tag = typeof value === "string" ? "string" : "real";
    return `<key>${key}</key><${tag}>${value}</${tag}>\n`;
  });
  return `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0"><dict>\n${rows.join("")}</dict></plist>\n`;
}

const PEX = `<?xml version="1.0"?>
<particleEmitterConfig>
  <maxParticles value="301.7"/><duration value="-1"/><particleLifeSpan value="1.5"/>
  <angle value="300"/><speed value="200"/><gravity x="0" y="400"/>
  <startParticleSize value="10"/><FinishParticleSize value="10"/>
  <startColor red="0.2" green="0.4" blue="1" alpha="1"/><finishColor red="0.2" green="0.4" blue="1" alpha="0"/>
  <blendFuncSource value="SOURCE_ALPHA"/><blendFuncDestination value="ONE_MINUS_SOURCE_ALPHA"/>
  <sparkle value="3"/>
</particleEmitterConfig>`;

const run = (seconds, settings) => particlesAfter(seconds, imported({ "a.plist": plist(settings) }).document);
const degrees = (x, y) => (Math.atan2(y, x) * 180) / Math.PI;

test("with rotationIsDir the image's right side leads, which for Mote is its top", () => {
  const image = picture(2, [1, 1, 1, 255, 2, 2, 2, 255, 3, 3, 3, 255, 4, 4, 4, 255]);
  const { document, textures } = imported({
    "a.plist": plist({ rotationIsDir: 1, textureFileName: "a.png" }),
    "a.png": image,
  });
  assert.equal(document.systems.particles.look.facing, "velocity");
  assert.deepEqual(
    [...textures()[0].data].filter((_, i) => i % 4 === 0),
    [2, 4, 1, 3],
  );
});

test("the rate is maxParticles over the lifespan, for the duration", () => {
  near(run(1, {}).length, 300, 1);
  near(run(3, {}).length, 600, 1);
  // It emits in the frame that passes the duration too: 31 frames of 5.
  near(run(1, { duration: 0.5 }).length, 155, 1);
  // 600 a second with lives even in -2 to 4: two thirds are seen, for 2 s each, which is more than the pool holds.
  near(run(6, { particleLifespan: 1, particleLifespanVariance: 3 }).length, 600, 12);
});

test("in radius mode a few particles come one by one, and a wild spin is no refusal", () => {
  const few = { emitterType: 1, maxParticles: 8, maxRadius: 100, maxRadiusVariance: 20, rotationEnd: 1e6 };
  const ages = run(1.5, few)
    .map(({ age }) => age)
    .sort();
  assert.equal(ages.length, 6);
  for (let i = 1; i < ages.length; i++) near(ages[i] - ages[i - 1], 0.25, 0.02);
});

test("a lifespan of 0 fills the pool at once, and the half that draw a life are seen", () => {
  const burst = { particleLifespan: 0, particleLifespanVariance: 2, duration: 0.01 };
  near(run(1 / 60, burst).length, 300, 6);
  near(run(1, burst).length, 150, 25);
});

test("particles fan out in the plane from a rectangle, and fall along parabolas", () => {
  const settings = { angle: 30, angleVariance: 20, speedVariance: 50, gravityy: -300, sourcePositionVariancex: 40 };
  const particles = run(2, { ...settings, sourcePositionx: 160 });
  const starts = particles.map(({ x, y, z, vx, vy, age }) => {
    near(y, (vy + 3 * age) * age - 1.5 * age * age, 1e-3);
    assert.equal(z, 0);
    return { x: x - vx * age, angle: degrees(vx, vy + 3 * age), speed: Math.hypot(vx, vy + 3 * age) };
  });
  spans(
    starts.map(({ x }) => x),
    -0.4,
    0.4,
    0.01,
  );
  spans(
    starts.map(({ angle }) => angle),
    10,
    50,
    0.5,
  );
  spans(
    starts.map(({ speed }) => speed),
    0.5,
    1.5,
    0.02,
  );
  near(run(1, { yCoordFlipped: -1 })[0].vy, -1, 1e-5);
});

test("radial and tangential acceleration follow cocos2d's own step", () => {
  const [oldest] = run(1.5, { radialAcceleration: -40, tangentialAcceleration: 90 });
  const step = 1e-4;
  let [x, y, vx, vy] = [0, step, 0, 1];
  for (let age = step; age < oldest.age; age += step) {
    const [outX, outY] = [x / Math.hypot(x, y), y / Math.hypot(x, y)];
    vx += (-0.4 * outX - 0.9 * outY) * step;
    vy += (-0.4 * outY + 0.9 * outX) * step;
    x += vx * step;
    y += vy * step;
  }
  near(oldest.x, x, 0.01);
  near(oldest.y, y, 0.01);
});

test("radius mode goes from maxRadius to minRadius, at minus the cosine and sine of a turning angle", () => {
  const settings = {
    emitterType: 1,
    maxRadius: 200,
    minRadius: 40,
    rotatePerSecond: 50,
    angle: 200,
    angleVariance: 15,
  };
  const starts = run(2, settings).map(({ x, y, age }) => {
    near(Math.hypot(x, y), 2 - 0.8 * age, 0.01);
    return (degrees(-x, -y) - 50 * age + 720) % 360;
  });
  spans(starts, 185, 215, 0.5);
});

test("colour and size go straight from start to finish", () => {
  const colors = { startColorRed: 1, finishColorRed: 0.2, startColorGreen: 0.1, finishColorGreen: 0.7 };
  const blue = { startColorBlue: 0.5, startColorVarianceBlue: 0.25, finishColorBlue: 0 };
  const particles = run(2, { ...colors, ...blue, finishColorAlpha: 0, finishParticleSize: 60 });
  for (const { r, g, a, size, age } of particles) {
    near(r, 1 - 0.4 * age, 0.015);
    near(g, 0.1 + 0.3 * age, 0.015);
    near(a, 1 - 0.5 * age, 0.015);
    near(size, 0.2 + 0.2 * age, 0.002);
  }
  const young = particles.filter(({ age }) => age < 1);
  spans(
    young.map(({ b, age }) => b / (1 - age / 2)),
    0.25,
    0.75,
    0.02,
  );
});

test("a pex has y down, one particle fewer, and may spell its blend", () => {
  const { document, notes } = imported({ "a.pex": PEX });
  const particles = particlesAfter(1, document);
  near(particles.length, 200, 1);
  near(mean(particles.map(({ vx }) => vx)), 1, 1e-3);
  near(mean(particles.map(({ vy, age }) => vy + 4 * age)), Math.sqrt(3), 1e-3);
  near(mean(particles.map(({ g }) => g)), 0.4, 0.005);
  assert.equal(document.systems.particles.look.blend, "alpha");
  assert.match(notes, /^a.pex: line 8: sparkle is ignored$/m);
  const [flipped] = particlesAfter(1, imported({ "a.pex": PEX }, "--up", "y", "--scale", "0.1").document);
  near(flipped.vy - 40 * flipped.age, -10 * Math.sqrt(3), 1e-2);
});

test("a binary plist, a byte order mark, CRLF, capitals and decimal commas make no difference", () => {
  const text = plist({ angle: 12.5 });
  const toBinary =
    "import plistlib as p, sys; sys.stdout.buffer.write(p.dumps(p.loads(sys.stdin.buffer.read()), fmt=p.FMT_BINARY))";
  const binary = execFileSync("python3", ["-c", toBinary], { input: text });
  const typed = `\ufeff\n${text.replace("maxParticles", " MAXPARTICLES ").replace("12.5", " 12,5 ").replaceAll("\n", "\r\n")}`;
  for (const bytes of [binary, typed])
    assert.deepEqual(imported({ "a.plist": bytes }).document, imported({ "a.plist": text }).document);
  assert.match(tryImport({ "a.plist": binary.subarray(0, -9) }).stderr, /binary plist is damaged or cut short/);
});

/** Big-endian and uncompressed, two pixels wide, with premultiplied alpha. */
function tiff(pixels) {
  const tags = { 256: 2, 257: 1, 258: 8, 262: 2, 273: 8, 277: 4, 279: 8, 338: 1 };
  const entries = Object.entries(tags).flatMap(([tag, value]) => [
    tag >> 8,
    tag & 255,
    0,
    3,
    0,
    0,
    0,
    1,
    0,
    value,
    0,
    0,
  ]);
  return Buffer.from([77, 77, 0, 42, 0, 0, 0, 16, ...pixels, 0, 8, ...entries, 0, 0, 0, 0]);
}

test("a texture comes embedded as TIFF, gzipped or not, or from beside it; a damaged one is a warning", () => {
  const straight = [255, 0, 0, 255, 0, 255, 100, 51];
  const image = tiff([255, 0, 0, 255, 0, 51, 20, 51]);
  for (const files of [
    { "a.plist": plist({ textureImageData: gzipSync(image).toString("base64").replace(/.{40}/g, "$&\n\t") }) },
    { "a.plist": plist({ textureImageData: image.toString("base64") }) },
    { "a.plist": plist({ textureFileName: "Dot.png" }), "art/dot.PNG": picture(2, straight) },
  ]) {
    const { document, textures } = imported(files);
    assert.match(document.systems.particles.look.texture, /^[0-9a-f]{64}$/);
    assert.deepEqual([...textures()[0].data], straight);
  }
  const damaged = imported({ "a.plist": plist({ textureImageData: gzipSync(image).toString("base64").slice(0, 40) }) });
  assert.match(damaged.notes, /line 14: texture "" is damaged/);
  assert.equal(damaged.document.systems.particles.look.texture, "glow");
});

test("a file that is cut short, mistyped or of another kind is refused with its line", () => {
  for (const [text, cause] of [
    [PEX.slice(0, PEX.indexOf("<gravity") + 5), /^a.pex: line 4: the XML is damaged or cut short/],
    [PEX.replace('"200"', '"fast"'), /^a.pex: line 4: speed: "fast" is not a usable number/],
    ["<svg></svg>", /line 1: this XML holds <svg>/],
    ["<plist><dict/></plist>", /it has no maxParticles/],
  ]) {
    const { status, stdout, stderr } = tryImport({ "a.pex": text });
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, cause);
  }
});
