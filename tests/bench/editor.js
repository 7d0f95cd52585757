// node tests/bench/editor.js [SECONDS]: twenty editors dragging at once, and the memory that looking back takes.
import { setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { decompress } from "fzstd";
import { createScene, metrics } from "../e2e/support/api.js";
import { joinAsEditor, model } from "../e2e/support/editor-model.js";
import { startServer, until } from "../e2e/support/server.js";
import { spray, watch } from "../e2e/support/stream.js";
import { instantiate } from "../e2e/support/wasm.js";

const SECONDS = Number(process.argv[2] ?? 10);
const [EDITORS, VIEWERS] = [20, 5];
const PAST_BYTES = 256e6;
const now = () => performance.now() / 1000;

function report(what, measured, limit, met) {
  console.log(`| ${what} | ${measured} | ${limit} | ${met ? "met" : "MISSED"} |`);
  if (!met) process.exitCode = 1;
}

/** Moves an effect in a circle at 60 events a second, as a gizmo does, and tells the others where its camera is. */
async function drag({ history, request }, name, phase) {
  let last;
  for (let frame = 0, began = performance.now(); performance.now() < began + SECONDS * 1000; frame++) {
    const position = [Math.cos, () => 0, Math.sin].map((axis) => Number((6 * axis(phase + frame / 60)).toFixed(3)));
    last = history.edit("Move", [{ path: ["effects", name, "position"], value: position }], {
      gesture: "drag",
      over: 0.06,
    });
    if (frame % 15 === 0)
      request("PUT", "presence", { camera: { position, target: [0, 0, 0] }, selection: [`/effects/${name}`] });
    await sleep(1000 / 60);
  }
  return last;
}

async function twentyEditors(server) {
  const village = (await server.request("GET", "/v1/presets/village")).body;
  const names = Array.from({ length: EDITORS }, (_, index) => `torch-${index}`);
  for (const name of names) village.effects[name] = { preset: "flame" };
  const at = await createScene(server, "studio", village);
  const schema = new model.Schema((await server.request("GET", "/v1/schema.json")).body);
  const editors = await Promise.all(names.map(() => joinAsEditor(server, "studio", schema)));
  const watching = watch(`${server.url}/s/studio`, ["--clients", VIEWERS, "--seconds", SECONDS + 4]);
  await until(async () => (await at("GET", "/stats")).body.viewers === EDITORS + VIEWERS);
  await sleep(2000);

  const revision = async () => JSON.parse((await at("GET", "/seed")).headers.get("etag"));
  const [earlier, first] = [await metrics(server), await revision()];
  const problems = await Promise.all(editors.map((editor, index) => drag(editor, names[index], index)));
  const [later, edits] = [await metrics(server), (await revision()) - first];
  const grown = (name) => later[name] - earlier[name];
  const late = grown("mote_late_ticks_total");
  const load = `${Math.round(edits / SECONDS)} edits/s, ${(grown("process_cpu_seconds_total") / SECONDS).toFixed(2)} cores`;
  report("20 editors dragging", `${late} late ticks of ${grown("mote_ticks_total")}; ${load}`, "none", late === 0);

  const { hash_checks: checks, hash_mismatches: mismatches, resyncs } = (await watching).report;
  const { body } = await at("GET");
  const agree = editors.filter(({ store }, index) => !problems[index] && model.equal(store.document, body)).length;
  const measured = `${mismatches} of ${checks} hashes differ, ${resyncs} resyncs; ${agree} documents agree`;
  report(
    "Their viewers",
    measured,
    "all in sync",
    checks >= VIEWERS * SECONDS && mismatches + resyncs === 0 && agree === EDITORS,
  );
  await Promise.all(editors.map(({ client }) => client.close()));
}

/** The browser's engine follows a scene that is stepped a second at a time, so the machine's speed does not matter. */
async function lookingBack(server, particles) {
  const scene = `past-${particles}`;
  const at = await createScene(server, scene, spray(particles));
  await at("POST", "/pause");
  const wasm = instantiate();
  const replica = wasm.mote_replica_create();
  const client = await server.connect(scene);
  const doubles = (address, count) => [...new Float64Array(wasm.memory.buffer, address >>> 0, count)];
  const step = async () => {
    const { tick } = (await at("POST", "/step", { ticks: 60 })).body;
    await until(() => {
      for (const wrapped of client.frames.splice(0)) {
        const message = wrapped[0] === 0x28 ? decompress(wrapped) : wrapped;
        const copy = wasm.mote_allocate(message.length) >>> 0;
        new Uint8Array(wasm.memory.buffer, copy).set(message);
        wasm.mote_replica_receive(replica, copy, message.length, now());
        wasm.mote_release(copy);
      }
      wasm.mote_replica_advance(replica, now(), 1000);
      return doubles(wasm.mote_replica_read_stats(replica), 3)[2] === tick;
    });
  };
  for (let second = 0; second < 2; second++) await step();
  wasm.mote_replica_draw(replica, now(), 0);
  const before = wasm.memory.buffer.byteLength;
  const past = wasm.mote_js_keep_past(replica, PAST_BYTES);
  for (let second = 0; second < 40; second++) await step();
  const [oldest, newest] = doubles(wasm.mote_js_rewind_reach(past), 2);
  for (const tick of [newest - 1, oldest]) {
    wasm.mote_js_rewind_seek(past, tick, 1e4);
    wasm.mote_replica_draw(replica, now(), 0);
  }
  const grown = wasm.memory.buffer.byteLength - before;
  const measured = `${((newest - oldest) / 60).toFixed(1)} s in reach, in ${Math.round(grown / 1e6)} MB`;
  report(
    `Looking back, ${particles.toLocaleString("en")} alive`,
    measured,
    "256 MB",
    grown <= PAST_BYTES && newest > oldest,
  );
  await client.close();
  await at("DELETE");
}

const server = await startServer({ args: ["--quiet"] });
// Real editors and viewers are on other machines, so here they give way to the server.
setPriority(19);
console.log("| Target | Measured | Limit | Result |\n|---|---|---|---|");
await twentyEditors(server);
for (const particles of [100_000, 300_000]) await lookingBack(server, particles);
await server.stop();
