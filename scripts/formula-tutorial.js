// node scripts/formula-tutorial.js [NAME...]: draws the pictures of docs/formula-tutorial.md from its examples.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../tests/e2e/support/browser.js";
import { mote } from "../tests/e2e/support/command.js";
import { tutorialPictures } from "../tests/e2e/support/formula-tutorial.js";
import { temporaryFolder } from "../tests/e2e/support/server.js";

const SIZE = { width: 400, height: 240 };
const STAGE = {
  cameras: { main: { position: [0, 0, 7.5], target: [0, 0, 0], fov: 20 } },
  background: { type: "color", color: "#080812" },
};

const names = process.argv.slice(2);
const png = join(temporaryFolder(), "picture.png");
// `mote render` writes only PNG. The browser turns that into a JPEG, which is far smaller.
const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: SIZE });
  for (const { name, effect, options } of tutorialPictures()) {
    if (names.length && !names.includes(name)) continue;
    const input = JSON.stringify({ ...STAGE, effects: { effect } });
    const args = ["render", "-", ...options, "--size", `${SIZE.width}x${SIZE.height}`, "--out", png];
    const { status, stderr } = mote(args, { input });
    assert.equal(status, 0, `${name}: ${stderr}`);
    await page.goto(pathToFileURL(png).href);
    const path = `docs/formula-tutorial/${name}.jpg`;
    await page.screenshot({ path, quality: 84 });
    console.log(path);
  }
} finally {
  await browser.close();
}
