// `mote render`, with no display.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { mote } from "./support/command.js";
import { DRAWING_ENVIRONMENT, nativePicture, readPng } from "./support/likeness.js";
import { killServers, MOTE, startServer, temporaryFolder } from "./support/server.js";

after(killServers);

const SIZE = 64;
const folder = temporaryFolder();
let files = 0;

/** One particle that stands still, unless `emitter` says otherwise. */
const one = (emitter, look) => ({
  emitters: { it: { bursts: { once: { count: 1 } }, speed: 0, life: 10, size: 4, ...emitter } },
  look,
});
const at = (x, y) => ({ type: "point", center: [x, y, 0] });

/** Seen from (0, 0, 10), with 8 pixels to the metre at z = 0. */
const sceneOf = (systems, color = "#000000", post = { tone: "clip", bloom: 0 }) => ({
  effects: { it: { systems } },
  cameras: { main: { position: [0, 0, 10], target: [0, 0, 0], fov: (Math.atan(0.4) * 360) / Math.PI } },
  background: { type: "color", color },
  post,
});

function fileOf(scene) {
  const path = join(folder, `${files++}.json`);
  writeFileSync(path, JSON.stringify(scene));
  return path;
}

const draw = (scene, ...args) => nativePicture([fileOf(scene), "--ticks", 2, "--size", `${SIZE}x${SIZE}`, ...args]);
const render = (...args) => mote(["render", ...args.map(String)], { env: DRAWING_ENVIRONMENT });
const pixel = ({ data, width }, x, y) => [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 4)];

/** Porter and Duff's "over", in sRGB, as editors and browsers do it. */
function over({ data }, grey) {
  return data.map((value, i) =>
    i % 4 === 3 ? 255 : Math.round((value * data[i | 3] + grey * (255 - data[i | 3])) / 255),
  );
}
const widestGap = (a, b) => a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);

const FIRE = one({ color: "#ff8020", shape: at(-1, 0) }, { brightness: 8 });
const smoke = (color, shape) => one({ color, shape }, { blend: "alpha" });

test("a transparent frame over black is the frame rendered on black, bloom included", async () => {
  const scene = sceneOf({ fire: FIRE, smoke: smoke("#8090a0c0", at(1, 1)) }, "#000000", { bloom: 1, vignette: 0.3 });
  const [clear, black] = [await draw(scene, "--transparent"), await draw(scene)];
  assert.ok(widestGap(over(clear, 0), black.data) <= 1);
  // The fire's sprite ends at x = 8, so what lies beyond is its halo.
  assert.ok(pixel(clear, 5, 32)[3] > 8);
  assert.ok(pixel(clear, 24, 32)[3] > 250);
});

test("over white, glow and white smoke leave no dark fringe, and grey smoke and ink darken as they should", async () => {
  const light = await draw(sceneOf({ fire: FIRE, smoke: smoke("#ffffff", at(1, 1)) }), "--transparent");
  assert.deepEqual(pixel(light, 63, 63), [0, 0, 0, 0]);
  assert.ok(over(light, 255).every((value, i) => i % 4 !== 0 || value >= 254));

  const ink = one({ color: "#404040", shape: at(1.5, -1) }, { blend: "multiply" });
  const greys = { ink, smoke: smoke("#707070", at(-1.5, 1)) };
  const [clear, white] = [await draw(sceneOf(greys), "--transparent"), await draw(sceneOf(greys, "#ffffff"))];
  assert.ok(pixel(white, 44, 40)[0] < 128 && pixel(white, 20, 24)[0] < 160);
  assert.ok(widestGap(over(clear, 255), white.data) <= 2);
});

test("a sequence has its frames at any rate, each with the particle where it is at that moment", () => {
  const scene = fileOf(sceneOf({ dot: one({ shape: at(-3, 0), direction: [1, 0, 0], speed: 24, size: 1 }) }));
  const out = join(folder, "made/on/demand");
  const { status, stdout, stderr } = render(
    scene,
    "--from",
    3,
    "--ticks",
    13,
    "--fps",
    25,
    "--size",
    "64X64",
    "--out",
    `${out}/%%-%03d.png`,
  );
  assert.deepEqual([status, stdout, stderr], [0, "", ""]);
  assert.deepEqual(readdirSync(out), ["%-000.png", "%-001.png", "%-002.png", "%-003.png", "%-004.png"]);
  readdirSync(out).forEach((name, frame) => {
    const picture = readPng(join(out, name));
    const row = Array.from({ length: SIZE }, (_, x) => pixel(picture, x, 32)[0]);
    const centre = row.reduce((sum, value, x) => sum + value * (x + 0.5), 0) / row.reduce((sum, value) => sum + value);
    assert.ok(Math.abs(centre - (32 + 8 * (-3 + 24 * (3 / 60 + frame / 25)))) < 0.15, `frame ${frame} is at ${centre}`);
  });
});

test("the default lead covers a long trail, and a shorter one draws no path through the floor", async () => {
  const ball = one(
    { shape: at(-3, 3), direction: [1, 0, 0], speed: 2, size: 0.5 },
    { trail: { seconds: 3, points: 32 } },
  );
  ball.operators = { gravity: { type: "force" }, floor: { type: "collide", bounce: 0.9 } };
  const file = fileOf(sceneOf({ ball }));
  const shot = (...args) => nativePicture([file, "--ticks", 150, "--size", `${SIZE}x${SIZE}`, ...args]);
  const [usual, whole, late] = await Promise.all([shot(), shot("--lead", 150), shot("--lead", 5)]);
  assert.equal(widestGap(usual.data, whole.data), 0);
  assert.ok(widestGap(late.data, whole.data) > 50);
  assert.ok(late.data.subarray(35 * SIZE * 4).every((value, i) => i % 4 === 3 || value === 0));
});

