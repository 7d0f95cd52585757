// A mistyped query argument is refused wherever it would change what a request does.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createScene, expect, png, scene } from "./support/api.js";
import { startServer } from "./support/server.js";

let server;
before(async () => {
  server = await startServer({ token: "secret" });
});
after(() => server.stop());

/** A request inside a scene, its body, and the argument that was meant. These are what a cue can do too. */
const IN_CUES = [
  ["PUT", "/effects/jet/intensity?ovr=2", 3, "over"],
  ["PATCH", "/effects/jet?over=1&oevr=2", { intensity: 3 }, "over"],
  ["DELETE", "/effects/jet/intensity?voer=2", undefined, "over"],
  ["POST", "/effects/jet/stop?ovr=2", undefined, "over"],
  ["POST", "/effects/jet/burst?cuont=2", undefined, "count"],
  ["POST", "/effects?preset=flame&postion=0,1,0", undefined, "position"],
  ["POST", "/effects?prest=flame", undefined, "preset"],
  ["POST", "/effects?preset=flame&prewram=1", undefined, "prewarm"],
  ["POST", "/clear?stpo", undefined, "stop"],
];
const OTHERS = [
  ["PUT", "?ovr=2", scene(), "over"],
  ["DELETE", "?tokn=x", undefined, "token"],
  ["POST", "/pause?over=2", undefined, "token"],
  ["POST", "/step?tick=2", undefined, "ticks"],
  ["POST", "/speed?sped=2", undefined, "speed"],
  ["POST", "/links?role=view&titel=x", undefined, "title"],
];
const naming = (meant) => new RegExp(`unknown query argument "\\w+"; did you mean "${meant}"`);

test("writes and actions name the nearest argument and change nothing, over HTTP and WebSocket", async (t) => {
  const at = await createScene(server, "typos");
  const socket = await server.connect("typos");
  t.after(() => socket.close());
  const etag = async () => (await at("GET")).headers.get("etag");
  const first = await etag();
  for (const [method, path, body, meant] of [...IN_CUES, ...OTHERS]) {
    assert.match((await expect(422, at(method, path, body))).detail, naming(meant));
    assert.match((await expect(422, socket.request(method, `/v1/scenes/typos${path}`, body))).detail, naming(meant));
  }
  assert.equal(await etag(), first);
  const stats = await expect(200, at("GET", "/stats"));
  assert.deepEqual([stats.speed, stats.one_shots], [1, 0]);

  await expect(422, server.request("PUT", "/v1/scenes/unborn?ovr=1", scene()));
  await expect(404, server.request("GET", "/v1/scenes/unborn"));
  assert.match((await expect(422, server.request("POST", "/v1/import?scael=2", "x"))).detail, naming("scale"));
  await expect(422, server.request("POST", "/v1/assets?name=a.png", png(1)));
});

test("a trigger link hears of a typo, and is still held to its fields", async () => {
  const at = await createScene(server, "audience");
  const { token } = await expect(201, at("POST", "/links?role=trigger&title=Chat"));
  const play = (query) => at("POST", `/effects?preset=flame&${query}`, undefined, { token });
  assert.match((await expect(422, play("tnit=ff0000"))).detail, naming("tint"));
  await expect(403, play("prewarm=1"));
});

test("a cue's path is held to the same arguments", async () => {
  const at = await createScene(server, "cued");
  for (const [method, path, body, meant] of IN_CUES) {
    const problem = await expect(422, at("PUT", "/cues/c", { method, path, body }));
    assert.match(problem.detail, naming(meant));
    assert.equal(problem.pointer, "/cues/c/path");
  }
});

test("GETs ignore what they do not know, and known arguments work in any case", async () => {
  const at = await createScene(server, "known");
  for (const path of ["?ovr=2", "/stats?_=123", "/effects/jet?download&x"]) await expect(200, at("GET", path));
  await expect(200, at("PUT", "/effects/jet/intensity?OVER=2&token=secret", 3, { token: undefined }));
  for (const path of ["/effects/jet/stop?over=1", "/clear?Stop&over=1", "/effects?preset=flame&over=1&prewarm=1"]) {
    assert.ok((await at("POST", path)).status < 300, path);
    await expect(201, at("PUT", `/cues/c${path.length}`, { at: 99, path }));
  }
});
