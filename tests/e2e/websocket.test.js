// Text on the WebSocket: requests, events, and what malformed messages do.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startServer, until } from "./support/server.js";
import { FRAME, received, spray } from "./support/stream.js";

let server;
before(async () => {
  server = await startServer({ args: ["--max-rate", "1000000"] });
  await server.request("PUT", "/v1/scenes/s", spray(10));
});
after(() => server.stop());

const TITLE = "/v1/scenes/s/title";

async function sendText(client, text) {
  client.socket.send(text);
  return until(() => client.events.shift(), `an answer to ${text}`);
}

test("a flood of requests is applied and answered in order, though the sender reads late", async () => {
  const client = await server.connect("s");
  client.socket.pause();
  const padding = "x".repeat(150);
  for (let id = 0; id < 3000; id++) {
    const request = id % 3 ? { method: "GET", path: "/healthz" } : { method: "PUT", path: TITLE, body: padding + id };
    client.socket.send(JSON.stringify({ id: `r${id}`, ...request }));
  }
  for (let id = 3000; id < 3100; id++)
    client.socket.send(JSON.stringify({ id: `r${id}`, method: "GET", path: "/v1/openapi.json" }));
  await until(async () => (await server.request("GET", TITLE)).text.includes(padding));
  client.socket.resume();
  await until(() => client.events.length === 3100);
  client.events.forEach((reply, id) => {
    assert.deepEqual([reply.id, reply.status], [`r${id}`, 200]);
    if (id % 3 === 0 && id > 0 && id < 3000) assert.equal(reply.revision, client.events[id - 3].revision + 1);
  });
  assert.equal((await server.request("GET", TITLE)).body, `${padding}2997`);
  await client.close();
});

