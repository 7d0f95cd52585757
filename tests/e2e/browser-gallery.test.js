// The front page, and the way from it to a running scene.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { launchBrowser } from "./support/browser.js";
import { startServer, until } from "./support/server.js";
import { openViewer, putScene, spray, untilState } from "./support/viewer.js";

const TOKEN = "a-token-for-the-gallery-tests";
const TITLE = `<img src=x onerror="document.title='run'"> & <b>bold</b> 火`;

let server;
let browser;
before(async () => {
  [server, browser] = await Promise.all([startServer({ token: TOKEN }), launchBrowser()]);
  await server.request("DELETE", "/v1/scenes/village");
  await putScene(server, "odd", { title: TITLE, effects: { a: spray({}, { prewarm: 1 }) } });
});
after(async () => {
  await browser.close();
  await server.stop();
});

test("the gallery asks for the token, then lists scenes with their titles as text and a real picture", async (t) => {
  const page = await openViewer(t, browser, `${server.url}/`, { state: null });
  for (const [token, note] of [
    ["wrong", /private/],
    [TOKEN, /not this server's token/],
  ]) {
    await until(async () => note.test(await page.innerText("#scenes-note")));
    await page.fill("#token input", token);
    await page.press("#token input", "Enter");
  }
  assert.equal(await page.textContent("#scenes a"), TITLE);
  assert.equal(await page.locator("#scenes a *").count(), 0);

  await page.waitForSelector("#scenes img[src^='data:']");
  const lit = await page.$eval("#scenes img", async (image) => {
    image.loading = "eager";
    await image.decode();
    const context = new OffscreenCanvas(160, 90).getContext("2d");
    context.drawImage(image, 0, 0, 160, 90);
    return context.getImageData(0, 0, 160, 90).data.filter((value, index) => index % 4 === 0 && value > 140).length;
  });
  assert.ok(lit > 50 && lit < 160 * 45, `${lit} pixels are lit`);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it fits a phone");

  await page.click("#scenes a");
  await untilState(page, "live");
  await until(async () => (await page.textContent("h1")) === TITLE);
  assert.equal(await page.title(), `${TITLE} · Mote`);
});

test("a scene of a million particles shows its preset's picture, and is not joined", async (t) => {
  const effects = { a: spray({ rate: 1e6, life: 1 }, { playing: false }) };
  await putScene(server, "galaxy-x1", { effects });
  t.after(() => server.request("DELETE", "/v1/scenes/galaxy-x1"));
  const page = await openViewer(t, browser, `${server.url}/#token=${TOKEN}`, { state: null });
  const picture = await page.waitForSelector("#scenes [data-name=galaxy-x1] img[src]", { state: "attached" });
  assert.equal(await picture.getAttribute("src"), "static/preset-galaxy.jpg");
});

test("every preset has a card, which starts a live scene that its curl examples control", async (t) => {
  const page = await openViewer(t, browser, `${server.url}/#token=${TOKEN}`, { state: null });
  const { presets } = (await server.request("GET", "/v1/presets")).body;
  await page.waitForSelector("#presets .card");
  const cards = await page.$$eval("#featured .card, #presets .card", (all) => all.map((card) => card.dataset.name));
  assert.equal(await page.getAttribute(".card", "data-name"), "galaxy");
  assert.deepEqual(cards.sort(), presets.map(({ name }) => name).sort());
  for (const source of await page.$$eval("#featured img, #presets img[src]", (all) => all.map((image) => image.src))) {
    assert.equal((await fetch(source)).headers.get("content-type"), "image/jpeg", source);
  }

  await page.click("#presets [data-name=flame] button");
  await page.waitForURL(/\/s\/flame-\w+$/);
  await untilState(page, "live");
  await page.evaluate(() => window.moteViewport.stop());
  await page.click("#curl");
  await page.waitForSelector("#examples code");
  for (const command of await page.locator("#examples code").allTextContents()) {
    assert.ok(!command.includes(TOKEN));
    const env = { PATH: process.env.PATH, MOTE_TOKEN: TOKEN };
    await promisify(execFile)("sh", ["-c", `${command} --fail --silent --show-error`], { env });
  }
  const scene = `/v1/scenes/${page.url().split("/").at(-1)}`;
  assert.equal((await server.request("GET", `${scene}/effects/flame/tint`)).body, "#ff4fa3");
  assert.equal((await server.request("GET", `${scene}/stats`)).body.one_shots, 1);
});
