// The binary streams: joins, edits, pauses, sleep, slow viewers and traffic.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { startServer, until } from "./support/server.js";
import { FRAME, framesOf, metric, received, spray, watch } from "./support/stream.js";

const types = (message) => framesOf(message).map(({ type }) => type);
const confirmed = (client) => received(client, FRAME.CONFIRM).at(-1)?.tick;

/** Repeats a watch, for longer each time, until a busy machine has let it see enough. */
async function watchUntil(url, args, enough) {
  for (let seconds = 1.5; ; seconds *= 2) {
    const { code, stderr, report } = await watch(url, [...args, "--seconds", seconds]);
    assert.equal(code, 0, stderr);
    assert.equal(report.hash_mismatches, 0);
    if (enough(report)) return report;
    assert.ok(seconds < 20, JSON.stringify(report));
  }
}

describe("one server", { concurrency: true }, () => {
  let server;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  async function create(name, scene) {
    assert.equal((await server.request("PUT", `/v1/scenes/${name}`, scene)).status, 201);
    return async (method, path, body) => {
      const reply = await server.request(method, `/v1/scenes/${name}${path}`, body);
      assert.ok(reply.status < 300, reply.text);
      return reply.body;
    };
  }

  test("a fresh start has its order, and an edit comes with the confirmation of its tick", async () => {
    const scene = await create("order", spray(100));
    const [seed, snapshot] = await Promise.all([
      server.connect("order"),
      server.connect("order", { mode: "snapshot" }),
    ]);
    await until(() => seed.frames.length > 2 && snapshot.frames.length > 2);
    assert.deepEqual(seed.frames.slice(0, 2).flatMap(types), [
      FRAME.HELLO,
      FRAME.CLOCK,
      FRAME.VIEWERS,
      FRAME.SEEK,
      FRAME.HASH,
    ]);
    assert.deepEqual(snapshot.frames.slice(0, 2).flatMap(types), [FRAME.HELLO, FRAME.CLOCK, FRAME.VIEWERS, FRAME.KEY]);
    await scene("PUT", "/delay", 0.75);
    const frames = framesOf(await until(() => seed.frames.find((message) => types(message).includes(FRAME.EDIT))));
    assert.equal(frames.at(-1).type, FRAME.CONFIRM);
    assert.ok(frames.at(-1).tick > frames[0].tick);
    const delay = ({ payload }) => payload.readFloatLE(payload.length - 4);
    await until(() => [seed, snapshot].every((client) => delay(received(client, FRAME.CLOCK).at(-1)) === 0.75));
  });

  test("a scene with no delay confirms each tick, in four bytes", async () => {
    await create("prompt", { ...spray(100), delay: 0 });
    const viewer = await server.connect("prompt");
    await until(() => received(viewer, FRAME.HASH).length > 2);
    const withHash = viewer.frames.map(framesOf).filter(([first]) => first.type === FRAME.HASH);
    assert.ok(withHash[0].at(-1).type >= FRAME.SHORT_CONFIRM);
    const short = viewer.frames.filter((message) => message.length === 2).map(([type]) => type - FRAME.SHORT_CONFIRM);
    // A busy server runs several ticks at once, so not every one need follow the last.
    assert.ok(
      short.some((low, index) => low === short[index - 1] + 1),
      `${short}`,
    );
    await watchUntil(`${server.url}/s/prompt`, [], (report) => report.hash_checks > 1);
  });

  test("viewers who join during a run of edits match every hash", async () => {
    const scene = await create("edited", spray(2000, { operators: { wind: { type: "force" } } }));
    let edits = 0;
    let editing = true;
    const editor = (async () => {
      for (; editing; edits++) {
        await scene("PUT", "/effects/spray/systems/drops/operators/wind/acceleration?over=0.3", [edits % 7, -1, 0]);
        await scene("POST", "/effects/spray/burst", { count: 3 });
        await scene("GET", "/stats");
      }
    })();
    try {
      await until(() => edits > 15);
      const url = `${server.url}/s/edited`;
      const [, snapshots] = await Promise.all([
        watchUntil(url, ["--clients", 3], (report) => report.hash_checks >= 9),
        watchUntil(url, ["--mode", "snapshot"], (report) => report.particles > 2000),
      ]);
      assert.equal(snapshots.mode, "snapshot");
    } finally {
      editing = false;
      await editor;
    }
  });

  test("a paused scene stands still, takes edits at once, and steps exactly", async () => {
    const scene = await create("paused", spray(600));
    const [seed, snapshot] = await Promise.all([
      server.connect("paused"),
      server.connect("paused", { mode: "snapshot" }),
    ]);
    await until(() => seed.frames.length && snapshot.frames.length);
    const { tick } = await scene("POST", "/pause");
    await until(() => confirmed(seed) === tick);
    const clock = received(seed, FRAME.CLOCK).at(-1);
    assert.deepEqual([clock.tick, clock.payload.readFloatLE(clock.payload.length - 8)], [tick, 0]);

    await scene("POST", "/clear");
    assert.equal((await until(() => received(seed, FRAME.EDIT)[0])).tick, tick);
    const stepped = await scene("POST", "/step?ticks=7");
    assert.equal(stepped.tick, tick + 7);
    assert.ok(Math.abs(stepped.particles - 70) <= 1);
    await until(() => confirmed(seed) === tick + 7 && received(snapshot, FRAME.SNAPSHOT).at(-1).tick === tick + 7);
    for (const mode of ["seed", "snapshot"]) {
      const seen = await watchUntil(`${server.url}/s/paused`, ["--mode", mode], (report) => report.tick === tick + 7);
      assert.equal(seen.particles, stepped.particles);
    }
    await scene("POST", "/resume");
    await until(() => confirmed(seed) > tick + 20);
  });

  test("a resync is a fresh start for that viewer alone, counted, and no more than one a second", async () => {
    await create("resync", spray(100));
    const [asker, other] = await Promise.all([server.connect("resync"), server.connect("resync")]);
    await until(() => received(asker, FRAME.SEEK).length);
    const began = performance.now();
    await until(() => {
      asker.socket.send(Buffer.from([FRAME.ASK_RESYNC, 1, 0]));
      return received(asker, FRAME.SEEK).length >= 3;
    });
    assert.ok(performance.now() - began >= 1000);
    assert.equal(received(other, FRAME.HELLO).length, 1);
    assert.ok([2, 3].includes(await metric(server, 'mote_resyncs_total{reason="mismatch"}')));
  });

  test("a crowd takes its confirmations in shifts, and every viewer gets every edit", async () => {
    const scene = await create("crowd", spray(10));
    const crowd = await Promise.all(Array.from({ length: 120 }, () => server.connect("crowd")));
    await until(() => crowd.every((viewer) => viewer.frames.length > 4));
    await scene("PUT", "/effects/spray/intensity", 2);
    const { tick } = await scene("POST", "/pause");
    await until(() => crowd.every((viewer) => confirmed(viewer) === tick));
    for (const viewer of crowd) assert.equal(received(viewer, FRAME.EDIT).length, 1);
    await Promise.all(crowd.map((viewer) => viewer.close()));
  });
});

