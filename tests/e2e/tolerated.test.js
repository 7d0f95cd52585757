// Scenes that a write would refuse, but that may have been stored before: they open, and commands say what is amiss.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { expect } from "./support/api.js";
import { mote } from "./support/command.js";
import { startServer, temporaryFolder } from "./support/server.js";

const folder = temporaryFolder();
const run = (scene, command, ...args) => mote([command, "-", ...args], { input: JSON.stringify(scene), cwd: folder });
const system = (rest, burst = { count: 10 }) => ({
  systems: { s: { emitters: { e: { bursts: { b: burst }, life: 20 } }, ...rest } },
});
const liquid = (viscosity, burst) => system({ interaction: { type: "liquid", viscosity } }, burst);
// A liquid costs about 1,300 plain particles, and 3,140 with every pass. The budget is 32 million.
const NEAR_BUDGET = { count: 20000, at: 600 };

test("every command names a tolerated setting, and only check fails for it", () => {
  const cases = [
    [liquid(1000), /\/systems\/s\/interaction\/viscosity: 1000 is above the most that can act/],
    [system({ look: { texture: "ring", flipbook: { columns: 2 } } }), /\/systems\/s\/look\/flipbook: /],
    [liquid(20, NEAR_BUDGET), /with the passes that its liquids need.*over the budget of 32000000/],
  ];
  const commands = [
    [1, "check"],
    [0, "simulate", "--ticks", "2"],
    [0, "compile", "--out", "scene.mote"],
  ];
  for (const [scene, phrase] of cases) {
    for (const [wanted, ...command] of commands) {
      const { status, stderr } = run(scene, ...command);
      assert.equal(status, wanted, stderr);
      assert.match(stderr, phrase);
    }
  }
});

test("passes excuse a file's cues too, but no other work", () => {
  const cues = [
    { at: 9, path: "/effects", body: liquid(20, NEAR_BUDGET) },
    { at: 9, path: "/effects/e/burst", body: { count: 20000 } },
    { at: 9, method: "PUT", path: "/effects/f", body: liquid(20, NEAR_BUDGET) },
  ];
  for (const cue of cues) {
    const { status, stderr } = run({ effects: { e: liquid(20) }, cues: { cue } }, "simulate", "--ticks", "1");
    assert.equal(status, 0, stderr);
  }
  assert.equal(run(liquid(0.003, NEAR_BUDGET), "check").status, 0);
  const { status, stderr } = run(liquid(20, { count: 30000, at: 600 }), "simulate", "--ticks", "1");
  assert.equal(status, 1);
  assert.match(stderr, /the scene implies the work of/);
});

test("a stored scene that its passes put over the budget takes every request that adds no more", async () => {
  const data = temporaryFolder();
  const scene = { effects: { tar: liquid(10, NEAR_BUDGET) }, cues: { c: { at: 900, path: "/effects/tar/restart" } } };
  const before = await startServer({ data, args: ["--max-work", "100000000"] });
  await expect(201, before.request("PUT", "/v1/scenes/old", scene)).finally(() => before.stop());
  const server = await startServer({ data });
  const at = (method, path, body) => server.request(method, `/v1/scenes/${path}`, body);
  const viscosity = "old/effects/tar/systems/s/interaction/viscosity";
  try {
    assert.equal(await expect(200, at("GET", viscosity)), 10);
    await expect(200, at("PATCH", "old", { title: "Tar" }));
    await expect(200, at("PUT", "old/cues/c/at", 800));
    assert.ok((await at("POST", "old/effects", system({}))).status < 300);
    assert.match((await expect(422, at("PUT", viscosity, 20))).detail, /lower "viscosity"/);
    await expect(200, at("PUT", viscosity, 8));
    await expect(422, at("PUT", "new", scene));
    await expect(422, at("POST", "old/effects", liquid(20, { count: 3000, at: 600 })));
  } finally {
    await server.stop();
  }
});

test("an animated WebP is a texture, and a damaged one is not", () => {
  const chunk = (name, ...parts) => {
    const [body, size] = [Buffer.concat(parts.map((part) => Buffer.from(part))), Buffer.alloc(4)];
    size.writeUInt32LE(body.length);
    return Buffer.concat([Buffer.from(name), size, body, Buffer.alloc(body.length % 2)]);
  };
  // One pixel, lossless: the header, no transforms, and five codes of one symbol each.
  const pixel = chunk("VP8L", [0x2f, 0, 0, 0, 0x10, 0x88, 0x88, 0x08]);
  const frame = chunk("ANMF", Buffer.alloc(16), pixel);
  const animated = [chunk("VP8X", [2], Buffer.alloc(9)), chunk("ANIM", Buffer.alloc(6)), frame, frame];
  const check = (...chunks) => {
    const file = chunk("RIFF", "WEBP", ...chunks);
    writeFileSync(join(folder, "image.webp"), file);
    const texture = createHash("sha256").update(file).digest("hex");
    return run(system({ look: { texture } }), "check", "--assets", folder);
  };
  assert.deepEqual([check(pixel).stderr, check(...animated).stderr], ["", ""]);
  const { status, stderr } = check(chunk("VP8L", [0x2f, 0, 0, 0, 0x10, 0xff, 0xff, 0xff]));
  assert.equal(status, 1);
  assert.match(stderr, /look\/texture: .*damaged or cut short/);
});

test("a file opens though its models, split for their textures, now pass the room for them", () => {
  const image = new PNG({ width: 128, height: 128 });
  for (let i = 0; i < image.data.length; i++) image.data[i] = i % 4 === 3 ? 255 : (i * i * 31) % 251;
  const embed = (bytes) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString("base64")}`;
  const numbers = new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1]);
  const model = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [{ uri: embed(PNG.sync.write(image)) }],
    buffers: [{ byteLength: 60, uri: embed(numbers.buffer) }],
    bufferViews: [{ buffer: 0, byteLength: 60 }],
    accessors: ["VEC3", "VEC2"].map((type, i) => ({
      bufferView: 0,
      byteOffset: 36 * i,
      componentType: 5126,
      count: 3,
      type,
    })),
  };
  // A mesh counts once however often it is used, so each tile has a shape of its own.
  const props = {};
  for (let i = 0; i < 60; i++) {
    const file = JSON.stringify({ ...model, nodes: [{ mesh: 0, scale: [1 + i / 100, 1, 1] }] });
    writeFileSync(join(folder, `tile${i}.gltf`), file);
    props[`tile${i}`] = { type: "model", model: createHash("sha256").update(file).digest("hex") };
  }
  const { status, stderr } = run({ props }, "simulate", "--ticks", "1", "--assets", folder);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /bytes of masks and models/);
});
