import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";

const copy = mkdtempSync(join(tmpdir(), "mote-layers-"));
after(() => rmSync(copy, { recursive: true }));
for (const path of new Set(["layers.txt", ...readFileSync("layers.txt", "utf8").match(/(?<=^ {2})\w+/gm)]))
  cpSync(path, join(copy, path), { recursive: true });

function check(file, line) {
  mkdirSync(dirname(join(copy, file)), { recursive: true });
  writeFileSync(join(copy, file), `\n${line}\n`);
  const { status, stderr } = spawnSync(process.execPath, ["scripts/check-layers.js", copy], { encoding: "utf8" });
  rmSync(join(copy, file));
  return { status, stderr };
}

test("the layer check passes an include that goes the right way", () => {
  assert.deepEqual(check("engine/world/planted.c", '#include "engine/base/math.h"'), { status: 0, stderr: "" });
});

test("the layer check names an include or import that goes the wrong way, and a folder that it does not know", () => {
  for (const [file, line, complaint] of [
    ["engine/base/planted.c", '#include "engine/world/world.h"', ":2: engine/base may not use engine/world"],
    ["engine/base/planted.c", '#include "../world/world.h"', ":2: engine/base may not use engine/world"],
    ["native/render/planted.c", '#include "server/api/api.h"', ":2: native/render may not use server/api"],
    ["web/client/planted.ts", 'import { a } from "../editor/main.ts";', ":2: web/client may not use web/editor"],
    ["server/planted/a.c", "", ": its folder is not in layers.txt"],
  ]) {
    const { status, stderr } = check(file, line);
    assert.equal(status, 1);
    assert.ok(stderr.startsWith(file + complaint), stderr);
  }
});
