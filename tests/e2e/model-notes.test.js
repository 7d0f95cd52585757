// What a model loses for being in several files, as the uploader hears of it.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { expect, png } from "./support/api.js";
import { mote } from "./support/command.js";
import { gltf, obj } from "./support/model-files.js";
import { startServer, temporaryFolder } from "./support/server.js";

let server;
before(async () => {
  server = await startServer();
});
after(() => server.stop());

const notesOf = async (file, status = 201) =>
  (await expect(status, server.request("POST", "/v1/assets", Buffer.from(file)))).notes;
const namesOf = async (file, status) => (await notesOf(file, status)).map((note) => note.match(/"(.*)"/)?.[1]);

function painted(uri, texture = { source: 0 }) {
  const file = JSON.parse(gltf());
  const [primitive] = file.meshes[0].primitives;
  file.meshes[0].primitives = [0, 1].map(() => ({ ...primitive, material: 0 }));
  file.materials = [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }];
  return JSON.stringify({ ...file, textures: [texture], images: [{ uri }] });
}

test("an upload names each file that is left out, once, and again when it is repeated", async () => {
  assert.deepEqual(await namesOf(painted("maps/paint.png")), ["maps/paint.png"]);
  assert.deepEqual(await namesOf(painted("maps/paint.png"), 200), ["maps/paint.png"]);
  assert.deepEqual(await namesOf(painted("a.ktx2", { extensions: { KHR_texture_basisu: { source: 0 } } })), ["a.ktx2"]);
  const libraries = `\ufeffmtllib rød maling.mtl \r\n# mtllib not.mtl\r\nmtllib\tb.mtl\r\n${obj()}`;
  assert.deepEqual(await namesOf(libraries), ["rød maling.mtl", "b.mtl"]);
  assert.deepEqual(await namesOf(Buffer.from(`mtllib rød.mtl\n${obj()}`, "latin1")), ["r?d.mtl"]);
  const scan = `ply\nformat ascii 1.0\ncomment TextureFile scan.jpg\nelement vertex 3
${["x", "y", "z", "s", "t"].map((name) => `property float ${name}`).join("\n")}
element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n`;
  assert.deepEqual(await namesOf(scan), ["scan.jpg"]);
});

test("a whole model has no notes, and a damaged texture in one is told", async () => {
  const embedded = (bytes) => painted(`data:image/png;base64,${Buffer.from(bytes).toString("base64")}`);
  assert.equal(await notesOf(obj()), undefined);
  assert.equal(await notesOf(embedded(png(7))), undefined);
  assert.match((await notesOf(embedded(png(7).subarray(0, 40)))).join(), /^embedded image 0 is damaged/);
});

test("a command names the file, and uses the model", () => {
  const [folder, file] = [temporaryFolder(), `mtllib red.mtl\n${obj()}`];
  writeFileSync(join(folder, "tent.obj"), file);
  const prop = { type: "model", model: createHash("sha256").update(file).digest("hex") };
  const input = JSON.stringify({ props: { a: prop, b: prop } });
  const { status, stderr } = mote(["check", "-", "--assets", folder], { input });
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^tent\.obj: the material library "red\.mtl" is in another file[^\n]*\n$/);
});
