// Scenes are paused and stepped here, so that each count follows from rates and lives alone.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createScene, effect, expect, RATE, revisionOf } from "./support/api.js";
import { startServer, until } from "./support/server.js";

let server;
before(async () => {
  server = await startServer({ args: ["--max-particles", "100000", "--max-one-shots", "3"] });
});
after(() => server.stop());

async function pausedScene(name, document = {}) {
  const at = await createScene(server, name, {});
  await expect(200, at("POST", "/pause"));
  await expect(200, at("PUT", "", document));
  const step = (ticks) => expect(200, at("POST", "/step", { ticks }));
  return { at, step, stats: () => expect(200, at("GET", "/stats")) };
}

const assertNear = (actual, expected, slack = 1) =>
  assert.ok(Math.abs(actual - expected) <= slack, `${actual} is not within ${slack} of ${expected}`);

test("pause holds the clock, step advances it exactly, and resume returns to the set speed", async () => {
  const { at, step, stats } = await pausedScene("clock", { effects: { jet: effect({ rate: 100, life: 10 }) } });
  const { tick, speed } = await stats();
  assert.equal(speed, 0);
  const later = await step(120);
  assert.equal(later.tick, tick + 120);
  assertNear(later.particles, 200);
  assert.match(later.hash, /^[0-9a-f]{16}$/);
  assert.deepEqual(
    later.systems.map((each) => [each.effect, each.system, each.particles]),
    [["jet", "main", later.particles]],
  );
  assert.equal((await stats()).hash, later.hash);
  assert.equal((await expect(200, at("POST", "/step"))).tick, tick + 121);
  for (const body of [{ ticks: 1.5 }, { ticks: -1 }, { ticks: 1e9 }, { tick: 1 }, [1]])
    await expect(422, at("POST", "/step", body));
  await expect(422, at("POST", "/speed?speed=99"));
  assert.equal((await expect(200, at("POST", "/speed", { Speed: "0.5" }))).speed, 0.5);
  await expect(200, at("POST", "/pause"));
  assert.equal((await expect(200, at("POST", "/resume"))).speed, 0.5);
  await until(async () => (await stats()).tick > tick + 130);
});

test("?over= eases a rate linearly, while GET gives the target at once", async () => {
  const { at, step } = await pausedScene("ease", { effects: { jet: effect({ rate: 0, life: 10 }) } });
  await expect(200, at("PUT", `${RATE}?over=2`, "1000"));
  assert.equal(await expect(200, at("GET", RATE)), 1000);
  assertNear((await step(60)).particles, 250, 10);
  assertNear((await step(60)).particles, 1000, 20);
});

test("stop, start, restart, burst and clear", async () => {
  const { at, step, stats } = await pausedScene("acts", { effects: { jet: effect({ rate: 100, life: 10 }) } });
  const first = revisionOf(await at("GET"));
  await step(60);
  assert.deepEqual(await expect(200, at("POST", "/effects/jet/stop")), { revision: first + 1 });
  assert.equal(await expect(200, at("GET", "/effects/jet/playing")), false);
  assertNear((await step(60)).particles, 100);
  await expect(200, at("POST", "/effects/jet/start"));
  assertNear((await step(60)).particles, 200, 2);
  await expect(200, at("POST", "/effects/jet/restart"));
  assertNear((await step(30)).particles, 50);

  const beforeBursts = revisionOf(await at("GET"));
  await expect(200, at("POST", "/effects/jet/burst", { count: 1000 }));
  assert.equal(revisionOf(await at("POST", "/effects/jet/burst?count=500")), beforeBursts);
  assertNear((await step(30)).particles, 1600);
  await expect(200, at("POST", "/clear?stop=false"));
  assert.equal((await stats()).particles, 0);
  assertNear((await step(30)).particles, 50);
  await expect(200, at("POST", "/clear?stop"));
  assert.equal((await step(30)).particles, 0);
  for (const action of ["start", "stop", "restart", "burst"]) await expect(404, at("POST", `/effects/jat/${action}`));
});

test("a one-shot plays outside the document, and an endless one emits for five seconds", async () => {
  const { at, step } = await pausedScene("shots", { presets: { drip: effect({ rate: 10, life: 1 }) } });
  const original = await at("GET");
  const { name } = await expect(201, at("POST", "/effects?preset=drip&position=0,2,0&intensity=2"));
  const playing = await step(5 * 60);
  assert.deepEqual([playing.one_shots, playing.systems[0].effect], [1, name]);
  assertNear(playing.particles, 20);
  const ended = await step(70);
  assert.deepEqual([ended.one_shots, ended.particles], [0, 0]);
  assertNear(ended.emitted, 100);
  await expect(404, at("DELETE", `/effects/${name}`));
  const now = await at("GET");
  assert.deepEqual([now.body, revisionOf(now)], [original.body, revisionOf(original)]);
  assert.equal((await expect(422, at("POST", "/effects?preset=drip&scale=big"))).pointer, "/scale");
  await expect(422, at("POST", "/effects"));
});

