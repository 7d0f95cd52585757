// The fountain beside its floor and its peers, natively and in Chromium.
import "../e2e/support/es2023.js";
import { inChromium, joinLate, withChromium } from "./engine/chromium.js";
import { printTable, printTargets } from "./figures.js";
import { BUILD, compiled, memoryPass, native, program, race } from "./race.js";
import { fountain, turbulence } from "./scenes.js";

const [LIVE, MILLION] = [100_000, 1_000_000];

const [best, joins] = await withChromium(async (chromium) => [
  await race({
    "Memory pass": memoryPass(LIVE),
    "Mote, viewed": native("view", fountain(LIVE), LIVE),
    "Mote, unread": native("step", fountain(LIVE), LIVE),
    "Mote, read every tick": native("read", fountain(LIVE), LIVE),
    "Mote, with colour and size": native("shade", fountain(LIVE), LIVE),
    "Mote, with sprites": native("draw", fountain(LIVE), LIVE),
    "Mote, turbulence": native("step", turbulence(LIVE), LIVE),
    "Mote, scalar": native("step", fountain(LIVE), LIVE, { build: "build/scalar" }),
    OGRE: program([`${BUILD}/tests/bench/engine/ogre`], LIVE),
    "Mote, in Chromium, viewed": inChromium(chromium, "moteViewed", [...compiled(fountain(LIVE))], LIVE),
    "Mote, in Chromium, unread": inChromium(chromium, "mote", [...compiled(fountain(LIVE))], LIVE),
    "Mote, in Chromium, with sprites": inChromium(chromium, "moteWithSprites", [...compiled(fountain(LIVE))], LIVE),
    "three.quarks, in Chromium": inChromium(chromium, "quarks", undefined, LIVE),
    "Memory pass, a million": memoryPass(MILLION),
    "Mote, a million, viewed": native("view", fountain(MILLION), MILLION),
    "Mote, a million, unread": native("step", fountain(MILLION), MILLION),
    "Mote, a million, read every tick": native("read", fountain(MILLION), MILLION),
  }),
  await joinLate(chromium, fountain(LIVE)),
]);

printTable(
  ["The fountain", "Alive", "ns a particle a tick", "Time over Mote's, viewed"],
  Object.entries(best).map(([name, { live, ns }]) => [name, live, ns, ns / best["Mote, viewed"].ns]),
);
const spread = (times) => [0, times.length >> 1, -1].map((i) => times.toSorted((a, b) => a - b).at(i));
const [cold, warm] = [spread(joins.map(([first]) => first)), spread(joins.map(([, second]) => second))];
printTable(
  ["A late joiner in Chromium, ms", "Best", "Median", "Worst"],
  [
    ["A new page", ...cold],
    ["The same page, joining again", ...warm],
  ],
);

const over = (name, other) => best[name].ns / best[other].ns;
printTargets([
  ["Fountain, viewed: time over the memory pass's", over("Mote, viewed", "Memory pass"), "at most", 3],
  [
    "Fountain: OGRE's time over Mote's with colour and size",
    over("OGRE", "Mote, with colour and size"),
    "at least",
    90,
  ],
  [
    "Chromium: three.quarks' time over Mote's, viewed",
    over("three.quarks, in Chromium", "Mote, in Chromium, viewed"),
    "at least",
    500,
  ],
  ["Bytes of state a particle", best["Mote, unread"].bytes, "at most", 48],
]);
