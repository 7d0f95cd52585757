// What snapshot viewers cost a large scene, and what a thin link gets.
import { loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { createScene, metrics } from "../e2e/support/api.js";
import { startRelay } from "../e2e/support/relay.js";
import { startServer, until } from "../e2e/support/server.js";
import { followTiers } from "../e2e/support/tier-viewer.js";
import { printTable, printTargets } from "./figures.js";
import { fountain, turbulence } from "./scenes.js";

const WATCHED_SECONDS = 10;
const THIN_LINK = { bitsPerSecond: 1e6, roundTrip: 0.15 };

async function steadyScene(scene, live) {
  const server = await startServer({ args: ["--quiet"] });
  const at = await createScene(server, "s", scene);
  await until(async () => (await at("GET", "/stats")).body.particles > 0.98 * live, "a steady flow", 60);
  return server;
}

async function measureTicks(server, seconds) {
  const [before, began] = [await metrics(server), performance.now()];
  await sleep(seconds * 1000);
  const [after, passed] = [await metrics(server), (performance.now() - began) / 1000];
  const gain = (name) => after[name] - before[name];
  const ticks = gain("mote_ticks_total");
  return [
    ticks / passed,
    (1000 * gain("mote_tick_seconds_total")) / ticks,
    gain("mote_encoding_seconds_total") / passed,
  ];
}

async function turbulentMillion() {
  const server = await steadyScene(turbulence(1e6), 1e6);
  const alone = await measureTicks(server, 3);
  const watched = measureTicks(server, WATCHED_SECONDS);
  const plain = await server.connect("s", { mode: "snapshot" });
  // It reads everything and keeps nothing.
  plain.socket.removeAllListeners("message");
  const viewers = [];
  while (viewers.length < 4) {
    viewers.push(await followTiers(server.url, "s"));
    await sleep(1500);
  }
  const ticks = await watched;
  const firstPicture = Math.max(...viewers.map(({ keys }) => keys[0]?.at ?? Number.POSITIVE_INFINITY));
  for (const viewer of [plain, ...viewers]) viewer.close();
  await server.stop();
  printTable(
    ["A turbulent million", "Ticks a second", "ms a tick", "Encoders, cores"],
    [
      ["Alone", ...alone],
      [`With a plain viewer, and four with auto at tiers ${viewers.map(({ tier }) => tier).join(", ")}`, ...ticks],
    ],
  );
  return [
    ["A turbulent million with snapshot viewers: ticks a second", ticks[0], "at least", 59.5],
    ["Its slowest first picture with tier=auto, s", firstPicture, "at most", 3],
  ];
}

async function thinLink(name, scene) {
  const server = await steadyScene(scene, 1e5);
  const relay = await startRelay(server, THIN_LINK);
  const viewer = await followTiers(relay.url, "s");
  await sleep(WATCHED_SECONDS * 1000);
  viewer.close();
  relay.close();
  await server.stop();
  // The relay answers the upgrade at once, where a real link takes a round trip for TCP and half of one for HTTP.
  const firstPicture = viewer.keys[0]?.at + 1.5 * THIN_LINK.roundTrip;
  const settled = viewer.snapshots.filter(({ at }) => at > WATCHED_SECONDS / 2);
  const latest = settled.length ? Math.max(...settled.map(({ late }) => late)) : Number.NaN;
  return [
    [`${name} of 100,000 over 1 Mbit/s: first picture, s`, firstPicture, "at most", 3],
    [`${name} of 100,000 over 1 Mbit/s: latest snapshot after 5 s, s`, latest, "at most", 0.5],
  ];
}

printTargets([
  ...(await turbulentMillion()),
  ...(await thinLink("Fountain", fountain(1e5))),
  ...(await thinLink("Turbulence", turbulence(1e5))),
]);
console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
