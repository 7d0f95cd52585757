// `make check-release`: each way of getting Mote gives one that works outside the checkout.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { assertServesAndFollows, shell } from "../e2e/support/installed.js";
import { temporaryFolder } from "../e2e/support/server.js";

const lastLine = (text) => resolve(text.trim().split("\n").at(-1));

async function assertWorks(root) {
  const { cwd } = await assertServesAndFollows(root);
  await shell(`${root}/usr/bin/mote render flame --ticks 30 --size 64x64 --out flame.png && test -s flame.png`, cwd);
}

async function buildAndUse(fetch) {
  const folder = temporaryFolder();
  await shell(
    `${fetch} && cd mote* && make install PREFIX=/usr DESTDIR=${folder}/root && cd .. && rm -rf mote*`,
    folder,
  );
  await assertWorks(`${folder}/root`);
}

test("the Debian package", async () => {
  const file = lastLine(await shell("make deb"));
  const root = temporaryFolder();
  await shell(`dpkg-deb -x ${file} ${root}`);
  assert.doesNotMatch(await shell(`dpkg-deb -f ${file} Depends`), /\blib(e?gl|sdl|x11)/);
  assert.match(await shell(`dpkg-deb -f ${file} Recommends`), /libegl1/);
  await assertWorks(root);
});

test("the archive", async () => buildAndUse(`tar xf ${lastLine(await shell("make dist"))}`));

test("a clone", () => buildAndUse(`git clone -q file://${resolve(".")} mote`));
