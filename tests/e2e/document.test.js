// The scene document against independent implementations: ajv for the schema, and json-merge-patch for RFC 7396.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import mergePatch from "json-merge-patch";
import { mote, moteJson } from "./support/command.js";
import { randomScenes } from "./support/random-scenes.js";
import { startServer } from "./support/server.js";

const schema = moteJson(["schema"]);
const matches = new Ajv({ strictTypes: true, strictTuples: true }).compile(schema);
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

test("every preset matches the schema, as written and as stored", () => {
  const files = readdirSync("presets", { recursive: true }).filter((file) => file.endsWith(".json"));
  const listed = files.filter((file) => !file.startsWith("stages/"));
  assert.equal(mote(["presets"]).stdout.trim().split("\n").length, listed.length);
  for (const file of files) {
    const written = JSON.parse(readFileSync(`presets/${file}`, "utf8"));
    for (const json of [written, moteJson(["check", `presets/${file}`, "--print"])]) {
      assert.ok(matches(json), `${file}: ${JSON.stringify(matches.errors)}`);
    }
  }
});

test("the schema refuses what Mote refuses", () => {
  const system = (fields) => ({ systems: { s: { emitters: {}, ...fields } } });
  const emitter = (e) => system({ emitters: { e } });
  const faults = [
    { effects: { a: {} } },
    { effects: { "a b": { systems: {} } } },
    { systems: { s: {} } },
    { seed: 1.5 },
    emitter({ spread: 181 }),
    emitter({ sped: 1 }),
    emitter({ direction: [0, 0, 0] }),
    emitter({ life: { mean: 1, var: -1 } }),
    emitter({ color: "red" }),
    emitter({ shape: { type: "plane" } }),
    emitter({ shape: { type: "box", radius: 1 } }),
    emitter({ shape: { radius: 1 } }),
    system({ operators: { g: { rate: 1 } } }),
    system({ look: { size: [[0, 1, 2]] } }),
  ];
  for (const fault of faults) {
    const input = JSON.stringify(fault);
    assert.equal(matches(fault), false, input);
    assert.equal(mote(["check", "-"], { input }).status, 1, input);
  }
});

/** Leaves out some of a patch, but none of what makes a new thing or changes a type. */
function thin(patch, target, random) {
  if (!isObject(patch) || !isObject(target) || typeof patch.type === "string") return patch;
  const kept = Object.entries(patch).filter(() => random() < 0.8);
  return Object.fromEntries(kept.map(([key, value]) => [key, thin(value, target[key], random)]));
}

/** Where a patch has an object for a plain number, that number is short for a mean. */
function spellOutMeans(target, patch) {
  if (!isObject(patch)) return target;
  if (typeof target === "number") return { mean: target };
  if (!isObject(target)) return target;
  return Object.fromEntries(Object.entries(target).map(([key, value]) => [key, spellOutMeans(value, patch[key])]));
}

test("PATCH at any depth agrees with json-merge-patch on random scenes", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const { random, pick, next } = randomScenes(schema, 7396);
  const base = "/v1/scenes/random";
  let scene = next();
  assert.equal((await server.request("PUT", base, { ...scene, ttl: 60 })).status, 201);
  for (let round = 0; round < 200; round++) {
    const whole = thin(mergePatch.generate(scene, next()) ?? {}, scene, random);
    let [path, patch, target, wrap] = [base, whole, scene, (inner) => inner];
    while (random() < 0.6) {
      const key = pick(Object.keys(patch).filter((each) => isObject(patch[each]) && isObject(target[each])));
      if (!key) break;
      const outer = wrap;
      [path, patch, target, wrap] = [`${path}/${key}`, patch[key], target[key], (inner) => outer({ [key]: inner })];
    }
    const reply = await server.request("PATCH", path, patch);
    assert.equal(reply.status, 200, `round ${round}: ${reply.text}`);
    scene = mergePatch.apply(spellOutMeans(scene, wrap(patch)), structuredClone(wrap(patch)));
    const stored = (await server.request("GET", base)).body;
    assert.deepEqual(stored, { ...scene, ttl: 60 }, `round ${round}`);
    assert.ok(matches(stored), JSON.stringify(matches.errors));
  }
});