test("a playing one-shot's name takes actions and DELETE", async () => {
  const { at, step } = await pausedScene("named");
  const { name } = await expect(201, at("POST", "/effects", effect({ rate: 100, life: 10 })));
  await step(60);
  await expect(200, at("POST", `/effects/${name}/start`));
  await expect(200, at("POST", `/effects/${name}/restart`));
  await expect(200, at("POST", `/effects/${name}/burst?count=7`));
  assertNear((await step(30)).particles, 57);
  await expect(200, at("POST", `/effects/${name}/stop`));
  assertNear((await step(60)).particles, 57);
  await expect(409, at("POST", `/effects/${name}/start`));
  await expect(409, at("PUT", `/effects/${name}`, effect()));
  await expect(204, at("DELETE", `/effects/${name}`));
  const gone = await step(1);
  assert.deepEqual([gone.one_shots, gone.particles], [0, 0]);
  await expect(404, at("POST", `/effects/${name}/restart`));
});

test("one-shots and bursts count toward the budget until they end", async () => {
  const { at, step } = await pausedScene("budget", { effects: { jet: effect({ life: 1 }) } });
  const shot = (count) => at("POST", "/effects", effect({ life: 1, bursts: { all: { count } } }));
  await expect(201, shot(60000));
  assert.match((await expect(422, shot(60000))).detail, /budget/);
  await expect(200, at("POST", "/effects/jet/burst?count=30000"));
  await expect(422, at("POST", "/effects/jet/burst?count=30000"));
  assert.equal((await step(1)).particles, 90000);
  await step(90);
  for (const count of [60000, 1, 1]) await expect(201, shot(count));
  const crowded = await shot(1);
  assert.deepEqual([crowded.status, crowded.headers.get("retry-after")], [429, "1"]);
  await expect(200, at("POST", "/clear"));
  await expect(201, shot(90000));
});

test("a burst of bodies counts as all their points", async () => {
  const sheets = { emitters: { loom: { life: 1 } }, interaction: { type: "cloth", columns: 20, rows: 20 } };
  const { at, step } = await pausedScene("bodies", { effects: { laundry: { systems: { sheets } } } });
  assert.match((await expect(422, at("POST", "/effects/laundry/burst?count=251"))).detail, /budget/);
  await expect(200, at("POST", "/effects/laundry/burst?count=2"));
  assert.equal((await step(1)).particles, 800);
});

test("prewarming counts as work, in a document, a one-shot and a cue", async () => {
  const strict = await startServer({ args: ["--max-work", "10000"] });
  try {
    // 1,000 particles for 60 s is 3.6 million steps, twice the budget of 180 ticks; for 1 s it is far below.
    const warm = (prewarm) => effect({ rate: 1000, life: 1 }, { prewarm });
    const at = await createScene(strict, "warm", { effects: { brief: warm(1) } });
    const refusal = await expect(422, at("PUT", "/effects/long", warm(60)));
    assert.deepEqual([refusal.pointer, /prewarm/.test(refusal.detail)], ["/effects/long", true]);
    await expect(422, at("POST", "/effects", warm(60)));
    await expect(422, at("PUT", "/cues/long", { path: "/effects", body: warm(60) }));
    await expect(201, at("POST", "/effects", warm(1)));
    await expect(201, at("PUT", "/cues/brief", { path: "/effects", body: warm(1) }));
  } finally {
    await strict.stop();
  }
});

test("a one-shot sent right behind the write that defines its preset finds it", async () => {
  const { step } = await pausedScene("behind");
  const client = await server.connect("behind", { events: "edits" });
  const spark = effect({ life: 0.5, bursts: { all: { count: 9 } } });
  const written = client.request("PATCH", "/v1/scenes/behind", { presets: { spark } });
  const { name } = await expect(201, client.request("POST", "/v1/scenes/behind/effects?preset=spark"));
  await expect(200, written);
  assert.equal((await step(1)).particles, 9);
  await step(60);
  await until(() => client.events.some((event) => event.event === "finished" && event.effect === name));
  await client.close();
});