test("a scene sleeps, then wakes in a new epoch where it would have been; a paused one stays put", async () => {
  const server = await startServer({ args: ["--sleep-after", "0.2"] });
  await server.request("PUT", "/v1/scenes/running", spray(500));
  await server.request("PUT", "/v1/scenes/paused", spray(500));
  const paused = (await server.request("POST", "/v1/scenes/paused/step?ticks=5")).body;
  const epoch = async () => {
    const viewer = await server.connect("running");
    const hello = await until(() => received(viewer, FRAME.HELLO)[0]);
    await viewer.close();
    return hello.payload;
  };
  const first = await epoch();
  const { tick } = (await server.request("GET", "/v1/scenes/running/stats")).body;
  await until(async () => (await metric(server, "mote_scenes_awake")) === 0);
  const [asleepAt, ticks] = [performance.now(), await metric(server, "mote_ticks_total")];
  await until(() => performance.now() > asleepAt + 500);
  assert.equal(await metric(server, "mote_ticks_total"), ticks);

  const woken = (await server.request("GET", "/v1/scenes/running/stats")).body;
  assert.ok(woken.tick >= tick + 30);
  assert.ok(Math.abs(woken.particles - 500) <= 10, `${woken.particles}`);
  assert.notDeepEqual(await epoch(), first);
  const still = (await server.request("GET", "/v1/scenes/paused/stats")).body;
  assert.deepEqual([still.tick, still.speed], [paused.tick, 0]);
  assert.ok(Math.abs(still.particles - 500) <= 10, `${still.particles}`);
  await server.stop();
});

