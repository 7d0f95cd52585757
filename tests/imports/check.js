// check.js FOLDER: imports every effect file under it, and compares the results with the engines they came from.
// docs/imports.md has the method.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { mote, moteJson } from "../e2e/support/command.js";
import { runQuarks } from "./quarks.js";

const TICKS = 180;
const TOLERANCE = 0.1;
const PASS_SHARE = 0.9;
/** Runs are pooled until there are about this many particles, so that chance is well within the tolerance. */
const POOLED = 3000;
const MOST_RUNS = 200;
const TILE = { width: 192, height: 144, columns: 10 };

const [folder, ogre, out] = process.argv.slice(2);
const assets = join(out, "assets");
const effectsOf = (document) => (document.effects ? Object.values(document.effects) : [document]);
const placesIn = (rows) => rows.map((row) => row.split(",").map(Number));

/** The particles that are drawn, by system, pooled over copies of the effect that each have their own random numbers. */
function runMote({ position: _position, ...effect }, runs, ticks) {
  const effects = Object.fromEntries(Array.from({ length: runs }, (_, run) => [`run${run}`, effect]));
  const args = ["simulate", "-", "--ticks", String(ticks), "--dump", "csv", "--max-particles", "1000000000"];
  const { status, stdout, stderr } = mote(args, { input: JSON.stringify({ effects }) });
  if (status !== 0) throw new Error(stderr);
  const rows = stdout.trim().split("\n").slice(1);
  const particles = rows
    .map((row) => row.split(","))
    .map((cells) => ({ system: cells[1], place: cells.slice(3, 6).map(Number) }));
  return particles.filter(({ system }) => effect.systems[system].look);
}

function runOgre(file, title, runs) {
  const { status, stdout } = spawnSync(ogre, [file, title, runs, TICKS], { encoding: "utf8", maxBuffer: 1 << 28 });
  return status === 0 ? placesIn(stdout.split("\n").filter((row) => /^\S+,\S+,\S+$/.test(row))) : null;
}

function measure(places, runs) {
  const mean = (of) => places.reduce((sum, place) => sum + of(place), 0) / Math.max(places.length, 1);
  const centre = [0, 1, 2].map((axis) => mean((place) => place[axis]));
  const spread = Math.sqrt(mean((place) => place.reduce((sum, value, axis) => sum + (value - centre[axis]) ** 2, 0)));
  return { count: places.length / runs, centre, spread };
}

function compare(name, real, ours, runs) {
  const [theirs, mine] = [
    measure(real, runs),
    measure(
      ours.map(({ place }) => place),
      runs,
    ),
  ];
  const share = (difference, whole) => (difference === 0 ? 0 : difference / whole);
  const errors = [
    share(mine.count - theirs.count, theirs.count),
    share(Math.hypot(...mine.centre.map((value, axis) => value - theirs.centre[axis])), theirs.spread),
    share(mine.spread - theirs.spread, theirs.spread),
  ];
  const met = errors.every((error) => Math.abs(error) <= TOLERANCE);
  const percents = errors.map((error) => `${(100 * error).toFixed(1)}%`).join(" | ");
  console.log(`| ${name} | ${theirs.count.toFixed(1)} | ${percents} | ${met ? "met" : "MISSED"} |`);
  return met;
}

const runsFor = (count) => Math.min(Math.ceil(POOLED / Math.max(count, 1)), MOST_RUNS);

/** For each system, whether it matches; null where the engine does not load it. */
function compareFile(name, file) {
  const effects = effectsOf(moteJson(["import", file, "--scale", "1", "--up", "y", "--assets", assets]));
  if (/\.particle$/i.test(file))
    return effects.map((effect) => {
      const runs = runsFor(runMote(effect, 1, TICKS).length);
      const real = runOgre(file, effect.title, runs);
      return real && compare(`${name} ${effect.title}`, real, runMote(effect, runs, TICKS), runs);
    });
  const [effect] = effects;
  const systems = Object.keys(effect.systems).filter((system) => effect.systems[system].look);
  const once = runMote(effect, 1, TICKS);
  const fewest = Math.min(...systems.map((system) => once.filter((each) => each.system === system).length));
  const runs = runsFor(Math.max(fewest, once.length / MOST_RUNS));
  let real;
  try {
    real = runQuarks(readFileSync(file, "utf8"), runs, TICKS);
  } catch {
    return systems.map(() => null);
  }
  const ours = runMote(effect, runs, TICKS);
  return systems.map((system, index) =>
    compare(
      `${name} ${system}`,
      real[index],
      ours.filter((each) => each.system === system),
      runs,
    ),
  );
}

