// The browser client's own connection code, 200 times over, under a server that restarts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { buildSync } from "esbuild";
import { killServers, startServer, until } from "./support/server.js";
import { putScene, spray } from "./support/viewer.js";
import { instantiate } from "./support/wasm.js";

const VIEWERS = 200;

const CROWD = `
  import { parentPort, workerData } from "node:worker_threads";
  import { Connection } from "./web/protocol/connection.ts";
  Connection.WebSocket = require("ws");
  for (let viewer = 0; viewer < ${VIEWERS}; viewer++) {
    const tell = (news) => parentPort.postMessage({ viewer, ...news });
    const listener = { opened: () => tell({ opened: true }), changed: tell, received() {}, announced() {}, closed() {} };
    new Connection(workerData.engine, listener).open({ server: workerData.url, scene: "crowd", mode: "seed", events: [] });
  }`;

test("when the server restarts, every viewer comes back, spread out, with one socket", async (t) => {
  t.after(killServers);
  let server = await startServer();
  await putScene(server, "crowd", { effects: { a: spray() } });
  const bundle = { stdin: { contents: CROWD, resolveDir: "." }, bundle: true, platform: "node", external: ["ws"] };
  const crowd = new Worker(buildSync({ ...bundle, write: false }).outputFiles[0].text, {
    eval: true,
    workerData: { url: `${server.url}/`, engine: instantiate().mote_js_engine_version() },
  });
  t.after(() => crowd.terminate());
  const news = [];
  crowd.on("message", (message) => news.push(message));
  const opens = () => news.filter(({ opened }) => opened);
  await until(() => opens().length === VIEWERS);

  news.length = 0;
  await server.stop();
  server = await startServer({ data: server.data, port: server.port });
  await until(() => opens().length >= VIEWERS, "every viewer's return", 60);
  assert.equal(new Set(opens().map(({ viewer }) => viewer)).size, VIEWERS);
  await until(async () => (await server.request("GET", "/v1/scenes/crowd/stats")).body.viewers === VIEWERS);

  // First delays are uniform from 0.25 to 0.5 s, so about a fifth fall in each 50 ms.
  const delays = opens().map(({ viewer }) => news.find((item) => item.viewer === viewer).retryIn);
  for (const from of [0.25, 0.3, 0.35, 0.4, 0.45]) {
    const count = delays.filter((delay) => delay >= from && delay < from + 0.05).length;
    assert.ok(count > 8 && count < 80, `${count} viewers waited about ${from} s`);
  }
  await crowd.terminate();
  await server.stop();
});
