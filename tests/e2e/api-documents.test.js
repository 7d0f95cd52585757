import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createScene, effect, expect, metrics, RATE, revisionOf, scene } from "./support/api.js";
import { startServer, until } from "./support/server.js";

let server;
before(async () => {
  server = await startServer({ args: ["--sleep-after", "0.3"] });
});
after(() => server.stop());

const listed = async (name) =>
  (await expect(200, server.request("GET", "/v1/scenes"))).scenes.find((each) => each.name === name);

test("a new server holds the village and says where to see it", async () => {
  assert.ok((await expect(200, server.request("GET", "/v1/scenes/village"))).effects);
  await until(() => server.log().includes(`open ${server.url}/s/village\n`));
});

test("any path into a scene can be read, replaced, patched and removed", async () => {
  const at = await createScene(server, "paths");
  assert.equal(await expect(200, at("PUT", RATE, "120")), 120);
  assert.equal(await expect(200, at("GET", `${RATE}/`)), 120);
  await expect(201, at("PUT", "/effects/other", effect({ rate: 1 })));
  assert.deepEqual((await expect(200, at("PATCH", "/effects/other", { Position: ["1", 2, 3] }))).position, [1, 2, 3]);
  await expect(204, at("DELETE", RATE));
  assert.equal(await expect(200, at("GET", RATE)), 0);
  await expect(204, at("DELETE", "/effects/other"));
  assert.deepEqual(Object.keys(await expect(200, at("GET", "/effects"))), ["jet"]);
  await expect(404, at("DELETE", "/effects/other"));
  await expect(404, at("PUT", "/effects/missing/scale", "2"));
  await expect(200, at("PUT", "", scene()));
  await expect(204, at("DELETE"));
  for (const method of ["GET", "DELETE"]) await expect(404, at(method));
  await expect(404, at("PATCH", "", {}));
});

test("a refusal names the place and cause, and changes nothing", async () => {
  const at = await createScene(server, "errors");
  const original = await at("GET");
  const syntax = await at("PATCH", "", '{\n  "seed": }');
  assert.equal(syntax.headers.get("content-type"), "application/problem+json");
  assert.deepEqual([syntax.status, syntax.body.status, syntax.body.line, syntax.body.column], [400, 400, 2, 11]);
  const unknown = await expect(422, at("PATCH", "", { seed: 9, effects: { jet: { postion: [0, 0, 0] } } }));
  assert.equal(unknown.pointer, "/effects/jet/postion");
  assert.match(unknown.detail, /position/);
  assert.match((await expect(422, at("PUT", RATE, "9000000"))).detail, /4,?000,?000/);
  await expect(422, at("PUT", `${RATE}?over=soon`, "1"));
  await expect(400, at("PUT", RATE));
  await expect(413, at("PUT", "/title", JSON.stringify("x".repeat(1 << 20))));
  const now = await at("GET");
  assert.deepEqual([now.body, revisionOf(now)], [original.body, revisionOf(original)]);
  for (const name of ["a%20b", "x".repeat(65), "x".repeat(500)])
    await expect(422, server.request("PUT", `/v1/scenes/${name}`, {}));
});

test("methods: 405 lists those allowed, and HEAD and OPTIONS work", async () => {
  const at = await createScene(server, "methods");
  const allowed = async (method, path) => {
    const reply = await at(method, path);
    return [reply.status, reply.headers.get("allow").split(", ").sort().join(" ")];
  };
  assert.deepEqual(await allowed("POST", ""), [405, "DELETE GET HEAD OPTIONS PATCH PUT"]);
  assert.deepEqual(await allowed("PUT", "/stats"), [405, "GET HEAD OPTIONS"]);
  assert.deepEqual(await allowed("GET", "/effects/jet/start"), [405, "OPTIONS POST"]);
  assert.deepEqual(await allowed("OPTIONS", "/effects"), [204, "DELETE GET HEAD OPTIONS PATCH POST PUT"]);
  const [head, get] = [await at("HEAD"), await at("GET")];
  assert.deepEqual([head.text, Number(head.headers.get("content-length"))], ["", get.bytes.length]);
  await expect(426, at("GET", "/stream"));
  await expect(404, server.request("GET", "/v2/scenes"));
});

test("revisions guard writes, and never repeat when a scene is made again", async () => {
  const at = await createScene(server, "guarded");
  const first = revisionOf(await at("GET"));
  const guarded = (tag) => at("PUT", RATE, "5", { headers: { "if-match": tag } });
  assert.equal(revisionOf(await guarded(`"${first}"`)), first + 1);
  await expect(412, guarded(`"${first}"`));
  await expect(200, guarded(`"${first}", W/"${first + 1}"`));
  await expect(200, guarded("*"));
  await expect(304, at("GET", "", undefined, { headers: { "if-none-match": `"${first + 3}"` } }));
  await expect(412, at("PUT", "", {}, { headers: { "if-none-match": "*" } }));
  await expect(412, at("DELETE", "", undefined, { headers: { "if-match": `"${first}"` } }));
  const racers = await Promise.all(Array.from({ length: 8 }, () => guarded(`"${first + 3}"`)));
  assert.deepEqual(racers.map(({ status }) => status).sort(), [200, 412, 412, 412, 412, 412, 412, 412]);
  await expect(204, at("DELETE"));
  await expect(412, at("PUT", "", {}, { headers: { "if-match": "*" } }));
  assert.ok(revisionOf(await at("PUT", "", {}, { headers: { "if-none-match": "*" } })) > first + 4);
});