test("the path has a query, if_match guards a write, and an id comes back as written", async () => {
  const client = await server.connect("s");
  const { revision } = await client.request("put", `${TITLE}?over=0%2E5`, 'a "body": {é}');
  assert.equal((await client.request("GET", TITLE)).body, 'a "body": {é}');
  assert.equal((await client.request("PUT", TITLE, "b", { if_match: revision - 1 })).status, 412);
  assert.equal((await client.request("PUT", TITLE, "b", { if_match: revision })).status, 200);
  assert.equal((await client.request("PUT", TITLE, "c", { if_match: `"${revision + 1}"` })).status, 200);
  assert.equal((await client.request("POST", "/v1/scenes/s/effects/spray/restart", null)).status, 200);
  assert.match((await client.request("GET", "/metrics")).body, /mote_viewers 1/);

  const texts = [];
  client.socket.on("message", (data, binary) => binary || texts.push(String(data)));
  await sendText(client, '\ufeff{ "ID" : 18446744073709551615 ,\r\n"Method":"GET","Path":"/healthz"}');
  assert.match(texts[0], /^\{"id":18446744073709551615,"status":200,/);
  await client.close();
});

test("messages arrive whole on each side of the sizes at which a frame's header grows", async () => {
  const client = await server.connect("s");
  const sizes = [];
  client.socket.on("message", (data, binary) => binary || sizes.push(data.length));
  const ask = (id) => sendText(client, JSON.stringify({ id, method: "GET", path: "/healthz" }));
  await ask("");
  const wanted = [125, 126, 65535, 65536];
  for (const size of wanted) await ask("x".repeat(size - sizes[0]));
  assert.deepEqual(sizes.slice(1), wanted);
  await client.close();
});

test("a bad request gets its error, and the socket stays open", async () => {
  const client = await server.connect("s");
  for (const [text, id, detail] of [
    ["", null, /./],
    ["[1]", null, /is an object/],
    ['{"id":"a","method":"GET" "path":"/"}', "a", /./],
    ['{"id":"b","method":"GET"}', "b", /needs "path"/],
    ['{"id":"c","method":"GET","path":"healthz"}', "c", /start with \//],
    ['{"id":"d","method":"GET","path":"/","ifmatch":1}', "d", /no "ifmatch"/],
    ['{"id":"e","method":"PATCH","path":"/v1/scenes/s","body":{"seed":1,"seed":2}}', "e", /twice/],
    ['{"id":"f","method":"PUT","path":"/v1/scenes/s/seed","body":01}', "f", /./],
  ]) {
    const reply = await sendText(client, text);
    assert.deepEqual([reply.id, reply.status], [id, 400], text);
    assert.match(reply.body.detail, detail);
  }
  assert.equal((await client.request("GET", "/v1/scenes/s/seed")).body, 3);
  await client.close();
});

test("a malformed frame closes that connection only, with a code and a reason", async () => {
  const bystander = await server.connect("s");
  for (const [code, message, binary = true] of [
    [1002, [FRAME.ASK_TIME, 8, 0]],
    [1002, [FRAME.ASK_TIME, 1, 0]],
    [1002, [FRAME.ASK_TIME, 8, 0, 0, 0, 0, 0, 0, 0xf8, 0x7f]],
    [1002, [FRAME.ASK_RESYNC, 0]],
    [1002, [FRAME.CONFIRM, 1, 5]],
    [1002, Buffer.alloc(32, 0xff)],
    [1007, [0x22, 0xff, 0x22], false],
    [1009, Buffer.alloc(65537)],
    [1009, Buffer.alloc((1 << 20) + 1, " "), false],
  ]) {
    const client = await server.connect("s");
    client.socket.send(Buffer.from(message), { binary });
    const closed = await client.closed;
    assert.equal(closed.code, code, closed.reason);
    assert.notEqual(closed.reason, "");
  }
  // A frame type from a later version is skipped.
  bystander.socket.send(Buffer.from([100, 1, 0, FRAME.ASK_TIME, 8, 0, 0, 0, 0, 0, 0, 0xf8, 0x3f]));
  const time = await until(() => received(bystander, FRAME.TIME)[0]);
  assert.equal(time.payload.readDoubleLE(), 1.5);
  await bystander.close();
});

test("what viewers say of themselves reaches listeners and latecomers, for 64 of each role", async () => {
  await server.request("PUT", "/v1/scenes/hall", spray(10));
  const say = (client, state) => client.request("PUT", "/v1/scenes/hall/presence", state);
  const heard = (client) => new Map(client.events.flatMap(({ states }) => states).map((each) => [each.viewer, each]));
  const host = await server.connect("hall", { events: "presence" });
  const state = { name: '"<b>\u00e9\n', camera: { position: [1, 2, 3] } };
  const { viewer, ...reply } = (await say(host, state)).body;
  assert.deepEqual(reply, { role: "owner", shown: true });
  assert.deepEqual(await until(() => heard(host).get(viewer)), { viewer, role: "owner", state });
  assert.equal((await say(host, [1])).status, 422);
  assert.equal((await say(host, { name: "x".repeat(1024) })).status, 413);
  assert.deepEqual((await server.request("PUT", "/v1/scenes/hall/presence", {})).body, { role: "owner", shown: false });

  const { token } = (await server.request("POST", "/v1/scenes/hall/links", { role: "view" })).body;
  const guests = await Promise.all(Array.from({ length: 65 }, () => server.connect("hall", { token })));
  const replies = await Promise.all(guests.map((guest) => say(guest, {})));
  assert.equal(replies.filter(({ body }) => body.role === "view" && body.shown).length, 64);
  await until(() => heard(host).size === 65);
  const latecomer = await server.connect("hall", { events: "presence" });
  assert.equal((await say(latecomer, {})).body.shown, true);
  await until(() => heard(latecomer).size === 66);
  assert.deepEqual(heard(latecomer).get(viewer).state, state);
  await Promise.all([host, latecomer, ...guests].map((client) => client.close()));
});

test("presence is batched, and only those who ask get events", async () => {
  await server.request("PUT", "/v1/scenes/party", spray(10));
  const host = await server.connect("party", { events: "presence" });
  const guests = await Promise.all(Array.from({ length: 30 }, () => server.connect("party", { mode: "snapshot" })));
  await until(() => host.events.at(-1)?.viewers === 31);
  await until(() => guests.every((guest) => received(guest, FRAME.VIEWERS).at(-1)?.tick === 31));
  await Promise.all(guests.map((guest) => guest.close()));
  await until(() => host.events.at(-1).viewers === 1);
  const [joined, left] = ["joined", "left"].map((list) =>
    host.events.flatMap((event) => event[list]).sort((a, b) => a.viewer - b.viewer),
  );
  assert.deepEqual(left, joined.slice(1));
  assert.deepEqual(
    left.map(({ mode }) => mode),
    Array(30).fill("snapshot"),
  );
  assert.ok(host.events.length < 30);
  assert.deepEqual(
    guests.flatMap((guest) => guest.events),
    [],
  );
  await host.close();
});

test("a rule's notification has its place and time, and a finished effect is announced", async () => {
  await server.request("PUT", "/v1/scenes/bells", {});
  const { tick } = (await server.request("POST", "/v1/scenes/bells/pause")).body;
  const listener = await server.connect("bells", { events: "notifications" });
  const editor = await server.connect("bells", { events: "edits" });
  const ball = {
    emitters: { one: { speed: 2, life: 0.5, bursts: { once: { count: 1 } } } },
    rules: { ring: { when: { type: "death" }, do: "notify" } },
  };
  const shot = { position: [3, 0, 0], systems: { ball } };
  const { name } = (await server.request("POST", "/v1/scenes/bells/effects", shot)).body;
  await server.request("POST", "/v1/scenes/bells/step?ticks=60");
  await until(() => listener.events.length === 2 && editor.events.some(({ event }) => event === "finished"));
  const [rang, finished] = listener.events;
  assert.deepEqual([rang.event, rang.effect, rang.system, rang.rule], ["notification", name, "ball", "ring"]);
  assert.ok(Math.hypot(rang.position[0] - 3, rang.position[1] - 1, rang.position[2]) < 0.04, `${rang.position}`);
  assert.ok(Number.isInteger(rang.particle) && !rang.hit);
  assert.ok(Math.abs(rang.tick - tick - 30) <= 1, `${rang.tick - tick}`);
  assert.deepEqual([finished.event, finished.effect, finished.one_shot], ["finished", name, true]);
  assert.ok(!editor.events.some(({ event }) => event === "notification"));

  assert.equal((await editor.request("DELETE", "/v1/scenes/bells")).status, 204);
  assert.deepEqual(await listener.closed, { code: 4404, reason: "the scene was deleted" });
});
