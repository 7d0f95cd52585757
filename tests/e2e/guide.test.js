// Runs the examples of docs/guide.md in order. The comments that end an example are what it must print.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { metrics, png } from "./support/api.js";
import { startServer, temporaryFolder } from "./support/server.js";

const RUNNERS = { sh: ["sh", "-ec"], js: [process.execPath, "--input-type=module", "-e"], python: ["python3", "-c"] };

test("every example in the guide runs, and prints what it says", async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "spark.png"), png(255));
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"));
  const env = { PATH: process.env.PATH, MOTE_URL: server.url };

  const examples = [...readFileSync("docs/guide.md", "utf8").matchAll(/^```(sh|js|python)\n(.*?)^```$/gms)];
  assert.deepEqual([...new Set(examples.map(([, language]) => language))], Object.keys(RUNNERS));
  for (const [, language, code] of examples) {
    const [program, ...flags] = RUNNERS[language];
    const { stdout } = await promisify(execFile)(program, [...flags, code], { cwd, env, timeout: 30000 });
    const [promised] = /(?<=\n)((#|\/\/) .*\n)*$/.exec(code);
    for (const [, line] of promised.matchAll(/^\S+ (.*)$/gm)) assert.ok(stdout.includes(line), `${line} in ${stdout}`);
  }

  const refusals = Object.entries(await metrics(server)).filter(([name]) => /status="[45]/.test(name));
  assert.deepEqual(
    refusals,
    [403, 412, 422].map((status) => [`mote_requests_total{status="${status}"}`, 1]),
    "only the refusals that the guide shows",
  );
});
