// The size and cost of snapshots, beside @colyseus/schema.
import { printTable, printTargets } from "./figures.js";
import { inNode, native, race } from "./race.js";
import { bouncing, curlNoise, fireworks, fountain, turbulence } from "./scenes.js";

const LIVE = 100_000;
const mote = (scene, live = LIVE) => native("snapshot", scene(live), live);

const best = await race({
  Fountain: mote(fountain),
  Bouncing: mote(bouncing),
  Turbulence: mote(turbulence),
  "Turbulence, half the wavelength": mote((live) => turbulence(live, 1)),
  "Curl noise": mote(curlNoise),
  "Staged fireworks": mote(fireworks),
  "Fountain of 10,000": mote(fountain, 10_000),
  "Fountain of a million": mote(fountain, 1_000_000),
  "@colyseus/schema": inNode(["tests/bench/peers/colyseus.js"], LIVE),
});

printTable(
  ["Snapshots, for each particle", "Bytes", "Encode, ns", "Decode, ns", "Key frame, bytes"],
  Object.entries(best).map(([name, { bytes, ns, decodeNs, keyBytes }]) => [name, bytes, ns, decodeNs, keyBytes]),
);
printTargets([
  ["Snapshot bytes a particle: fountain", best.Fountain.bytes, "at most", 0.25],
  ["Snapshot bytes a particle: bouncing", best.Bouncing.bytes, "at most", 0.55],
  ["Snapshot bytes a particle: turbulence", best.Turbulence.bytes, "at most", 1.4],
  ["Snapshot bytes a particle: curl noise", best["Curl noise"].bytes, "at most", 1.4],
  [
    "Encoding the fountain: Colyseus's time over Mote's",
    best["@colyseus/schema"].ns / best.Fountain.ns,
    "at least",
    30,
  ],
]);
