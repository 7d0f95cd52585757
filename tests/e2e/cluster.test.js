import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, before, describe, test } from "node:test";
import { PNG } from "pngjs";
import { createScene, expect, metrics, RATE, revisionOf, scene } from "./support/api.js";
import { ownerOf, SHARDS, scenesIn, settled, shardsHeld, startNats, startNode } from "./support/cluster.js";
import { mote, moteJson } from "./support/command.js";
import { arena, handAt, joinAs, playersOf } from "./support/players.js";
import { killServers, startServer, temporaryFolder, until } from "./support/server.js";
import { FRAME, received, spray, watch } from "./support/stream.js";

const token = "secret";
after(killServers);

/** Noise, so that it is larger than one NATS message. */
function largeImage() {
  const image = new PNG({ width: 600, height: 600 });
  image.data = randomBytes(image.data.length);
  return PNG.sync.write(image, { deflateLevel: 0 });
}

/** A client's way with 503: try again. */
const patiently = (send) => until(() => send().then((reply) => reply.status !== 503 && reply), "an answer");

describe("three nodes", () => {
  let nats;
  const nodes = [];
  const options = { token, args: ["--sleep-after", "0.3"] };
  const others = (owner) => nodes.filter((node) => node !== owner);

  before(async () => {
    nats = await startNats(1);
    for (const number of [0, 1, 2]) nodes.push(await startNode(nats, number, options));
    await settled(nodes);
  });
  after(async () => {
    await Promise.all(nodes.map((node) => node.stop())).finally(() => nats.stop());
  });

  test("any node takes any request, and knows at once of what another has acknowledged", async () => {
    const [a, b, c] = nodes;
    await expect(200, c.request("GET", "/v1/scenes/village"));
    const at = await createScene(a, "shared");
    assert.ok((await b.request("GET", "/v1/scenes")).body.scenes.some(({ name }) => name === "shared"));
    const written = await b.request("PUT", `/v1/scenes/shared${RATE}`, 7);
    assert.equal((await c.request("GET", `/v1/scenes/shared${RATE}`)).body, 7);
    await expect(412, at("PUT", RATE, 8, { headers: { "if-match": `"${revisionOf(written) - 1}"` } }));
    assert.equal((await expect(422, at("PUT", RATE, -1))).pointer, RATE);

    const image = largeImage();
    const { hash } = await expect(201, a.request("POST", "/v1/assets", image));
    await expect(200, b.request("PUT", "/v1/scenes/shared/effects/jet/systems/main/look/texture", `"${hash}"`));
    for (const node of nodes) assert.ok((await node.request("GET", `/v1/assets/${hash}`)).bytes.equals(image));
    await expect(204, c.request("DELETE", "/v1/scenes/shared"));
    await expect(204, b.request("DELETE", `/v1/assets/${hash}`));
    for (const node of nodes) await expect(404, node.request("GET", `/v1/assets/${hash}`));
    assert.ok(revisionOf(await c.request("PUT", "/v1/scenes/shared", scene())) > revisionOf(written));
  });

  test("a live param is set at any node, and reaches the viewers of all", async () => {
    const params = { power: { public: true } };
    const at = await createScene(nodes[0], "live", scene({ rate: "=600 * power" }, { params }));
    const link = await expect(201, at("POST", "/links", { role: "trigger" }));
    const revision = revisionOf(await at("GET"));
    const sockets = await Promise.all(nodes.map((node) => node.connect("live", { token: link.token })));
    await until(() => sockets.every((socket) => received(socket, FRAME.CONFIRM).length));
    for (const [index, socket] of sockets.entries()) {
      await expect(200, socket.request("PUT", "/v1/scenes/live/params/power?live", index / 2));
      await until(() => sockets.every((each) => received(each, FRAME.EDIT).length > index));
      assert.equal((await nodes[0].request("GET", "/v1/scenes/live/controls")).body.params[0].value, index / 2);
    }
    assert.equal(revisionOf(await at("GET")), revision);
    await expect(204, at("DELETE"));
  });

  test("a link works at every node, and revoking it closes its sockets there", async () => {
    const at = await createScene(nodes[0], "linked");
    const link = await expect(201, at("POST", "/links", { role: "trigger" }));
    const sockets = await Promise.all(nodes.map((node) => node.connect("linked", { token: link.token })));
    for (const socket of sockets) {
      await expect(200, socket.request("POST", "/v1/scenes/linked/effects/jet/stop"));
      await expect(403, socket.request("PUT", `/v1/scenes/linked${RATE}`, 1));
    }
    await expect(204, at("DELETE", `/links/${link.id}`));
    for (const socket of sockets) assert.equal((await socket.closed).code, 4401);
  });

  test("a link is kept when it shares a commit with its scene's creation and an edit", async () => {
    const [first, ...names] = scenesIn(5).slice(0, 4);
    await createScene(nodes[0], first);
    const socket = await nodes[0].connect(first);
    const replies = names.map((name) => [
      socket.request("PUT", `/v1/scenes/${name}`, scene()),
      socket.request("POST", `/v1/scenes/${name}/links`, {}),
      socket.request("PUT", `/v1/scenes/${name}${RATE}`, 7),
    ]);
    for (const [i, name] of names.entries()) {
      const [, link] = await Promise.all(replies[i]);
      assert.equal(link.status, 201);
      for (const node of nodes)
        await until(
          async () =>
            (await node.request("GET", `/v1/scenes/${name}`, undefined, { token: link.body.token })).status === 200,
          "the link to work",
          10,
        );
    }
    await socket.close();
  });

  test("viewers anywhere match the owner and hear its events, and frames cross once for each node", async () => {
    const at = await createScene(nodes[0], "watched", spray(2000));
    const owner = await ownerOf(nodes, "watched");
    const [near, far] = others(owner);
    const listener = await far.connect("watched", { events: "edits,presence" });
    const watching = watch(`${near.url}/s/watched`, ["--seconds", 3, "--token", token]);
    const sent = async () => (await metrics(owner)).mote_cluster_bytes_total;
    const before = await sent();
    const crowd = await Promise.all(Array.from({ length: 20 }, () => near.connect("watched", { mode: "snapshot" })));
    const answers = await Promise.all(
      [1, 2, 3].map((n) => listener.request("PUT", "/v1/scenes/watched/effects/spray/scale", n)),
    );
    assert.deepEqual(
      answers.map((answer) => answer.revision - answers[0].revision),
      [0, 1, 2],
    );
    await until(() => listener.events.filter(({ event }) => event === "edit").length === 3);
    await until(() => listener.events.some((event) => event.viewers >= 21 && event.joined.length > 0));
    assert.ok((await at("GET", "/stats")).body.viewers >= 21);

    const { report } = await watching;
    assert.ok(report.hash_checks > 1 && report.hash_mismatches === 0, JSON.stringify(report));
    await until(() => crowd.every((viewer) => received(viewer, FRAME.SNAPSHOT).length >= 20));
    const delivered = crowd.flatMap((viewer) => viewer.frames).reduce((sum, frame) => sum + frame.length, 0);
    assert.ok((await sent()) - before < delivered / 4);
    await Promise.all([listener, ...crowd].map((viewer) => viewer.close()));
  });

  test("editors at different nodes see each other come, move and go", async () => {
    await createScene(nodes[0], "together");
    const [near, far] = others(await ownerOf(nodes, "together"));
    const told = (client, list) => client.events.flatMap((event) => event[list] ?? []);
    const first = await near.connect("together", { events: "presence" });
    const { viewer } = await expect(200, first.request("PUT", "/v1/scenes/together/presence", { at: 1 }));
    await until(() => told(first, "states").length > 0);
    const second = await far.connect("together", { events: "presence" });
    await until(() => told(second, "states").some((each) => each.viewer === viewer && each.state.at === 1));
    await first.close();
    await until(() => told(second, "left").some((each) => each.viewer === viewer));
    await second.close();
  });

  test("a player at one node moves a scene at another, and is seen, removed and missed at any", async () => {
    const at = await createScene(nodes[0], "arena", arena());
    const owner = await ownerOf(nodes, "arena");
    const [near, far] = others(owner);
    const link = { token: (await expect(201, at("POST", "/links", { role: "play" }))).token };
    const listener = await far.connect("arena", { mode: "none", events: "players" });
    const [ann, bob, cy] = await Promise.all([near, near, owner].map((node) => joinAs(node, "arena", link)));
    const timer = setInterval(() => ann.move({ position: handAt(0, performance.now() / 1000) }), 17);
    const { report } = await watch(`${far.url}/s/arena#token=${token}`, ["--seconds", 2.5]);
    clearInterval(timer);
    assert.ok(report.hash_checks >= 2 && report.hash_mismatches === 0 && report.particles > 20, JSON.stringify(report));
    await expect(403, bob.at("PUT", `/players/${ann.name}`, { position: [0, 0, 0] }));
    ann.move({ position: [1, 2, 0] });
    await until(async () => (await playersOf(far, "arena")).some(({ position }) => `${position}` === "1,2,0"));

    await expect(204, far.request("DELETE", `/v1/scenes/arena/players/${bob.name}`));
    assert.equal((await bob.closed).code, 4403);
    await Promise.all([ann.close(), cy.close()]);
    await until(() => listener.events.filter(({ event }) => event === "left").length === 3, "all to leave", 1.5);
    await listener.close();
  });

  test("a scene with a ttl ends everywhere", async () => {
    await createScene(nodes[1], "match", scene(undefined, { ttl: 0.2 }));
    for (const node of nodes) {
      await until(async () => !(await node.request("GET", "/v1/scenes")).text.includes('"match"'));
    }
  });

  for (const signal of ["SIGTERM", "SIGKILL"]) {
    test(`after ${signal} another node has the scene, and its viewers match the new owner`, async () => {
      await createScene(nodes[0], signal, arena({}, spray(500)));
      const owner = await ownerOf(nodes, signal);
      const [node] = others(owner);
      const viewer = await node.connect(signal);
      await until(() => received(viewer, FRAME.HASH).length > 1);
      const watching = watch(`${node.url}/s/${signal}`, ["--seconds", signal === "SIGTERM" ? 3 : 5, "--token", token]);
      await until(async () => (await node.request("GET", `/v1/scenes/${signal}/stats`)).body.viewers === 2);
      const player = await joinAs(node, signal);
      await owner.stop(signal);
      const write = () => node.request("PUT", `/v1/scenes/${signal}/title`, '"After"');
      await expect(200, signal === "SIGTERM" ? write() : patiently(write));
      if (signal === "SIGTERM") assert.match(owner.log(), /is now held by node/);
      await until(() => received(viewer, FRAME.SEEK).length >= 2);
      const { code, report } = await watching;
      assert.ok(code === 0 && report.hash_checks > 1 && report.hash_mismatches === 0, JSON.stringify(report));
      assert.equal((await player.closed).code, 1012);
      await viewer.close();
      nodes[nodes.indexOf(owner)] = await startNode(nats, 0, options);
    });
  }

  test("while NATS is away viewers keep their picture and writes get 503", async () => {
    const at = await createScene(nodes[0], "cut-off");
    const owner = await ownerOf(nodes, "cut-off");
    const viewers = await Promise.all(nodes.map((node) => node.connect("cut-off")));
    await until(() => viewers.every((viewer) => received(viewer, FRAME.SEEK).length > 0));
    await nats.servers[0].stop();
    for (const node of nodes) {
      const refusal = await node.request("PUT", `/v1/scenes/cut-off${RATE}`, 1);
      assert.deepEqual([refusal.status, refusal.headers.get("retry-after")], [503, "1"]);
      assert.equal(
        await expect(
          200,
          patiently(() => node.request("GET", `/v1/scenes/cut-off${RATE}`)),
        ),
        60,
      );
    }
    const local = viewers[nodes.indexOf(owner)];
    const hashes = received(local, FRAME.HASH).length;
    await until(() => received(local, FRAME.HASH).length > hashes);
    await nats.servers[0].start();
    await expect(
      200,
      patiently(() => at("PUT", RATE, 2)),
    );
    const counts = viewers.map((viewer) => received(viewer, FRAME.HASH).length);
    await until(() => viewers.every((viewer, i) => received(viewer, FRAME.HASH).length > counts[i]));
    await Promise.all(viewers.map((viewer) => viewer.close()));
  });
});

