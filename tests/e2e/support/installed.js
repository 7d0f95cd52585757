// Uses an installed Mote as its user would, from outside the checkout.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { temporaryFolder, until } from "./server.js";

/** Runs a line of shell, with none of the settings of the make that runs the tests, and gives its output. */
export async function shell(line, cwd = ".", env = {}) {
  const clean = { ...process.env, MAKEFLAGS: undefined, MAKELEVEL: undefined, MOTE_TOKEN: undefined, ...env };
  return (await promisify(execFile)("sh", ["-ec", line], { cwd, env: clean, maxBuffer: 1 << 26 })).stdout;
}

/** `root` stands for / to a Mote with the prefix /usr. It must serve the village, and the example must follow that. */
export async function assertServesAndFollows(root) {
  const cwd = temporaryFolder();
  const pc = readdirSync(root, { recursive: true }).find((file) => file.endsWith("pkgconfig/mote.pc"));
  const env = {
    PKG_CONFIG_LIBDIR: join(root, dirname(pc)),
    PKG_CONFIG_SYSROOT_DIR: root,
    LD_LIBRARY_PATH: join(root, dirname(pc), ".."),
  };
  await shell(
    `cc ${root}/usr/share/doc/mote/examples/terminal.c $(pkg-config --cflags --libs mote) -o terminal`,
    cwd,
    env,
  );
  const server = spawn(`${root}/usr/bin/mote`, ["serve", "--listen", "127.0.0.1:0", "--data", "data", "--quiet"], {
    cwd,
    env: {},
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    const [line] = await Promise.race([once(createInterface(server.stdout), "line"), once(server, "close")]);
    const link = `${/^listening on (\S+)$/.exec(line)[1]}/s/village`;
    assert.match(await (await fetch(link)).text(), /<html/);
    // A busy machine may not get as far as a hash in so short a time.
    const summary = await until(
      async () =>
        /seed: [1-9]\d+ particles, [1-9]\d* hashes checked, \d+ wrong/.exec(
          await shell(`./terminal ${link} 1.5`, cwd, env),
        ),
      "the example to check a hash",
      120,
    );
    assert.match(summary[0], / 0 wrong/);
  } finally {
    server.kill();
  }
  return { cwd, env };
}
