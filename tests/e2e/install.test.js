import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { before, test } from "node:test";
import { assertServesAndFollows, shell } from "./support/installed.js";
import { MOTE, temporaryFolder } from "./support/server.js";

const root = temporaryFolder();
const make = (goal) => shell(`make -o all ${goal} BUILD=${relative(".", dirname(MOTE))} PREFIX=/usr DESTDIR=${root}`);
const installed = (line) => shell(line, `${root}/usr`);

before(() => make("install"));

test("an install serves the village, and the example builds with pkg-config alone and follows it", async () => {
  const { cwd, env } = await assertServesAndFollows(root);
  const example = `${root}/usr/share/doc/mote/examples/terminal.c`;
  assert.ok(readFileSync(example, "utf8").split("\n").length < 100);
  const flags = "$(pkg-config --static --cflags --libs mote | sed s/-lmote/-l:libmote.a/)";
  await shell(`cc -std=c11 -Wall -Wextra -Werror -pedantic ${example} ${flags} -o static`, cwd, env);
  assert.match(await shell("./static flame 0.3", cwd), /local: [1-9]\d* particles/);
  await assert.rejects(shell("./static http://localhost", cwd), { code: 1, stderr: /^the URL must look like .*\n$/ });
});

test("both libraries export the functions of mote.h and nothing else", async () => {
  const header = readFileSync(`${root}/usr/include/mote.h`, "utf8");
  const declared = [...new Set(header.match(/\bmote_\w+(?=\()/g))].sort();
  for (const arguments_ of ["-D lib/libmote.so", "lib/libmote.a"]) {
    const symbols = await installed(`nm --defined-only --extern-only ${arguments_}`);
    assert.deepEqual([...symbols.matchAll(/^\w+ \w (\S+)$/gm)].map(([, name]) => name).sort(), declared);
  }
});

test("the server and the library load no graphics library", async () => {
  const loaded = await installed("ldd bin/mote lib/libmote.so");
  assert.match(loaded, /libsqlite3/);
  assert.doesNotMatch(loaded, /lib(E?GL|SDL|X11|wayland|png|stb|assimp)/);
});

test("every command is found once installed, has examples, and is in the manual page with its options", async () => {
  const page = await installed("groff -man -ww -Tascii -P-cbou share/man/man1/mote.1 2>&1");
  assert.doesNotMatch(page, /warning/);
  for (const [, command] of (await installed("bin/mote --help")).matchAll(/^ {2}(\w+) /gm)) {
    const [options, examples] = (await installed(`bin/mote ${command} --help`)).split("\nExamples:\n");
    assert.ok(examples?.startsWith(`  $ mote ${command}`), `cli/examples.h needs an example of mote ${command}`);
    for (const [option] of examples.matchAll(/--[\w-]+/g)) assert.ok(options.includes(`  ${option}`), option);
    const section = page.split(/^ {3}(?=mote )/m).find((text) => text.startsWith(`mote ${command}`));
    for (const [, option] of options.matchAll(/^ {2}(--[\w-]+)/gm)) assert.ok(section.includes(option), option);
  }
  assert.match(await installed("cat lib/systemd/system/mote.service"), /^ExecStart=\/usr\/bin\/mote serve /m);
});

test("the NATS configuration is where the manual and the errors say", async () => {
  assert.equal(readFileSync(`${root}/usr/share/mote/nats.conf`, "utf8"), readFileSync("packaging/nats.conf", "utf8"));
});

test("uninstalling leaves only folders", async () => {
  await make("uninstall");
  assert.deepEqual(
    readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory()),
    [],
  );
});