/** The tick at which it has most particles, of a few, and those particles. */
function fullest(effect) {
  const moments = (effect.duration < 3 ? [25, 12, 4] : [230, 150, 40]).map((tick) => ({
    tick,
    particles: runMote(effect, 1, tick),
  }));
  const most = Math.max(...moments.map(({ particles }) => particles.length));
  return moments.find(({ particles }) => particles.length >= most / 3);
}

function draw({ position: _position, ...effect }, tick) {
  const picture = join(out, "tile.png");
  const input = JSON.stringify({ effects: { effect }, background: { type: "color", color: "#14161c" } });
  const size = `${TILE.width}x${TILE.height}`;
  const { status, stderr } = mote(
    ["render", "-", "--ticks", String(tick), "--size", size, "--assets", assets, "--out", picture],
    { input },
  );
  if (status !== 0) throw new Error(stderr);
  return PNG.sync.read(readFileSync(picture));
}

function writeSheet(tiles) {
  const sheet = new PNG({
    width: TILE.width * TILE.columns,
    height: TILE.height * Math.ceil(tiles.length / TILE.columns),
  });
  const corner = (index) => [(index % TILE.columns) * TILE.width, Math.floor(index / TILE.columns) * TILE.height];
  for (const [index, { picture }] of tiles.entries())
    PNG.bitblt(picture, sheet, 1, 1, TILE.width - 2, TILE.height - 2, ...corner(index));
  writeFileSync(join(out, "sheet.png"), PNG.sync.write(sheet));
  const labels = tiles.map(
    ({ label }, index) =>
      `row ${Math.floor(index / TILE.columns) + 1}, column ${(index % TILE.columns) + 1}: ${label}\n`,
  );
  writeFileSync(join(out, "sheet.txt"), labels.join(""));
}

rmSync(out, { recursive: true, force: true });
mkdirSync(assets, { recursive: true });
const names = readdirSync(folder, { recursive: true })
  .filter((name) => /\.(particle|plist|pex|json)$/i.test(name))
  .sort();
const [tiles, matches, failures] = [[], [], []];
console.log("| System | Live in the original | Count | Centre | Spread | Result |\n|---|---|---|---|---|---|");
for (const name of names) {
  const file = join(folder, name);
  try {
    const { status, stdout, stderr } = mote(["import", file, "--with", folder, "--assets", assets]);
    if (status !== 0) throw new Error(stderr);
    const saved = join(out, `${name.replaceAll("/", "-")}.json`);
    writeFileSync(saved, stdout);
    writeFileSync(saved.replace(/json$/, "txt"), stderr);
    const checked = mote(["check", saved, "--assets", assets]);
    if (checked.status !== 0) throw new Error(checked.stderr);
    for (const effect of effectsOf(JSON.parse(stdout))) {
      const { tick, particles } = fullest(effect);
      if (particles.length === 0) throw new Error(`${effect.title} emits nothing`);
      if (process.env.SHEET !== "no") tiles.push({ label: `${name} ${effect.title}`, picture: draw(effect, tick) });
    }
    if (/\.(particle|json)$/i.test(name)) matches.push(...compareFile(name, file));
  } catch (error) {
    failures.push(`${name}: ${error.message.trim()}`);
  }
}
if (tiles.length > 0) writeSheet(tiles);
const loaded = matches.filter((match) => match !== null);
const met = loaded.filter(Boolean).length;
console.log(["", ...failures].join("\n"));
console.log(`${names.length - failures.length} of ${names.length} files import, pass the check and emit. See ${out}/.`);
console.log(
  `${met} of ${loaded.length} systems match their engine, which could not load ${matches.length - loaded.length} more.`,
);
process.exitCode = failures.length > 0 || names.length === 0 || met < PASS_SHARE * loaded.length ? 1 : 0;
