// Scenes that are hard to join, and what a join takes.
import assert from "node:assert/strict";
import { until } from "./server.js";
import { FRAME, framesOf, watch } from "./stream.js";

function sceneOf(nozzle, system = {}) {
  const emitters = { nozzle: { spread: 60, speed: { mean: 5, var: 3 }, ...nozzle } };
  const operators = { gravity: { type: "force" } };
  return { seed: 3, effects: { spray: { systems: { drops: { emitters, operators, ...system } } } } };
}

/** Each makes a scene that has settled at that many particles after 30 s. */
export const HARD_JOINS = {
  "a life of 20 s": (particles) => sceneOf({ rate: particles / 20, life: 20 }),
  "a full capacity": (particles) => sceneOf({ rate: particles, life: { mean: 2, var: 1 } }, { capacity: particles }),
  "a life of 20 s and a full capacity": (particles) =>
    sceneOf({ rate: particles / 10, life: { mean: 20, var: 5 } }, { capacity: particles }),
};

/**
 * The bytes that a viewer gets up to its first hash; and the particles of a second viewer, which must match the
 * server's hashes with no fresh start.
 */
export async function measureJoin(server, name, { compressed = true, seconds = 0.3 } = {}) {
  const client = await server.connect(name);
  const isLast = ({ type, payload }) => type === FRAME.HASH || (type === FRAME.PIECE && payload[0] & 1);
  const hasHash = (message) => framesOf(message).some(isLast);
  const count = await until(() => client.frames.findIndex(hasHash) + 1, "a baseline", 120);
  const messages = client.frames.slice(0, count);
  const parts = compressed ? messages : messages.flatMap(framesOf).map(({ payload }) => payload);
  const follow = async () => {
    const { report, stderr } = await watch(`${server.url}/s/${name}`, ["--seconds", seconds]);
    assert.ok(report, stderr);
    seconds *= 2;
    return report.hash_checks > 0 && report;
  };
  const report = await until(follow, "a viewer to finish its replay", 120);
  await client.close();
  assert.deepEqual([report.mode, report.hash_mismatches, report.resyncs], ["seed", 0, 0]);
  return { bytes: parts.reduce((sum, part) => sum + part.length, 0), particles: report.particles };
}