test("a node that was away while the log was tidied brings back no deleted scene", async (t) => {
  const nats = await startNats(1);
  t.after(() => nats.stop());
  const options = { args: ["--nats-span", "4"] };
  const nodes = [await startNode(nats, 0, options), await startNode(nats, 0, options)];
  await settled(nodes);
  const names = scenesIn(0);
  await Promise.all(names.slice(0, 3).map((name) => createScene(nodes[0], name)));
  const owner = await ownerOf(nodes, names[0]);
  const absent = nodes.find((node) => node !== owner);
  absent.process.kill("SIGSTOP");
  await expect(204, owner.request("DELETE", `/v1/scenes/${names[1]}`));
  for (let rate = 0; rate < 20; rate++) await expect(200, owner.request("PUT", `/v1/scenes/${names[2]}${RATE}`, rate));
  await until(async () => !(await nats.subjects(0)).includes(`mote.log.0.item.${names[1]}`), "the deletion to go");
  await owner.stop("SIGKILL");
  absent.process.kill("SIGCONT");
  const read = (name) => patiently(() => absent.request("PUT", `/v1/scenes/${name}/title`, '"t"'));
  assert.deepEqual([(await read(names[0])).status, (await read(names[1])).status], [200, 404]);
  assert.equal((await absent.request("GET", `/v1/scenes/${names[2]}${RATE}`)).body, 19);
  await absent.stop();
});