test("one of ten viewers stops reading: nine go on, and it gets an unbroken stream and then a fresh start", async () => {
  const server = await startServer({ args: ["--max-unsent", "65536"] });
  const operators = { swirl: { type: "turbulence", strength: 30, wavelength: 0.3 } };
  await server.request("PUT", "/v1/scenes/s", spray(20000, { operators }));
  const first = await server.connect("s", { mode: "snapshot" });
  await until(() => first.frames.length);
  const [slow, ...rest] = await Promise.all(Array.from({ length: 9 }, () => server.connect("s", { mode: "snapshot" })));
  await until(() => slow.frames.length > 10);
  const pinging = setInterval(() => slow.socket.ping(), 20);
  slow.socket.pause();
  await until(() => metric(server, 'mote_resyncs_total{reason="behind"}'), "the viewer to fall off the ring");
  const marks = rest.map((viewer) => viewer.frames.length);
  await until(() => rest.every((viewer, i) => viewer.frames.length > marks[i] + 3));
  slow.socket.resume();
  const restart = await until(() => slow.frames.findIndex((m, i) => i > 0 && types(m)[0] === FRAME.HELLO) + 1);
  clearInterval(pinging);
  await until(() => slow.frames.length > restart + 10);

  // What followed its key frame, up to the fresh start, is byte for byte a run of what the first viewer got.
  const place = (message) => first.frames.findIndex((other) => other.equals(message));
  const places = slow.frames.slice(10, restart - 1).map(place);
  assert.ok(places.length > 0 && places[0] > 0);
  assert.deepEqual(
    places,
    places.map((_, i) => places[0] + i),
  );
  await server.stop();
});

for (const particles of [1000, 1000000]) {
  test(`an unedited seed stream of ${particles} particles takes at most 300 bytes in 60 ticks`, async () => {
    const server = await startServer();
    await server.request("PUT", "/v1/scenes/s", spray(particles, { life: 0.5 }));
    const viewer = await server.connect("s");
    await until(() => received(viewer, FRAME.HASH).length > 1);
    const [from, mark] = [confirmed(viewer), viewer.socket._socket.bytesRead];
    const [began, skipped] = [performance.now(), viewer.frames.length];
    // More often than a replica asks once it has settled.
    for (const ticks of [60, 120]) {
      viewer.socket.send(Buffer.from([FRAME.ASK_TIME, 8, 0, 0, 0, 0, 0, 0, 0, 0]));
      await until(() => confirmed(viewer) >= from + ticks, `${ticks} ticks`, 120);
    }
    const bytes = viewer.socket._socket.bytesRead - mark;
    const sceneSeconds = (confirmed(viewer) - from) / 60;
    const perSecond = bytes / Math.max(sceneSeconds, (performance.now() - began) / 1000);
    assert.ok(perSecond <= 300, `${perSecond} bytes a second`);
    // On a machine too busy for 60 ticks a second the scene slows, and its clocks and confirmations go by the second.
    const slowed = received(viewer, FRAME.CLOCK).length > 1;
    const isTimed = (message) => types(message).every((type) => type === FRAME.CLOCK || type === FRAME.CONFIRM);
    const timed = slowed ? viewer.frames.slice(skipped).filter(isTimed) : [];
    const per60Ticks = timed.reduce((rest, message) => rest - 2 - message.length, bytes) / sceneSeconds;
    assert.ok(per60Ticks <= 300, `${per60Ticks} bytes in 60 ticks`);
    const stats = (await server.request("GET", "/v1/scenes/s/stats")).body;
    assert.ok(Math.abs(stats.particles / particles - 1) < 0.02, `${stats.particles}`);
    await server.stop();
  });
}

test("mote watch takes a token three ways, and says in one line why it failed", async () => {
  const token = "a-token-long-enough+/=";
  const server = await startServer({ token });
  await server.request("PUT", "/v1/scenes/s", spray(10));
  const url = `${server.url}/s/s`;
  const brief = ["--seconds", 0];
  const linked = await watch(`${url}?mode=snapshot#token=${encodeURIComponent(token)}`, brief, { MOTE_TOKEN: "no" });
  assert.equal(linked.report?.mode, "snapshot", linked.stderr);
  assert.equal((await watch(url, [...brief, "--token", token])).code, 0);
  assert.equal((await watch(url, brief, { MOTE_TOKEN: token })).code, 0);
  const fails = async (pattern, ...call) => {
    const { code, stderr, report } = await watch(...call);
    assert.deepEqual([code, report], [1, undefined]);
    assert.match(stderr, /^mote watch: .*\n$/);
    assert.match(stderr, pattern);
  };
  await fails(/401: it needs a valid token/, url);
  await fails(/404: it has no such scene/, `${server.url}/s/nowhere`, ["--token", token]);
  await fails(/must look like/, server.url);
  await until(async () => (await metric(server, "mote_viewers")) === 0);
  const cutOff = fails(/1001: the server is stopping/, url, ["--token", token, "--seconds", 60]);
  await until(() => metric(server, "mote_viewers"));
  await server.stop();
  await cutOff;
  await fails(/cannot connect to 127\.0\.0\.1:\d+: is a server listening there/, url);
});
