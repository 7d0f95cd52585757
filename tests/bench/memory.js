// Floods from every role against a server that may have 2 GiB, and so has a budget of 1 GiB.
import { flood } from "../e2e/support/flood.js";
import { startServer } from "../e2e/support/server.js";
import { mebibytes } from "../e2e/support/stalled.js";
import { printTable, printTargets } from "./figures.js";

const MEBIBYTE = 2 ** 20;
const ROUNDS = Number(process.env.ROUNDS ?? 3);

const rounds = [];
for (let seed = 1; seed <= ROUNDS; seed++) {
  const wrapper = ["prlimit", `--data=${2048 * MEBIBYTE}`];
  const server = await startServer({ token: "owner", args: ["--quiet"], wrapper });
  const result = await flood(server, { seed, requests: 600 });
  const restarts = server.log().split("ran out of memory").length - 1;
  rounds.push({ ...result, seed, restarts, resident: mebibytes(server, "VmHWM") });
  await server.stop();
}
const most = (read) => Math.max(...rounds.map(read));
const budget = rounds[0].budget / MEBIBYTE;
printTable(
  ["Flood", "Most charged, MiB", "Most resident, MiB", "Refused for memory"],
  rounds.map((round) => [`Seed ${round.seed}`, round.charged / MEBIBYTE, round.resident, round.statuses[507] ?? 0]),
);
printTargets([
  ["Floods under a cap of 2 GiB: most charged, MiB", most((round) => round.charged / MEBIBYTE), "at most", budget],
  ["Those floods: most resident, MiB", most((round) => round.resident), "at most", budget],
  ["Those floods: scenes restarted", most((round) => round.restarts), "at most", 0],
  ["Those floods: the owner's next one-shots that did not play", most((round) => +!round.played), "at most", 0],
]);
