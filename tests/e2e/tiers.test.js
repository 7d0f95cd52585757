import assert from "node:assert/strict";
import { test } from "node:test";
import { createScene } from "./support/api.js";
import { startServer, until } from "./support/server.js";
import { FRAME, received, spray } from "./support/stream.js";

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
