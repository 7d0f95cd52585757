import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, before, test } from "node:test";
import { createScene, effect, expect, png } from "./support/api.js";
import { startServer } from "./support/server.js";

let server;
before(async () => {
  server = await startServer({ args: ["--max-asset", "3000000", "--asset-quota", "4000000"] });
});
after(() => server.stop());

const upload = (bytes, options) => server.request("POST", "/v1/assets", bytes, options);

test("an upload is named by its SHA-256, typed by its bytes, and can never run as a page", async () => {
  const bytes = png(1);
  const hash = createHash("sha256").update(bytes).digest("hex");
  const asset = await expect(201, upload(bytes, { headers: { "content-type": "text/html" } }));
  assert.deepEqual([asset.hash, asset.type, asset.size], [hash, "image/png", bytes.length]);
  assert.deepEqual(await expect(200, upload(bytes)), asset);
  assert.deepEqual((await expect(200, server.request("GET", "/v1/assets"))).assets, [asset]);

  const reply = await server.request("GET", `/v1/assets/${hash.toUpperCase()}`);
  assert.deepEqual(reply.bytes, bytes);
  assert.equal(reply.headers.get("content-type"), "image/png");
  assert.equal(reply.headers.get("x-content-type-options"), "nosniff");
  assert.match(reply.headers.get("content-security-policy"), /sandbox/);
  assert.match(reply.headers.get("cache-control"), /immutable/);
  const headers = { "if-none-match": reply.headers.get("etag") };
  await expect(304, server.request("GET", `/v1/assets/${hash}`, undefined, { headers }));
});

test("images are known by their first bytes, and other files are refused", async () => {
  const kinds = [
    ["image/jpeg", Buffer.from("ffd8ffe000104a464946", "hex")],
    ["image/webp", "RIFF\x10\0\0\0WEBPVP8L"],
    ["image/gif", "GIF89a\x01\0\x01\0"],
  ];
  for (const [type, bytes] of kinds) assert.equal((await expect(201, upload(bytes))).type, type);
  for (const bytes of ["", "RIFF", "<svg xmlns='http://www.w3.org/2000/svg'/>", "<html>\nv 1\nf 1", "{}"])
    await expect(415, upload(bytes));
});

test("a scene can name only a stored asset, which then cannot be deleted", async () => {
  const { hash } = await expect(201, upload(png(2)));
  const at = await createScene(server, "textured", { title: hash, effects: { jet: effect() } });
  const look = "/effects/jet/systems/main/look";
  const missing = await at("PUT", look, { type: "sprite", texture: "0".repeat(64) });
  assert.deepEqual([missing.status, missing.body.pointer], [422, `${look}/texture`]);
  await expect(200, at("PUT", look, { type: "sprite", texture: hash }));
  assert.match((await expect(409, server.request("DELETE", `/v1/assets/${hash}`))).detail, /textured/);
  await expect(204, at("DELETE", look));
  await expect(204, server.request("DELETE", `/v1/assets/${hash}`));
  await expect(404, server.request("GET", `/v1/assets/${hash}`));
  await expect(422, at("PUT", look, { type: "sprite", texture: hash }));
});

test("uploads may be larger than requests, within their own limit and the quota", async () => {
  const large = png(3, 750);
  const { hash } = await expect(201, upload(large));
  assert.ok((await server.request("GET", `/v1/assets/${hash}`)).bytes.equals(large));
  await expect(413, upload(png(4, 900)));
  assert.match((await expect(507, upload(png(5, 750)))).detail, /quota/);
  await expect(204, server.request("DELETE", `/v1/assets/${hash}`));
  await expect(201, upload(png(5, 750)));
});
