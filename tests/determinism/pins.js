// tests/scenes/hashes.txt: the engine version, then for each scene its hash, a digest of its file, and its path.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";

const PINS = "tests/scenes/hashes.txt";

export const linesOf = (path) => readFileSync(path, "utf8").split(/\r?\n/).filter(Boolean);

export const engineVersion = () =>
  Number(/^#define MOTE_ENGINE_VERSION (\d+)/m.exec(readFileSync("engine/world/world.h", "utf8"))[1]);

/** Spacing, the order of keys and titles do not make another scene. */
export function digestOf(scene) {
  const canonical = (key, value) => {
    if (key === "title" && typeof value === "string") return undefined;
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  const text = JSON.stringify(JSON.parse(readFileSync(scene, "utf8").trim()), canonical);
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

/** {engine, scenes}, where `scenes` maps a path to {hash, digest}. */
export function readPins() {
  const [header, ...lines] = linesOf(PINS);
  const engine = /^engine (\d+)$/.exec(header)?.[1];
  if (!engine) throw new Error(`${PINS} must begin with the engine version, as in "engine 1"`);
  const rows = lines.map((line) => line.split("  "));
  return { engine: Number(engine), scenes: new Map(rows.map(([hash, digest, scene]) => [scene, { hash, digest }])) };
}

export function writePins({ engine, scenes }) {
  const lines = [...scenes].map(([scene, { hash, digest }]) => `${hash}  ${digest}  ${scene}\n`);
  writeFileSync(PINS, `engine ${engine}\n${lines.join("")}`);
}

/** Why `now` may not take the place of `pinned`. */
export function* forbiddenChanges(pinned, now) {
  if (now.engine < pinned.engine) yield `the hashes are of engine ${pinned.engine}, and this is engine ${now.engine}`;
  if (now.engine !== pinned.engine) return;
  for (const [scene, { hash, digest }] of now.scenes) {
    const pin = pinned.scenes.get(scene);
    if (pin?.digest === digest && pin.hash !== hash) {
      yield `${scene} is unchanged and no longer gives its pinned hash. If that is meant, raise ` +
        "MOTE_ENGINE_VERSION as docs/determinism.md says";
    }
  }
}

/** What `make pin-hashes` would bring up to date. */
export function* stalePins(pinned, now) {
  if (now.engine !== pinned.engine) yield `the hashes are of engine ${pinned.engine}: run \`make pin-hashes\``;
  for (const [scene, { digest }] of now.scenes)
    if (pinned.scenes.get(scene)?.digest !== digest) yield `${scene} is new or changed: run \`make pin-hashes\``;
}
