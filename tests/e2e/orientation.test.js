// A photo stands upright wherever it is used, whichever of the eight EXIF orientations it has.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { createScene, effect, expect } from "./support/api.js";
import { launchBrowser, readPixels } from "./support/browser.js";
import { mote } from "./support/command.js";
import { imported } from "./support/imports.js";
import { nativePicture } from "./support/likeness.js";
import {
  ORIENTATIONS,
  orientedJpeg,
  orientedPng,
  orientedTiff,
  orientedWebp,
  storedPixels,
} from "./support/oriented.js";
import { startServer, temporaryFolder, until } from "./support/server.js";
import { openViewer } from "./support/viewer.js";

const [WIDTH, HEIGHT] = [32, 16];
/** Top left, top right, bottom left and bottom right. */
const QUARTERS = [
  [255, 255, 255],
  [255, 0, 0],
  [0, 0, 255],
  [0, 0, 0],
];
const quarterAt = (x, y) => QUARTERS[(x >= WIDTH / 2) + 2 * (y >= HEIGHT / 2)];
const pixelsOf = (orientation, alpha = 255) =>
  storedPixels(orientation, WIDTH, HEIGHT, (x, y) => [...quarterAt(x, y), alpha]);

const folder = temporaryFolder();
const photos = [];
let browser;

function keep(label, file) {
  const hash = createHash("sha256").update(file).digest("hex");
  writeFileSync(join(folder, hash), file);
  return { label, file, hash };
}

before(async () => {
  browser = await launchBrowser();
  const page = await browser.newPage();
  for (const write of [orientedJpeg, orientedPng, orientedWebp]) {
    for (const orientation of ORIENTATIONS) {
      photos.push(keep(`${write.name} ${orientation}`, await write(orientation, pixelsOf(orientation), page)));
    }
  }
  await page.close();
});
after(() => browser.close());

const isNear = (color, wanted) => wanted.every((value, c) => Math.abs(color[c] - value) < 40);

/** Whether the picture in a rectangle of `image` has the right colour in each quarter. */
function isUpright({ data, width }, left, top, across, down) {
  return QUARTERS.every((wanted, i) => {
    const [x, y] = [left + (across * (1 + 2 * (i % 2))) / 4, top + (down * (1 + (i & 2))) / 4];
    return isNear(data.subarray(4 * (y * width + x)), wanted);
  });
}

test("a mask emits the upright picture, in its shape and colours", () => {
  const source = (image) => ({
    shape: { type: "image", image, size: 4, colors: true },
    speed: 0,
    bursts: { all: { count: 200 } },
  });
  const effects = Object.fromEntries(photos.map(({ hash }, index) => [index, effect(source(hash))]));
  const args = ["simulate", "-", "--assets", folder, "--ticks", "1", "--dump", "csv"];
  const { status, stdout, stderr } = mote(args, { input: JSON.stringify({ effects }) });
  assert.equal(status, 0, stderr);
  const rows = stdout.trim().split(/\r?\n/).slice(1);
  assert.equal(rows.length, 200 * photos.length);
  for (const row of rows) {
    const [index, , , x, y, , , , , , , , ...color] = row.split(",").map(Number);
    const wanted = quarterAt(WIDTH / 2 + x, HEIGHT / 2 - y);
    const isOnEdge = Math.abs(x) < 0.3 || Math.abs(y) < 0.3;
    const bytes = color.map((share) => share * 255);
    assert.ok(Math.abs(y) <= 1.001 && (isOnEdge || isNear(bytes, wanted)), `${photos[index].label}: ${row}`);
  }
});

test("both renderers draw textures upright", async (t) => {
  // Premultiplied, a clear pixel with a colour adds its light.
  const glowing = ORIENTATIONS.map((each) => keep(`glowing ${each}`, orientedPng(each, pixelsOf(each, 0))));
  const tiles = [...photos, ...glowing];
  const [side, columns, rows] = [16, 8, 4];
  const systems = tiles.map(({ hash }, index) => {
    const center = [(index % columns) - (columns - 1) / 2, (rows - 1) / 2 - Math.floor(index / columns), 0];
    const it = { shape: { type: "point", center }, bursts: { once: { count: 1 } }, speed: 0, life: 600, size: 1 };
    return [
      index,
      { emitters: { it }, look: { texture: hash, blend: index < photos.length ? "alpha" : "premultiplied" } },
    ];
  });
  const scene = {
    effects: { wall: { systems: Object.fromEntries(systems) } },
    cameras: { main: { position: [0, 0, 10], target: [0, 0, 0], fov: (Math.atan(rows / 20) * 360) / Math.PI } },
    background: { type: "color", color: "#000000" },
    post: { tone: "clip", bloom: 0, vignette: 0 },
  };
  const wrongIn = (image) =>
    tiles
      .filter((_, index) => !isUpright(image, (index % columns) * side, Math.floor(index / columns) * side, side, side))
      .map(({ label }) => label);
  const [width, height] = [columns * side, rows * side];

  const file = join(temporaryFolder(), "wall.json");
  writeFileSync(file, JSON.stringify(scene));
  assert.deepEqual(
    wrongIn(await nativePicture([file, "--assets", folder, "--ticks", 2, "--size", `${width}x${height}`])),
    [],
  );

  const server = await startServer();
  t.after(() => server.stop());
  for (const tile of tiles) await expect(201, server.request("POST", "/v1/assets", tile.file));
  await createScene(server, "wall", scene);
  const page = await openViewer(t, browser, `${server.url}/s/wall?bare`, { width, height, state: null });
  let wrong;
  const isRight = async () => {
    wrong = wrongIn(await readPixels(page));
    return wrong.length === 0;
  };
  await until(isRight, "every texture", 60).catch(() => assert.deepEqual(wrong, []));
});

test("an import's texture is upright, from TIFF too", () => {
  const tiffs = ORIENTATIONS.map((each) => ({ label: `TIFF ${each}`, file: orientedTiff(each, pixelsOf(each)) }));
  const effectFile = `<particleEmitterConfig><texture name="photo"/><maxParticles value="10"/>
    <particleLifeSpan value="1"/><startParticleSize value="10"/></particleEmitterConfig>`;
  // A whole PNG is passed on as it is, orientation and all.
  for (const { label, file } of [...photos.filter(({ label }) => !/Png/.test(label)), ...tiffs]) {
    const [texture] = imported({ "a.pex": effectFile, photo: file }).textures();
    assert.ok(texture.width === WIDTH && isUpright(texture, 0, 0, WIDTH, HEIGHT), label);
  }
});
