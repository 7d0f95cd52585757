// What `make pin-hashes` and `make determinism` do with traces, in a small tree of their own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { temporaryFolder } from "./support/server.js";

const COMPARE = resolve("tests/determinism/compare.js");
const PINS = "tests/scenes/hashes.txt";
const [A, B] = ["tests/scenes/a.json", "tests/scenes/b.json"];

/** Two scenes, pinned at engine 4 with the hashes "a1" and "b1". */
function pinnedTree() {
  const cwd = temporaryFolder();
  const tree = {
    write(path, text) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    },
    setEngine: (version) => tree.write("engine/world/world.h", `#define MOTE_ENGINE_VERSION ${version}\n`),
    pins: () => readFileSync(join(cwd, PINS), "utf8"),
    run(action, ...hashes) {
      tree.write("native.trace", hashes.map((hash) => `${hash} 0 0 1 4\n`).join(""));
      return spawnSync(process.execPath, [COMPARE, action, "scenes.txt", "native.trace"], { cwd, encoding: "utf8" });
    },
  };
  tree.setEngine(4);
  tree.write("scenes.txt", `${A}\n${B}\n`);
  tree.write(A, '{"seed": 1, "loop": 2}');
  tree.write(B, '{"seed": 2}');
  tree.write(PINS, "engine 4\n");
  assert.equal(tree.run("pin", "a1", "b1").status, 0);
  return tree;
}

function assertFails({ status, stderr }, cause) {
  assert.equal(status, 1);
  assert.match(stderr, cause);
}

test("the hash of an unchanged scene cannot change at the same engine version, however its file is spelled", () => {
  const tree = pinnedTree();
  const before = tree.pins();
  tree.write(A, '\uFEFF{\r\n "title": "New", "loop": 2.0,\r\n "seed": 1\r\n}');
  assert.equal(tree.run("check", "a1", "b1").status, 0);
  tree.write(B, '{"seed": 3}');
  for (const action of ["pin", "check"])
    assertFails(tree.run(action, "a2", "b2"), /a.json is unchanged .* raise MOTE_ENGINE_VERSION/);
  assert.equal(tree.pins(), before);
});

test("a changed scene is pinned again at the same version", () => {
  const tree = pinnedTree();
  tree.write(B, '{"seed": 3}');
  assertFails(tree.run("check", "a1", "b1"), /b.json is new or changed/);
  assert.equal(tree.run("pin", "a1", "b2").status, 0);
  assert.match(tree.pins(), /^engine 4\na1 .*a.json\nb2 .*b.json\n$/);
  assert.equal(tree.run("check", "a1", "b2").status, 0);
});

test("a higher engine version may change any hash once, and a lower one none", () => {
  const tree = pinnedTree();
  tree.setEngine(3);
  assertFails(tree.run("pin", "a2", "b2"), /of engine 4, and this is engine 3/);
  tree.setEngine(5);
  assertFails(tree.run("check", "a1", "b1"), /of engine 4: run `make pin-hashes`/);
  assert.equal(tree.run("pin", "a2", "b2").status, 0);
  assert.match(tree.pins(), /^engine 5\na2 .*\nb2 .*\n$/);
  assertFails(tree.run("pin", "a3", "b2"), /raise MOTE_ENGINE_VERSION/);
});