test("a recording is drawn with its uploaded image, the right way up", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const image = new PNG({ width: 2, height: 2 });
  const corners = [
    [255, 0, 0, 255],
    [0, 255, 0, 255],
    [0, 0, 255, 255],
    [255, 255, 255, 0],
  ];
  image.data.set(corners.flat());
  const { hash } = (await server.request("POST", "/v1/assets", PNG.sync.write(image))).body;
  const scene = sceneOf({ card: one({ size: 8, life: 1000 }, { blend: "alpha", texture: hash }) });
  assert.equal((await server.request("PUT", "/v1/scenes/card", scene)).status, 201);
  const recording = join(folder, "card.mote");
  assert.equal(mote(["record", `${server.url}/s/card`, "--seconds", "0.2", "--out", recording]).status, 0);

  const picture = await nativePicture([recording, "--ticks", 2, "--size", "64x64"]);
  const seen = [
    [4, 4],
    [59, 4],
    [4, 59],
    [59, 59],
  ].map(([x, y]) => pixel(picture, x, y));
  assert.deepEqual(seen, [...corners.slice(0, 3), [0, 0, 0, 255]]);

  const bare = render(fileOf(scene), "--ticks", 2, "--size", "8x8", "--out", join(folder, "bare.png"));
  assert.equal(bare.status, 1);
  assert.match(bare.stderr, new RegExp(`^.*${hash}.*\n$`));
});

test("bad input gives one line, and no file", () => {
  const out = join(folder, "refused");
  mkdirSync(out);
  const scene = fileOf(sceneOf({ fire: FIRE }));
  const cases = [
    [2, /--size takes a width and a height/, { "--size": "640" }],
    [2, /--size takes/, { "--size": "0x10" }],
    [2, /--out needs a number/, { "--fps": 30 }],
    [2, /at most one number/, { "--out": `${out}/%d-%d.png` }],
    [2, /cannot write a .gif file; end its name in .png/, { "--out": `${out}/new/a.gif` }],
    [2, /cannot write a .JPG file/, { "--out": `${out}/%04d.JPG` }],
    [2, /must be above --from \(5\)/, { "--out": `${out}/%d.png`, "--from": 5 }],
    [1, /cannot write .*: Not a directory/, { "--out": `${scene}/a.png` }],
    [1, /cannot write .*: Is a directory/, { "--out": out }],
    [1, /no camera "side"; it has main/, { "--camera": "side" }],
    [1, /draws at most \d+x\d+/, { "--size": "99999x10" }],
  ];
  for (const [code, message, options] of cases) {
    const given = { "--ticks": 1, "--size": "8x8", "--out": `${out}/a.png`, ...options };
    const { status, stderr } = render(scene, ...Object.entries(given).flat());
    assert.equal(status, code, stderr);
    assert.match(stderr, message);
    assert.equal(stderr.split("\n").length, code + 1, stderr);
  }
  const env = { ...DRAWING_ENVIRONMENT, __EGL_VENDOR_LIBRARY_DIRS: out };
  const driverless = spawnSync(MOTE, ["render", scene, "--ticks", "1", "--out", `${out}/a.png`], {
    env,
    encoding: "utf8",
  });
  assert.equal(driverless.status, 1);
  assert.match(driverless.stderr, /^mote render: no EGL driver.*\n$/);
  assert.deepEqual(readdirSync(out), []);
});

test("every command refuses a name that promises another format, before it starts", () => {
  const out = temporaryFolder();
  const commands = {
    "a.json": ["compile", "flame"],
    "a.mp4": ["record", "unread"],
    "a.db.gz": ["backup", "--data", out],
  };
  for (const [name, args] of Object.entries(commands)) {
    const { status, stderr } = mote([...args, "--out", join(out, name)]);
    assert.equal(status, 2);
    assert.match(stderr, /--out cannot write a \.(json|mp4|gz) file; end its name in \.(mote|db)\n/);
  }
  assert.deepEqual(readdirSync(out), []);
  for (const name of ["a.gif.PNG", "v1.2"]) {
    assert.equal(render("flame", "--ticks", 1, "--size", "8x8", "--out", join(out, name)).status, 0);
    assert.equal(readPng(join(out, name)).width, 8);
  }
});

test("a transparent frame leaves out a preset's props, and keeps a user's own", async () => {
  const args = ["--ticks", 30, "--lead", 0, "--size", "64x36", "--transparent"];
  const preset = await nativePicture(["explosion", ...args]);
  const own = await nativePicture(["presets/stages/explosion.json", ...args]);
  assert.ok(pixel(preset, 0, 20)[3] < 128 && pixel(preset, 0, 35)[3] < 128 && pixel(preset, 32, 22)[3] > 200);
  assert.equal(pixel(own, 0, 35)[3], 255);
});

test("the server's program links no graphics library", () => {
  assert.doesNotMatch(execFileSync("ldd", [MOTE], { encoding: "utf8" }), /lib(E?GL|SDL|X11|png)/);
});
