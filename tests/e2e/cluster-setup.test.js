// The NATS configuration that Mote ships, and what a node says of one that will not do.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { createScene, expect, png } from "./support/api.js";
import { freePorts, natsServer, settled, startNode } from "./support/cluster.js";
import { mote } from "./support/command.js";
import { killServers, temporaryFolder, until } from "./support/server.js";

after(killServers);
process.env.MOTE_NATS_PASSWORD = "hunter2";

/** The shipped file, with its folder and ports moved and then `change` made. */
async function startShipped(t, change = (text) => text) {
  const [folder, [port, monitor]] = [temporaryFolder(), await freePorts(2)];
  const text = readFileSync("packaging/nats.conf", "utf8").replace('"/var/lib/nats"', `"${folder}/store"`);
  writeFileSync(join(folder, "nats.conf"), change(text));
  const server = natsServer(["-c", join(folder, "nats.conf"), "-p", String(port), "-m", String(monitor)]);
  await server.start();
  t.after(() => server.stop());
  return { server, folder, monitor, url: () => `nats://mote:hunter2@127.0.0.1:${port}` };
}

const serve = (url, listen = "127.0.0.1:0") =>
  mote(["serve", "--listen", listen, "--data", temporaryFolder(), ...(url ? ["--nats", url] : [])]);

test("the shipped configuration keeps writes in its folder, and syncs each where NATS can", async (t) => {
  const nats = await startShipped(t);
  const { version, jetstream } = await (await fetch(`http://127.0.0.1:${nats.monitor}/varz`)).json();
  assert.equal(jetstream.config.sync_always, version.startsWith("2.9.") ? undefined : true);
  const nodes = [await startNode(nats, 0), await startNode(nats, 1)];
  await settled(nodes);
  await createScene(nodes[0], "kept");
  const { hash } = await expect(201, nodes[1].request("POST", "/v1/assets", png(1, 500)));
  await expect(204, nodes[0].request("DELETE", `/v1/assets/${hash}`));
  await Promise.all(nodes.map((node) => node.stop("SIGKILL")));
  await nats.server.stop();
  assert.doesNotMatch(nats.server.log(), /Violation/);
  assert.ok(readdirSync(join(nats.folder, "store"), { recursive: true }).some((name) => name.endsWith("MOTE_16")));

  await nats.server.start();
  const node = await startNode(nats, 0);
  await until(async () => (await node.request("GET", "/v1/scenes/kept")).status === 200);
  await node.stop();
});

for (const [what, from, to, refused] of [
  ["publish to JetStream", ', "$JS.API.>"', "", /Publish to "\$JS\.API\./],
  ["receive replies", ', "_INBOX.>"', "", /Subscription to "_INBOX\./],
  ["publish to other nodes", 'publish: ["mote.>", ', "publish: [", /Publish to "mote\./],
  ["hear other nodes", 'subscribe: ["mote.>", ', "subscribe: [", /Subscription to "mote\./],
]) {
  test(`a user that may not ${what} is told which subject, and all that it needs`, async (t) => {
    const nats = await startShipped(t, (text) => text.replace(from, () => to));
    const { status, stderr } = serve(nats.url());
    assert.equal(status, 1);
    assert.match(stderr, refused);
    assert.match(stderr, /publish to mote\.> and \$JS\.API\.>.*subscribe to mote\.> and _INBOX\.>.*nats\.conf/);
  });
}

test("a NATS server with no JetStream is answered with the shipped configuration", async (t) => {
  const nats = await startShipped(t, (text) => text.replace(/^jetstream \{.*?^\}/ms, ""));
  assert.match(serve(nats.url()).stderr, /no JetStream.*nats\.conf/);
});

test("the unit starts the server again, without limit, while NATS or the address is not ready", async (t) => {
  const unit = readFileSync("packaging/mote.service.in", "utf8");
  const [general, service] = unit.split("[Service]");
  assert.match(general, /^StartLimitIntervalSec=0$/m);
  assert.match(general, /^Wants=network-online\.target\nAfter=network-online\.target nats-server\.service$/m);
  assert.match(service, /^Restart=on-failure\nRestartSec=[1-9]$/m);
  const final = Number(/^RestartPreventExitStatus=(\d+)$/m.exec(service)[1]);
  const nats = await startShipped(t);
  const addressInUse = serve(undefined, new URL(nats.url()).host);
  await nats.server.stop();
  for (const { status } of [addressInUse, serve(nats.url())]) assert.ok(status > 0 && status !== final);
  assert.equal(serve(undefined, "nonsense").status, final);
});
