// Files in other programs' formats, and what becomes of them.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PNG } from "pngjs";
import { mote } from "./command.js";
import { temporaryFolder } from "./server.js";

/** Writes `files` into a new folder and imports the first. */
export function tryImport(files, ...args) {
  const cwd = temporaryFolder();
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), bytes);
  }
  const textures = () =>
    readdirSync(join(cwd, "assets")).map((name) => PNG.sync.read(readFileSync(join(cwd, "assets", name))));
  return { ...mote(["import", Object.keys(files)[0], ...args], { cwd }), textures, assets: join(cwd, "assets") };
}

export function imported(files, ...args) {
  const { status, stdout, stderr, textures, assets } = tryImport(files, ...args);
  assert.equal(status, 0, stderr);
  return { document: JSON.parse(stdout), notes: stderr, textures, assets };
}

/** The living particles that have a size, as rows of `mote simulate --dump csv`. */
export function particlesAfter(seconds, document) {
  const args = ["simulate", "-", "--ticks", String(Math.round(seconds * 60)), "--dump", "csv"];
  const { status, stdout, stderr } = mote(args, { input: JSON.stringify(document) });
  assert.equal(status, 0, stderr);
  const [names, ...rows] = stdout
    .trim()
    .split("\n")
    .map((row) => row.split(","));
  return rows
    .map((row) => Object.fromEntries(names.map((name, i) => [name, i < 2 ? row[i] : Number(row[i])])))
    .filter(({ size }) => size > 0);
}

export function near(value, wanted, tolerance) {
  assert.ok(Math.abs(value - wanted) <= tolerance, `${value} is not within ${tolerance} of ${wanted}`);
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

export function spans(values, low, high, tolerance) {
  near(Math.min(...values), low, tolerance);
  near(Math.max(...values), high, tolerance);
}

/** `pixels` are RGBA, row by row. */
export function picture(width, pixels) {
  const image = new PNG({ width, height: pixels.length / 4 / width });
  image.data = Buffer.from(pixels);
  return PNG.sync.write(image);
}
