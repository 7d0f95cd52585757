import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { mote, moteJson } from "./support/command.js";
import { temporaryFolder } from "./support/server.js";

const folder = temporaryFolder();
const jet = (nozzle) => ({
  position: [1, 2, 3],
  systems: {
    water: {
      emitters: { nozzle },
      operators: { gravity: { type: "force", acceleration: [0, -9.81, 0] } },
      look: { type: "sprite", blend: "additive" },
    },
  },
});
const spray = jet({
  shape: { type: "sphere", radius: 0.5, surface: true },
  rate: 600,
  spread: 20,
  speed: { mean: 8, var: 1.5 },
  color: "#3070ff",
});

function run(args, name, content) {
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  return mote([args[0], name, ...args.slice(1)], { cwd: folder });
}

function hashOf(content, name = "scene.json") {
  const { status, stdout, stderr } = run(["simulate", "--ticks", "30"], name, content);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout).hash;
}

/** A copy with every key, but for names, and every plain value passed through a function. */
function respell(value, { key = (k) => k, leaf = (v) => v, order = (entries) => entries }, areNames = false) {
  const again = (inner, names) => respell(inner, { key, leaf, order }, names);
  if (Array.isArray(value)) return value.map((item) => again(item));
  if (typeof value !== "object") return leaf(value);
  const collections = ["effects", "systems", "emitters", "operators"];
  const entries = Object.entries(value).map(([k, v]) => [areNames ? k : key(k), again(v, collections.includes(k))]);
  return Object.fromEntries(order(entries));
}

test("untidy files give the same hash as a clean one", () => {
  const scene = { seed: 7, effects: { a: spray, b: spray } };
  const text = JSON.stringify(scene, null, 2);
  const upper = (v) => (typeof v === "string" ? v.toUpperCase() : v);
  const variants = {
    "byte order mark": `\ufeff${text}`,
    CRLF: text.replaceAll("\n", "\r\n"),
    "upper case": respell(scene, { key: upper, leaf: upper }),
    "numbers in quotes": respell(scene, { leaf: String }),
    "stray spaces": respell(scene, { key: (k) => ` ${k} `, leaf: (v) => ` ${v}\u00a0` }),
    "keys reversed": respell(scene, { order: (entries) => entries.reverse() }),
    "colours with no #": text.replaceAll("#", ""),
  };
  const clean = hashOf(text);
  assert.match(clean, /^[0-9a-f]{16}$/);
  assert.notEqual(hashOf({ ...scene, seed: 8 }), clean);
  for (const [name, content] of Object.entries(variants)) assert.equal(hashOf(content), clean, name);
});

test("an effect file gives one hash under any name", () => {
  assert.equal(hashOf(spray, "one.json"), hashOf(spray, "two words.JSON"));
  assert.equal(hashOf(spray), hashOf({ effects: { effect: spray } }));
});

test("a name that is both a file and a preset means the file", () => {
  assert.equal(hashOf(spray, "flame"), hashOf(spray));
  assert.notEqual(moteJson(["simulate", "flame", "--ticks=30"]).hash, hashOf(spray));
});

test("simulate counts births, and prewarms before the first tick", () => {
  const summary = (effect, ticks) => moteJson(["simulate", "-", "--ticks", ticks], { input: JSON.stringify(effect) });
  const { tick, particles, emitted } = summary(jet({ rate: 100, life: 0.5 }), "120");
  assert.equal(tick, 120);
  assert.ok(Math.abs(emitted - 200) <= 1 && Math.abs(particles - 50) <= 1, `${emitted}, ${particles}`);
  assert.ok(Math.abs(summary({ ...jet({ rate: 100, life: 5 }), prewarm: 5 }, "0").particles - 500) <= 1);
});

