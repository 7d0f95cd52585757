// Installs the npm archive in new projects, with the checkout's three.js and one a year older, and looks at a scene
// through Vite's server, Vite's build and a bare import map. It needs the npm registry.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launchBrowser, openPage, readPixels } from "../e2e/support/browser.js";
import { startServer, temporaryFolder, until } from "../e2e/support/server.js";
import { ARCHIVE, IMPORT_MAP, serveFolder } from "../e2e/support/site.js";
import { putScene, spray } from "../e2e/support/viewer.js";

const TARGET_BYTES = 120_000;
const read = (file) => JSON.parse(readFileSync(file));
const THREES = [
  read("package.json").dependencies.three,
  read("web/package/package.json").peerDependencies.three.slice(2),
];
const VITE = read("examples/game/package.json").devDependencies.vite;

/** The game's own scene on the left, and the element on the right. */
const pageFor = (
  link,
) => `<body style="margin: 0; display: flex"><mote-view style="order: 1; width: 64px" src="${link}"></mote-view>
<script type="module">
  import * as THREE from "three";
  import { LiveClient, MoteObject } from "mote-particles";
  import "mote-particles/element";
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(64, 64);
  document.body.append(renderer.domElement);
  const scene = new THREE.Scene().add(new MoteObject(new LiveClient("${link}")));
  const camera = new THREE.PerspectiveCamera().translateY(1.5).translateZ(5);
  renderer.setAnimationLoop(() => renderer.render(scene, camera));
  document.title = THREE.REVISION;
</script>`;

async function look(browser, way, url) {
  const page = await openPage(browser, url, { width: 128, height: 64 });
  const isLit = ({ data }, half) =>
    data.filter((red, at) => at % 4 === 0 && ((at >> 8) & 1) === half && red > 150 && data[at + 2] < red - 30).length >
    50;
  await until(async () => [await readPixels(page)].some((image) => isLit(image, 0) && isLit(image, 1)), way, 120);
  assert.deepEqual(page.problems, []);
  console.log(`ok three.js r${await page.title()}, ${way}`);
  await page.close();
}

const { size } = statSync(ARCHIVE);
console.log(
  `${size <= TARGET_BYTES ? "ok" : "MISSED"} the archive has ${size} bytes, and its target is ${TARGET_BYTES}`,
);
if (size > TARGET_BYTES) process.exitCode = 1;

const [server, browser] = await Promise.all([startServer({ args: ["--allow-origin", "*"] }), launchBrowser()]);
try {
  await putScene(server, "jet", { effects: { a: spray() } });
  for (const three of THREES) {
    const root = temporaryFolder();
    writeFileSync(join(root, "package.json"), '{"type": "module"}');
    execFileSync("npm", ["install", "--no-audit", "--no-fund", ARCHIVE, `three@${three}`, `vite@${VITE}`], {
      cwd: root,
    });
    const html = pageFor(`${server.url}/s/jet`);
    writeFileSync(join(root, "index.html"), html);
    writeFileSync(join(root, "bare.html"), IMPORT_MAP + html);

    const vite = await import(join(root, "node_modules/vite/dist/node/index.js"));
    await vite.build({ root, base: "./", logLevel: "error" });
    const files = await serveFolder(root);
    await look(browser, "an import map", `${files.url}/bare.html`);
    await look(browser, "vite build", `${files.url}/dist/index.html`);
    files.close();
    const live = await vite.createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
    await look(browser, "vite", (await live.listen()).resolvedUrls.local[0]);
    await live.close();
  }
} finally {
  await browser.close();
  await server.stop();
}
