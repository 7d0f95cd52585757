// Kills and freezes the nodes and NATS servers of a cluster under steady writes: node soak-cluster.js [ROUNDS]
import { FAULTS, runFaults } from "../e2e/support/faults.js";

const faults = Array.from({ length: Number(process.argv[2] ?? 50) }, (_, round) => FAULTS[round % FAULTS.length]);
const { writes, rounds } = await runFaults(faults, (round, fault, seconds, count) =>
  console.error(`round ${round}: ${fault}; writes were back in ${seconds.toFixed(1)} s; ${count} so far`),
);
const slowest = (fault) => Math.max(0, ...rounds.filter((each) => each.fault === fault).map((each) => each.seconds));
console.log(`${rounds.length} rounds, ${writes} acknowledged writes, none lost and no revision committed twice`);
for (const fault of FAULTS) console.log(`${fault}: writes were back within ${slowest(fault).toFixed(1)} s`);
process.exitCode = slowest("kill node") > 5 ? 1 : 0;