test("tidying never brings back an entry that a later one replaced, though NATS still offers it", async (t) => {
  const nats = await startNats(1);
  t.after(() => nats.stop());
  const config = { name: "MOTE_0", subjects: ["mote.log.0.>"], max_msgs_per_subject: 100 };
  assert.equal((await nats.askStream("CREATE", 0, config)).error, undefined);
  const node = await startNode(nats, 0, { args: ["--nats-span", "4"] });
  const [edited, busy] = scenesIn(0);
  for (const name of [edited, busy]) await createScene(node, name);
  await expect(200, node.request("PUT", `/v1/scenes/${edited}${RATE}`, 7));
  const { last_seq } = (await nats.askStream("INFO", 0, {})).state;
  for (let rate = 0; rate < 12; rate++) await expect(200, node.request("PUT", `/v1/scenes/${busy}${RATE}`, rate));
  await until(async () => (await nats.askStream("INFO", 0, {})).state.first_seq > last_seq, "the log to be tidied");
  await node.stop();
  const next = await startNode(nats, 0);
  const read = (name) =>
    expect(
      200,
      patiently(() => next.request("GET", `/v1/scenes/${name}${RATE}`)),
    );
  assert.deepEqual([await read(edited), await read(busy)], [7, 11]);
  await next.stop();
});

