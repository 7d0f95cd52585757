// Image and text shapes through a real server, its store and the converter.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { createScene, effect, expect, png, scene } from "./support/api.js";
import { mote } from "./support/command.js";
import { startServer } from "./support/server.js";
import { watch } from "./support/stream.js";

const SHAPE = "/effects/jet/systems/main/emitters/source/shape";
const PICTURE = readFileSync("tests/scenes/assets/square-and-disc.png");

let server;
before(async () => {
  server = await startServer();
});
after(() => server.stop());

const upload = async (bytes) => (await expect(201, server.request("POST", "/v1/assets", bytes))).hash;

test("masks outlast a restart, and a viewer simulates them as the server does", async () => {
  const image = await upload(PICTURE);
  const logo = effect({ rate: 300, shape: { type: "image", image, colors: true } });
  const words = effect({ rate: 300, shape: { type: "text", text: "Mote", outline: true } });
  await createScene(server, "sign", { effects: { logo, words } });
  await server.stop();
  server = await startServer({ data: server.data });
  const { report } = await watch(`${server.url}/s/sign`, ["--seconds", 2.5]);
  assert.ok(report.particles > 0 && report.hash_checks > 1, JSON.stringify(report));
  assert.equal(report.hash_mismatches, 0);
  await expect(409, server.request("DELETE", `/v1/assets/${image}`));
});

test("an image that is missing, damaged or enormous is named with its pointer and the cause", async () => {
  const at = await createScene(server, "faults");
  const enormous = png(9);
  enormous.writeUInt32BE(10_000, 16);
  enormous.writeUInt32BE(10_000, 20);
  const cases = [
    ["0".repeat(64), /upload it first/],
    [await upload(PICTURE.subarray(0, 90)), /cut short/],
    [await upload(enormous), /50 million pixels/],
    [await upload("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), /not an image/],
  ];
  for (const [image, cause] of cases) {
    const problem = await expect(422, at("PUT", SHAPE, { type: "image", image }));
    assert.equal(problem.pointer, `${SHAPE}/image`);
    assert.match(problem.detail, cause);
  }
  assert.deepEqual((await expect(200, at("GET"))).effects, scene().effects);
});

test("a damaged image is refused as a texture, with its pointer and the cause", async () => {
  const at = await createScene(server, "textures");
  const look = "/effects/jet/systems/main/look";
  const texture = await upload(PICTURE.subarray(0, 60));
  const problem = await expect(422, at("PUT", look, { type: "sprite", texture }));
  assert.equal(problem.pointer, `${look}/texture`);
  assert.match(problem.detail, /damaged/);
  await expect(200, at("PUT", look, { type: "sprite", texture: await upload(png(7)) }));
});

test("commands find assets in a folder, by their contents", () => {
  const file = "tests/scenes/masks.json";
  assert.equal(mote(["check", file, "--assets", "tests/scenes/assets"]).status, 0);
  assert.match(mote(["check", file]).stderr, /shape\/image: .*--assets/);
  assert.match(mote(["check", file, "--assets", "docs"]).stderr, /shape\/image: no asset has the hash/);
});
