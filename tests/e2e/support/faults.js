// Steady writes to a cluster whose parts are killed and frozen, and a check of the history that they leave.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { ownerOf, scenesIn, settled, startNats, startNode } from "./cluster.js";
import { until } from "./server.js";
import { watch } from "./stream.js";

export const FAULTS = ["kill node", "freeze node", "kill NATS", "freeze NATS"];
const SCENES = [1, 6, 11, 12].map((shard) => scenesIn(shard)[0]);
const FREEZE_MILLISECONDS = 3500;
const DOCUMENT = { effects: { jet: { systems: { main: { emitters: { source: { rate: 100, spread: 30 } } } } } } };

/** Each write raises one mark, and its reply is the whole document: the state that its owner built on. */
async function write(node, scene, mark, value) {
  const began = performance.now();
  const response = await fetch(`${node.url}/v1/scenes/${scene}`, {
    method: "PATCH",
    body: JSON.stringify({ cameras: { [mark]: { title: String(value) } } }),
    signal: AbortSignal.timeout(8000),
  });
  const body = await response.json();
  if (response.status !== 200) return { status: response.status, detail: body.detail };
  const marks = Object.fromEntries(Object.entries(body.cameras).map(([name, { title }]) => [name, Number(title)]));
  const revision = Number(JSON.parse(response.headers.get("etag")));
  return { status: 200, scene, mark, value, marks, revision, began, ended: performance.now() };
}

/** Throws unless a scene's acknowledged writes are one sequence, in the order of real time, that loses nothing. */
export function checkHistory(writes) {
  const known = {};
  let last = { revision: 0 };
  let latestStart = 0;
  for (const each of writes.toSorted((a, b) => a.revision - b.revision)) {
    const place = `${each.scene}, revision ${each.revision}`;
    assert.notEqual(each.revision, last.revision, `${place} was committed twice`);
    assert.ok(each.ended >= latestStart, `${place} was acknowledged before an earlier one began`);
    assert.equal(each.marks[each.mark], each.value, `${place} lacks its own write`);
    for (const [mark, value] of Object.entries(known)) assert.ok(each.marks[mark] >= value, `${place} lost ${mark}`);
    Object.assign(known, each.marks);
    latestStart = Math.max(latestStart, each.began);
    last = each;
  }
}

function startWriters(nodes, history) {
  let running = true;
  let marks = 0;
  const surprises = [];
  const writer = async (scene, number) => {
    for (let mark = `m${marks++}`, value = 1; running; value++) {
      const result = await write(nodes[number], scene, mark, value).catch((error) => ({ error }));
      if (result.status === 200) history.push(result);
      else if (result.status && result.status !== 503) surprises.push(result);
      // A write whose fate is unknown may still arrive, so its mark is not used again.
      const unsent = result.error?.cause?.code === "ECONNREFUSED" || /nothing was changed/.test(result.detail);
      if (result.status !== 200 && !unsent) mark = `m${marks++}`;
      await sleep(result.status === 200 ? 40 : 150);
    }
  };
  const writers = SCENES.flatMap((scene) => nodes.map((_, number) => writer(scene, number)));
  return async () => {
    running = false;
    await Promise.all(writers);
    return surprises;
  };
}

/** Runs one round for each of `faults`. Gives the count of writes, and each round's seconds until all scenes took one. */
export async function runFaults(faults, report = () => {}) {
  const nats = await startNats(3);
  const nodes = [];
  const history = [];
  const rounds = [];
  let stopWriters;
  const writesResume = async (since) => {
    const firstAfter = (scene) =>
      history.find((each) => each.scene === scene && each.ended > since + 50 && each.began > since);
    await until(() => SCENES.every(firstAfter), "writes to resume", 90);
    return (Math.max(...SCENES.map((scene) => firstAfter(scene).ended)) - since) / 1000;
  };
  try {
    for (const number of [0, 1, 2]) nodes.push(await startNode(nats, number));
    await settled(nodes);
    for (const scene of SCENES) {
      await until(async () => (await nodes[0].request("PUT", `/v1/scenes/${scene}`, DOCUMENT)).status < 300);
    }
    stopWriters = startWriters(nodes, history);
    for (const [round, fault] of faults.entries()) {
      await writesResume(performance.now());
      const scene = SCENES[(round >> 2) % SCENES.length];
      const number = nodes.indexOf(await ownerOf(nodes, scene));
      const server = nats.servers[round % 3];
      const signal = fault.endsWith("node") ? (name) => nodes[number].process.kill(name) : server.signal;
      signal(fault.startsWith("kill") ? "SIGKILL" : "SIGSTOP");
      const [seconds] = await Promise.all([
        writesResume(performance.now()),
        fault.startsWith("freeze") && sleep(FREEZE_MILLISECONDS).then(() => signal("SIGCONT")),
      ]);
      if (fault === "kill node") nodes[number] = await startNode(nats, number);
      if (fault === "kill NATS") await server.stop().then(() => server.start());
      rounds.push({ fault, seconds });
      report(round + 1, fault, seconds, history.length);
    }
    await writesResume(performance.now());
    assert.deepEqual(await stopWriters(), []);

    // What a new node finds in the log, with the old ones gone, is what was really kept.
    await Promise.all(nodes.splice(0).map((node) => node.stop("SIGKILL")));
    nodes.push(await startNode(nats, 0));
    for (const scene of SCENES) {
      const accepted = (result) => result.status === 200 && result;
      history.push(await until(() => write(nodes[0], scene, "last", 1).then(accepted), "a last write", 60));
      checkHistory(history.filter((each) => each.scene === scene));
    }
    const { report: seen } = await watch(`${nodes[0].url}/s/${SCENES[0]}`, ["--seconds", 1.5]);
    assert.equal(seen.hash_mismatches, 0);
    return { writes: history.length, rounds };
  } finally {
    await stopWriters?.();
    await Promise.all(nodes.map((node) => node.stop("SIGKILL")));
    await nats.stop();
  }
}
