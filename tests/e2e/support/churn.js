// One round of a server's ordinary life, with viewers, editors and scenes coming and going. It leaves nothing behind.
import assert from "node:assert/strict";
import { createScene, effect, expect, metrics, png, RATE, scene } from "./api.js";
import { until } from "./server.js";
import { FRAME, rawConnection, received } from "./stream.js";

const STREAMS = [{}, { events: "edits,presence,notifications" }, { mode: "snapshot" }, { mode: "snapshot", tier: 2 }];

async function visit(server, name, query, number) {
  const viewer = await server.connect(name, query);
  await until(() => received(viewer, FRAME.HELLO).length);
  const path = `/v1/scenes/${name}`;
  await expect(200, viewer.request("PUT", `${path}${RATE}?over=0.2`, 50 + (number % 200)));
  await expect(200, viewer.request("PUT", `${path}/presence`, { name: `viewer ${number}` }));
  await expect(201, viewer.request("PUT", `${path}/effects/e${number}`, effect({ rate: 500, life: 0.2 })));
  await expect(422, viewer.request("PUT", path + RATE, "fast"));
  await expect(201, viewer.request("POST", `${path}/effects`, effect({ rate: 500, life: 0.1 }, { duration: 0.05 })));
  await expect(204, viewer.request("DELETE", `${path}/effects/e${number}`));
  await expect(200, viewer.request("GET", `${path}/stats`));
  if (number % 2) viewer.socket.close();
  else viewer.socket.terminate();
  await viewer.closed;
}

/** It needs a scene "lasting", as made by `scene()`. */
export async function churn(server, round) {
  const name = `passing-${round}`;
  const at = await createScene(server, name, scene({ rate: 1000 }, round % 2 ? { ttl: 60 } : {}));
  const { token } = await expect(201, at("POST", "/links", { role: "view" }));
  const stalled = await server.connect(name, { mode: "snapshot", token });
  stalled.socket.pause();
  const abandoned = await rawConnection(server.port);
  abandoned.socket.write("PUT /v1/scenes/half HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{");
  const { hash } = await expect(201, server.request("POST", "/v1/assets", png(round % 256)));
  const visits = [name, "lasting"].flatMap((each) => STREAMS.map((query) => [each, query]));
  await Promise.all(visits.map(([each, query], i) => visit(server, each, query, round * visits.length + i)));
  await expect(204, at("DELETE"));
  await expect(204, server.request("DELETE", `/v1/assets/${hash}`));
  abandoned.socket.destroy();
  await stalled.close();
  const left = await until(async () => {
    const now = await metrics(server);
    return now.mote_viewers === 0 && now;
  });
  assert.deepEqual([left.mote_links, left.mote_assets, left.mote_requests_waiting], [0, 0, 0]);
}
