// How the viewer page copes with a bad network and a refusing server. These tests mostly wait, so they run together.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { launchBrowser } from "./support/browser.js";
import { arena, playersOf } from "./support/players.js";
import { startRelay } from "./support/relay.js";
import { startServer, until } from "./support/server.js";
import { openViewer, putScene, spray, stats, takePicture, untilState, withoutFrames } from "./support/viewer.js";

const TOKEN = "a-token-for-the-browser-tests";

let server;
let browser;

const open = (t, url, state) => openViewer(t, browser, url, { prepare: withoutFrames, state });

/** A new scene, and a page that watches it through a relay, under a path prefix. */
async function watchThroughRelay(t, scene, effects = { a: spray() }, { rest, query = "" } = {}) {
  await putScene(server, scene, { ...rest, effects });
  const relay = await startRelay(server);
  t.after(() => relay.close());
  const page = await open(t, `${relay.url}/s/${scene}${query}#token=${TOKEN}`);
  await page.evaluate(() => {
    window.troubles = [];
    window.mote.on("status", (status) => status.retryIn && window.troubles.push(status));
  });
  return { relay, page, troubles: () => page.evaluate(() => window.troubles) };
}

describe("the connection", { concurrency: true }, () => {
  before(async () => {
    [server, browser] = await Promise.all([startServer({ token: TOKEN }), launchBrowser()]);
  });
  after(async () => {
    await browser.close();
    await server.stop();
  });

  test("a socket that goes silent is replaced", async (t) => {
    const { relay, page, troubles } = await watchThroughRelay(t, "silent");
    relay.sockets[0].muted = true;
    await until(async () => (await stats(page)).connections === 2, "a second socket", 60);
    assert.match((await troubles())[0].detail, /stopped answering/);
    await untilState(page, "live");
  });

  test("after a reconnect, what was deleted is gone, what was made shows once, and edits arrive", async (t) => {
    const { relay, page } = await watchThroughRelay(t, "stale", { x: spray() });
    assert.deepEqual((await takePicture(page)).names, ["x"]);
    relay.cut();
    await untilState(page, "offline");
    assert.equal(await page.innerText("#state"), "Offline");
    await assert.rejects(
      page.evaluate(() => window.mote.request("GET")),
      /not connected|closed/,
    );
    await server.request("PATCH", "/v1/scenes/stale/effects", { x: null, y: spray() });

    relay.behaviour = "pass";
    await untilState(page, "live");
    assert.deepEqual((await takePicture(page)).names, ["y"]);
    await server.request("PUT", "/v1/scenes/stale/effects/z", spray());
    await until(async () => (await takePicture(page)).names.join() === "y,z");
    assert.equal((await stats(page)).hashMismatches, 0);
  });

  for (const mode of ["seed", "snapshot"])
    test(`a ${mode} viewer draws its player before the server knows, joins again, and stays out once removed`, async (t) => {
      const { relay, page } = await watchThroughRelay(t, mode, {}, { rest: arena(), query: `?mode=${mode}` });
      const status = () => page.evaluate(() => window.player.status);
      const name = await page.evaluate(async () => {
        window.player = await window.mote.join({ position: [1, 0, 0], title: "Ada" });
        return window.player.name;
      });
      await until(async () => (await takePicture(page)).effects[name]?.length);

      // With its requests held up on the way, whatever shows is the viewer's own doing.
      const [forward] = relay.sockets[0].listeners("message");
      const held = [];
      relay.sockets[0].off("message", forward).on("message", (...message) => held.push(message));
      await page.evaluate(() => {
        window.player.move({ position: [99, 2, 0], jump: true });
        window.shots = Promise.allSettled([
          window.player.play("explosion"),
          window.player.play("explosion", { scale: -1 }),
        ]);
      });
      const isEarly = ({ effects }) => effects[name].at(-1)?.x > 7.9 && effects[`${name}-1`];
      const early = await until(async () => isEarly(await takePicture(page)) && takePicture(page));
      assert.deepEqual((await playersOf(server, mode))[0].position, [1, 0, 0]);
      relay.sockets[0].removeAllListeners("message").on("message", forward);
      for (const message of held) forward(...message);
      const shots = await page.evaluate(async () =>
        (await window.shots).map((shot) => shot.value ?? shot.reason.status),
      );
      assert.deepEqual(shots, [`${name}-1`, 422]);
      const { tick } = await takePicture(page);
      const late = await until(async () => (await takePicture(page)).tick > tick + 20 && takePicture(page));
      for (const effect of [name, `${name}-1`])
        assert.ok(
          late.names.filter((each) => each === effect).length <= early.names.filter((each) => each === effect).length,
        );

      relay.cut();
      await until(async () => (await status()).state === "rejoining");
      await page.evaluate(() => window.player.move({ position: [-3, 0, 0], params: { glow: 7 } }));
      relay.behaviour = "pass";
      await until(async () => (await status()).state === "playing");
      const again = await status();
      await until(async () => (await playersOf(server, mode)).length === 1);
      assert.deepEqual(await playersOf(server, mode), [{ name: again.name, title: "Ada", position: [-3, 0, 0] }]);

      await server.request("DELETE", `/v1/scenes/${mode}/players/${again.name}`);
      await until(async () => (await stats(page)).connections === 3 && (await status()).state === "removed");
      await untilState(page, "live");
      assert.deepEqual(await playersOf(server, mode), []);
      assert.equal((await stats(page)).hashMismatches, 0);
    });

  test("delays grow while the server keeps accepting and closing", async (t) => {
    const { relay, troubles } = await watchThroughRelay(t, "closing");
    relay.behaviour = "close";
    relay.sockets[0].close();
    await until(async () => (await troubles()).length >= 4);
    const delays = (await troubles()).slice(0, 4).map(({ retryIn }) => retryIn);
    for (const [index, delay] of delays.entries()) {
      assert.ok(delay >= 0.25 * 2 ** index && delay <= 0.5 * 2 ** index, `the delays were ${delays}`);
    }
    assert.equal((await troubles())[1].detail, "The server said: busy");
  });

  test("a malformed message closes that socket alone, and the page recovers", async (t) => {
    const { relay, page, troubles } = await watchThroughRelay(t, "malformed");
    const bystander = await server.connect("malformed");
    const zstd = (...bytes) => Buffer.from([0x28, 0xb5, 0x2f, 0xfd, ...bytes]);
    const twoZeros = zstd(0x20, 2, 0x13, 0, 0, 0);
    const messages = [
      [Buffer.from([1, 200, 1]), /malformed/],
      [Buffer.alloc(65537), /longer than 65536/],
      [zstd(0xa0, 0, 0, 0, 0x40, 0x0b, 0, 0, 0), /size of 1 to 65536/],
      [Buffer.concat([twoZeros, twoZeros]), /exactly one/],
      ["{", /not JSON/],
    ];
    for (const [message, complaint] of messages) {
      const index = (await troubles()).length;
      relay.sockets.at(-1).send(message);
      await until(async () => (await troubles()).length > index);
      assert.match((await troubles())[index].detail, complaint);
      await untilState(page, "live");
    }
    assert.equal((await bystander.request("GET", "/v1/scenes/malformed")).status, 200);
    await bystander.close();
  });

  test("a missing token, a missing scene and another scene's link are told apart", async (t) => {
    const page = await open(t, `${server.url}/s/later`, "unauthorized");
    assert.match(await page.innerText("#notice"), /needs a token/);
    await page.fill("#token input", ` ${TOKEN} `);
    await page.press("#token input", "Enter");
    await untilState(page, "missing");
    await putScene(server, "later", { effects: { a: spray() } });
    await untilState(page, "live");
    assert.ok(!page.url().includes(TOKEN));

    const link = (await server.request("POST", "/v1/scenes/later/links", { role: "view" })).body;
    await putScene(server, "other", {});
    await page.goto(`${server.url}/s/other?token=${link.token}`);
    await untilState(page, "forbidden");
    await page.goto(link.url);
    await untilState(page, "live");
    await server.request("DELETE", `/v1/scenes/later/links/${link.id}`);
    await untilState(page, "unauthorized");
    assert.match(await page.innerText("#notice"), /revoked/);
  });
});
