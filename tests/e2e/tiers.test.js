import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createScene, expect, metrics } from "./support/api.js";
import { startRelay } from "./support/relay.js";
import { startServer, until } from "./support/server.js";
import { FRAME, received, spray, watch } from "./support/stream.js";
import { followTiers } from "./support/tier-viewer.js";

test("a viewer picks a tier or moves to one, and each tier is encoded once", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  await createScene(server, "spray", spray(2000));
  await assert.rejects(server.connect("spray", { tier: "4" }), { status: 422 });

  const [asked, moved] = [await server.connect("spray", { tier: "3" }), await server.connect("spray")];
  await until(() => received(moved, FRAME.SEEK).length && received(asked, FRAME.KEY).length);
  moved.socket.send(Buffer.from([FRAME.ASK_TIER, 1, 3]));
  await until(() => received(moved, FRAME.SNAPSHOT).length >= 3);
  const snapshots = received(moved, FRAME.SNAPSHOT).slice(0, 3);
  const same = ({ tick }) => received(asked, FRAME.SNAPSHOT).find((frame) => frame.tick === tick);
  await until(() => snapshots.every(same));
  for (const [index, snapshot] of snapshots.entries()) {
    assert.deepEqual([...snapshot.payload], [...same(snapshot).payload]);
    assert.ok(index === 0 || snapshot.tick - snapshots[index - 1].tick >= 12);
  }
  for (const client of [asked, moved]) assert.equal(received(client, FRAME.TIER)[0].payload[0], 3);

  moved.socket.send(Buffer.from([FRAME.ASK_TIER, 1, 4]));
  assert.equal((await moved.closed).code, 1002);
  await asked.close();
});

const FAST = { bitsPerSecond: 1e9, roundTrip: 0.01 };
const TURBULENT = { operators: { swirl: { type: "turbulence", strength: 6 } } };
const tiersOf = (viewer) => viewer.keys.map(({ tier }) => tier);

async function serve(t, scene) {
  const server = await startServer({ args: ["--quiet"] });
  t.after(() => server.stop());
  return [server, await createScene(server, "s", scene)];
}

describe("tier=auto", { concurrency: true }, () => {
  test("a small scene starts at the best tier, paused too, and so does another engine's viewer", async (t) => {
    const [server, at] = await serve(t, spray(500));
    await until(async () => (await at("GET", "/stats")).body.particles > 400);
    await expect(200, at("POST", "/pause"));
    for (const query of ["tier=auto", "tier=Auto&mode=seed", "engine=1"]) {
      const viewer = await followTiers(server.url, "s", query);
      await until(() => viewer.keys.length);
      assert.deepEqual(tiersOf(viewer), [0]);
      viewer.close();
    }
  });

  test("a viewer starts small, rises on a fast link, and falls when it thins", async (t) => {
    const [server] = await serve(t, spray(10000, TURBULENT));
    const relay = await startRelay(server, FAST);
    t.after(() => relay.close());
    const viewer = await followTiers(relay.url, "s");
    await until(() => viewer.snapshots.at(-1)?.tier === 0);
    assert.equal(tiersOf(viewer)[0], 3);
    // Tier 0 needs about 3 Mbit/s, and tier 1 about 1.5.
    relay.link = { bitsPerSecond: 1e6, roundTrip: 0.15 };
    await until(() => viewer.snapshots.at(-1).tier >= 2 && viewer.snapshots.at(-1).late < 1);
    viewer.close();
  });

  test("a thin link gets a picture of 100,000, at a tier that it keeps up with", async (t) => {
    const [server] = await serve(t, spray(100000, { life: 3 }));
    const relay = await startRelay(server, { bitsPerSecond: 1e6, roundTrip: 0.15 });
    t.after(() => relay.close());
    const viewer = await followTiers(relay.url, "s");
    await until(() => viewer.snapshots.length > 20 && viewer.snapshots.at(-1).late < 1);
    assert.deepEqual(tiersOf(viewer), [3]);
    viewer.close();
  });

  test("mote watch rises by its receipts, and says to which tier", async (t) => {
    const [server] = await serve(t, spray(10000));
    const rises = async () => (await watch(`${server.url}/s/s`, ["--tier", "auto", "--seconds", 3])).report;
    const report = await until(() => rises().then((each) => each.tier === 0 && each));
    assert.ok(Math.abs(report.particles - 10000) < 200, JSON.stringify(report));
    assert.ok((await metrics(server)).mote_tier_changes_total >= 1);
  });

  test("a device that says that it is too slow gets less, from any stream", async (t) => {
    const [server] = await serve(t, spray(500));
    const viewer = await followTiers(server.url, "s", "mode=snapshot");
    for (const tier of [0, 1, 2]) {
      await until(() => viewer.keys.at(-1)?.tier === tier);
      viewer.socket.send(Buffer.from([FRAME.ASK_TIER, 1, 255]));
    }
    await until(() => viewer.keys.length === 4);
    assert.deepEqual(tiersOf(viewer), [0, 1, 2, 3]);
    viewer.socket.send(Buffer.from([FRAME.RECEIPT, 3, 255, 255, 127]));
    assert.equal((await viewer.closed).code, 1002);
  });
});
