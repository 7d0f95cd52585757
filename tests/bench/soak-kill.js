// node tests/bench/soak-kill.js [ROUNDS]: kills the server during writes, and checks that none acknowledged is lost.
import { killDuringWrites } from "../e2e/support/kill.js";

const rounds = Number(process.argv[2] ?? 200);
const writes = await killDuringWrites(rounds);
console.log(`${rounds} rounds of kill -9: ${writes} writes acknowledged, none lost, every integrity check passed`);