test("the dump has each living particle on its parabola", () => {
  const effect = jet({ rate: 100, life: { mean: 0.5, var: 0.3 }, speed: 10, size: 0.25, color: "#ff003380" });
  const [header, ...lines] = run(["simulate", "--ticks", "60", "--dump", "csv"], "jet.json", effect)
    .stdout.trim()
    .split("\n");
  assert.equal(header, "effect,system,id,x,y,z,vx,vy,vz,age,life,size,r,g,b,a");
  assert.equal(lines.length, moteJson(["simulate", join(folder, "jet.json"), "--ticks", "60"]).particles);
  for (const line of lines) {
    assert.match(line, /^effect,water,\d+,/);
    const [x, y, z, vx, vy, vz, age, life, ...look] = line.split(",").slice(3).map(Number);
    const expected = [1, 2 + 10 * age - (9.81 * age * age) / 2, 3, 0, 10 - 9.81 * age, 0, 0.25, 1, 0, 0.2, 128 / 255];
    for (const [i, value] of [x, y, z, vx, vy, vz, ...look].entries()) {
      assert.ok(Math.abs(value - expected[i]) < 1e-3, line);
    }
    assert.ok(age < life && life >= 0.199 && life <= 0.801, line);
  }
});

test("check names the file, the place and the cause", () => {
  assert.deepEqual(run(["check"], "wide.json", jet({ spread: 270 })), {
    status: 1,
    stdout: "",
    stderr: "wide.json: /systems/water/emitters/nozzle/spread: 270 is above the largest allowed, 180\n",
  });
  assert.match(run(["check"], "cut.json", '{\n  "seed": ').stderr, /^cut.json: line 2, column 11: expected a value/);
  assert.match(mote(["check", "fountian"]).stderr, /did you mean "fountain"/);
  assert.match(mote(["check", "no/such.json"]).stderr, /^no\/such.json: No such file/);
  assert.match(mote(["check", folder]).stderr, /directory/);
  const crowd = jet({ rate: 1e6, life: 5 });
  assert.match(run(["check"], "crowd.json", crowd).stderr, /budget of 4000000/);
  assert.equal(run(["check", "--max-particles", "6e6"], "crowd.json", crowd).status, 0);
});

test("check --print gives the clean scene", () => {
  const input = '{"Systems": {}, "SCALE": "2"}';
  assert.deepEqual(moteJson(["check", "-", "--print"], { input }), { effects: { effect: { systems: {}, scale: 2 } } });
});

test("wrong usage exits with 2 and says nothing on standard output", () => {
  const cases = [
    [[], /Usage/],
    [["chekc"], /unknown command/],
    [["check"], /SCENE is missing/],
    [["check", "a", "b"], /unexpected argument "b"/],
    [["simulate", "flame"], /--ticks is missing/],
    [["simulate", "flame", "--ticks"], /needs a value/],
    [["simulate", "flame", "--ticks", "-1"], /whole number/],
    [["simulate", "flame", "--ticks", "1.5"], /whole number/],
    [["simulate", "flame", "--ticks=1", "--ticks=2"], /twice/],
    [["simulate", "flame", "--ticks=1", "--dump", "xml"], /takes csv/],
    [["simulate", "flame", "--tick=1"], /unknown option --tick/],
  ];
  for (const [args, cause] of cases) {
    const { status, stdout, stderr } = mote(args);
    assert.deepEqual([status, stdout], [2, ""], args.join(" "));
    assert.match(stderr, cause);
  }
});

test("every command has help, and the manual has every command and option", () => {
  const manual = readFileSync("docs/commands.md", "utf8");
  assert.match(mote(["--version"]).stdout, /^mote \d+\.\d+\.\d+/);
  for (const [, command] of mote(["--help"]).stdout.matchAll(/^ {2}(\w+) /gm)) {
    const { status, stdout } = mote([command, "--help"]);
    assert.equal(status, 0);
    assert.ok(stdout.startsWith(`Usage: mote ${command}`) && manual.includes(`mote ${command}`), command);
    if (command === "serve") continue;
    for (const [, option] of stdout.matchAll(/^ {2}(--[\w-]+)/gm)) assert.ok(manual.includes(option), option);
  }
});

test("the reference page is current, and the guide's examples are valid", () => {
  assert.ok(readFileSync("docs/reference.md", "utf8") === mote(["reference"]).stdout, "run `make docs`");
  const manuals = ["scenes", "particles", "crowds"].map((page) => readFileSync(`docs/${page}.md`, "utf8")).join("");
  const examples = [...manuals.matchAll(/```json\n(.*?)```/gs)];
  assert.ok(examples.length >= 3);
  for (const [, input] of examples) assert.ok(moteJson(["simulate", "-", "--ticks", "150"], { input }).emitted > 0);
});