test("mote migrate moves a server's data into a running cluster, and back out", async (t) => {
  const nats = await startNats(1, ["-js", "--auth", "hunter2"]);
  t.after(() => nats.stop());
  const url = nats.url().replace("//", "//hunter2@");
  const lone = await startServer({ token });
  const at = await createScene(lone, "mine");
  await expect(200, lone.request("PUT", "/v1/scenes/village/title", '"Ours"'));
  const link = await expect(201, at("POST", "/links", { role: "view" }));
  const image = largeImage();
  const { hash } = await expect(201, lone.request("POST", "/v1/assets", image));
  await lone.stop();
  const check = async (server) => {
    await until(
      async () => (await server.request("GET", `/v1/scenes/mine${RATE}`, undefined, { token: link.token })).body === 60,
    );
    await until(async () => (await server.request("GET", "/v1/scenes/village/title")).body === "Ours");
    await until(async () => (await server.request("GET", `/v1/assets/${hash}`)).bytes.equals(image));
  };

  const wrong = mote(["migrate", "--data", lone.data, "--nats", url.replace("hunter2", "hunter3")]);
  assert.deepEqual(
    [wrong.status, /cannot connect to NATS/.test(wrong.stderr), /hunter/.test(wrong.stderr)],
    [1, true, false],
  );
  const node = await startNode({ url: () => url }, 0, { token });
  const refused = mote(["migrate", "--data", lone.data, "--nats", url]);
  assert.deepEqual([refused.status, /"village".*--replace/.test(refused.stderr)], [1, true]);
  await expect(
    404,
    patiently(() => node.request("GET", "/v1/scenes/mine")),
  );
  const moved = { scenes: 2, links: 1, assets: 1 };
  assert.deepEqual(moteJson(["migrate", "--data", lone.data, "--nats", url, "--replace"]), moved);
  await check(node);
  await until(async () => (await shardsHeld(node)).length === SHARDS);
  await node.stop();

  const data = temporaryFolder();
  assert.deepEqual(moteJson(["migrate", "--data", data, "--nats", url, "--to-folder"]), moved);
  const restored = await startServer({ token, data });
  await check(restored);
  await restored.stop();
});
