import assert from "node:assert/strict";
import { test } from "node:test";
import { checkHistory, FAULTS, runFaults } from "./support/faults.js";

test("the history check catches a lost write, two owners and a write out of its time", () => {
  const write = (revision, mark, marks, began) => ({ revision, mark, value: 1, marks, began, ended: began + 1 });
  const first = write(1, "a", { a: 1 }, 10);
  checkHistory([first, write(2, "b", { a: 1, b: 1 }, 20)]);
  assert.throws(() => checkHistory([first, write(2, "b", { b: 1 }, 20)]), /lost a/);
  assert.throws(() => checkHistory([first, write(1, "b", { b: 1 }, 20)]), /twice/);
  assert.throws(() => checkHistory([first, write(2, "b", { a: 1, b: 1 }, 0)]), /before an earlier/);
});

test("three nodes on three replicas lose no write when a node or a NATS server is killed or frozen", async () => {
  const { writes, rounds } = await runFaults(FAULTS);
  assert.ok(rounds.length === FAULTS.length && writes > 4 * FAULTS.length);
});