test("a download is readable JSON that uploads to the same scene", async () => {
  const download = await server.request("GET", "/v1/scenes/village?download");
  assert.equal(download.headers.get("content-disposition"), 'attachment; filename="village.json"');
  assert.match(download.text, /^\{\n {2}"/);
  const copy = await createScene(server, "copy", `\ufeff${download.text.replaceAll("\n", "\r\n")}`);
  assert.deepEqual(await expect(200, copy("GET")), download.body);
});

test("requests sent together on a WebSocket apply in order, and share commits", async () => {
  const at = await createScene(server, "ordered");
  const client = await server.connect("ordered");
  const [first, { mote_commits_total: commits }] = [revisionOf(await at("GET")), await metrics(server)];
  const pairs = Array.from({ length: 200 }, (_, i) => [
    client.request("PUT", `/v1/scenes/ordered${RATE}`, i, { if_match: first + i }),
    client.request("GET", `/v1/scenes/ordered${RATE}`),
  ]);
  for (const [i, [write, read]] of pairs.entries()) {
    await expect(200, write);
    assert.deepEqual([(await read).body, (await read).revision], [i, first + i + 1]);
  }
  assert.ok((await metrics(server)).mote_commits_total - commits < 200);

  const again = ["PUT", "GET", "DELETE", "GET", "PUT", "GET"].map((method, i) =>
    client.request(method, "/v1/scenes/brief", method === "PUT" ? { seed: i } : undefined),
  );
  const replies = await Promise.all(again);
  assert.deepEqual(
    replies.map(({ status }) => status),
    [201, 200, 204, 404, 201, 200],
  );
  assert.deepEqual([replies[1].body.seed, replies[5].body.seed], [0, 4]);
  await expect(204, client.request("DELETE", "/v1/scenes/ordered"));
  assert.match((await client.closed).reason, /deleted/);
});

test("only those who ask are told of edits, and never of refused ones", async () => {
  const at = await createScene(server, "told");
  const [listener, deaf] = [await server.connect("told", { events: "edits" }), await server.connect("told")];
  await expect(422, at("PUT", RATE, "-1"));
  const revision = revisionOf(await at("PUT", `${RATE}?over=2`, '"7"'));
  await expect(200, at("PATCH", "", { title: "<b>\n" }));
  const { name } = await expect(201, at("POST", "/effects", effect({ rate: 1 })));
  const edits = () => listener.events.filter(({ event }) => event === "edit");
  await until(() => edits().length === 3);
  const path = `/v1/scenes/told${RATE}`;
  assert.deepEqual(edits()[0], { event: "edit", revision, method: "PUT", path, role: "owner", over: 2, value: 7 });
  assert.deepEqual([edits()[1].value.title, edits()[2].name], ["<b>\n", name]);
  await deaf.request("GET", "/healthz");
  assert.deepEqual(deaf.events, []);
  await Promise.all([listener.close(), deaf.close()]);
  for (const query of [{ events: "gossip" }, { mode: "video" }])
    await assert.rejects(server.connect("told", query), { status: 422 });
  await assert.rejects(server.connect("missing"), { status: 404 });
});

test("a client of another engine version is given snapshots", async () => {
  await createScene(server, "versions");
  const { engine } = await expect(200, server.request("GET", "/healthz"));
  const witness = await server.connect("versions", { events: "presence", engine });
  const stranger = await server.connect("versions", { mode: "seed", engine: engine + 1 });
  const modes = () => witness.events.flatMap(({ joined }) => joined).map(({ mode }) => mode);
  await until(() => modes().length === 2);
  assert.deepEqual(modes(), ["seed", "snapshot"]);
  await Promise.all([witness.close(), stranger.close()]);
});

test("scenes sleep, listing wakes none, and a ttl runs only during sleep", async () => {
  const lasting = await createScene(server, "lasting");
  await until(async () => !(await listed("lasting")).awake);
  assert.equal((await listed("lasting")).awake, false);
  await expect(200, lasting("PUT", RATE, "600"));
  assert.equal(await expect(200, lasting("GET", RATE)), 600);

  const watched = await createScene(server, "watched");
  const viewer = await server.connect("watched");
  const last = revisionOf(await watched("PATCH", "", { ttl: 0.1 }));
  const { token } = await expect(201, watched("POST", "/links"));
  await createScene(server, "match", scene(undefined, { ttl: 0.1 }));
  await until(async () => !(await listed("match")));
  assert.equal((await listed("watched")).viewers, 1);
  await viewer.close();
  await until(async () => !(await listed("watched")));
  assert.ok(revisionOf(await watched("PUT", "", {})) > last);
  await expect(401, watched("GET", "", undefined, { token }));
});
