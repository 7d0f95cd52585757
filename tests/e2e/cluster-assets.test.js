// Deleting an asset while scenes at other nodes take it up and let it go.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createScene, expect, png } from "./support/api.js";
import { SHARDS, scenesIn, settled, shardsHeld, startNats, startNode } from "./support/cluster.js";
import { killServers, until } from "./support/server.js";

const TEXTURE = "/effects/jet/systems/main/look/texture";
let nats;
const nodes = [];
let deleter;
let writer;
let at;
let shade = 0;
const upload = async () => (await expect(201, deleter.request("POST", "/v1/assets", png(++shade)))).hash;
const remove = (hash) => deleter.request("DELETE", `/v1/assets/${hash}`);

before(async () => {
  nats = await startNats(1);
  for (const number of [0, 1]) nodes.push(await startNode(nats, number));
  await settled(nodes);
  const held = await Promise.all(nodes.map(shardsHeld));
  const other = held[0].includes(SHARDS - 1) ? 1 : 0;
  [writer, deleter] = [nodes[other], nodes[1 - other]];
  at = await createScene(writer, scenesIn(held[other][0])[0]);
});
after(async () => {
  killServers();
  await nats.stop();
});

test("an asset is in use from the moment that a write is acknowledged, and free as soon as it is let go", async () => {
  for (let round = 0; round < 5; round++) {
    const hash = await upload();
    await expect(200, at("PUT", TEXTURE, `"${hash}"`));
    await expect(409, remove(hash.toUpperCase()));
    await sleep(round ? 0 : 600);
    await expect(204, at("DELETE", TEXTURE));
    await expect(204, remove(hash));
  }
});

test("of a deletion and a first use that race, exactly one wins", async () => {
  for (let round = 0; round < 30; round++) {
    const hash = await upload();
    const [used, deleted] = await Promise.all([
      sleep(round % 6).then(() => at("PUT", TEXTURE, `"${hash}"`)),
      sleep(2).then(() => remove(hash)),
    ]);
    assert.match(`${used.status} ${deleted.status}`, /^(200 409|422 204)$/);
    for (const node of nodes) await expect(used.status === 200 ? 200 : 404, node.request("GET", `/v1/assets/${hash}`));
  }
});

test("an asset that was deleted can be uploaded and used again at once", async () => {
  await expect(204, remove(await upload()));
  shade--;
  await expect(200, at("PUT", TEXTURE, `"${await upload()}"`));
});

test("a deletion waits for a frozen holder's shards to be taken over, and so sees its last write", async () => {
  const [used, spare] = [await upload(), await upload()];
  await expect(200, at("PUT", TEXTURE, `"${used}"`));
  writer.process.kill("SIGSTOP");
  const patiently = (hash) => until(() => remove(hash).then((reply) => reply.status !== 503 && reply));
  await expect(409, patiently(used));
  await expect(204, patiently(spare));
  writer.process.kill("SIGCONT");
  await Promise.all(nodes.map((node) => node.stop()));
});
