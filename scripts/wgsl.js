// Turns the programs of shaders/ into WGSL, through glslang and Tint: node scripts/wgsl.js TINT FOLDER [PROGRAM...]
//
// It knows no shader by name. A program is NAME.frag with NAME.vert, or with screen.vert when there is none, and its
// flags are the macros that its conditions test. Flags that start with the same word, such as FACING_FLAT and
// FACING_AXIS, are a family, of which a variant has at most one.
//
// Both stages of a variant share group 0. Binding 0 is a block of every plain uniform, and then each GLSL sampler
// takes two bindings: NAME_image and NAME_sampler.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const [tint, folder, ...wanted] = process.argv.slice(2);
const run = promisify(execFile);

const BLOCK = readFileSync("picture/render_constants.h", "utf8").match(/MOTE_QUADS_IN_BLOCK (\d+)/)[1];
/** In another program's scene hosted.frag ends each particle's shader, as web/object/hosting.ts has it. */
const HOSTINGS = [["HOSTED"], ["HOSTED", "LOG_DEPTH"], ["HOSTED", "REVERSED_DEPTH", "CLIPPING_PLANES"]];
/** A flag is 1, unless it stands for code. */
const VALUES = { LOOK_FORMULAS: "size *= any_pow(any_mod(u(0).x, size), any_atan2(any_sin_turns(size), size));" };
const SAMPLERS = /^uniform (?:\w+p )?[iu]?sampler\w+ ([\w, ]+);/gm;

function expand(path) {
  return readFileSync(join("shaders", path), "utf8").replace(/^#include "(.+)"$/gm, (_, name) => expand(name));
}

function flagsOf(source) {
  const tested = (source.match(/^#\s*(el)?if.*/gm) ?? []).flatMap(
    (line) => line.split("//")[0].match(/\b[A-Z]\w+/g) ?? [],
  );
  return [...new Set(tested)].filter((flag) => flag !== "HOSTED" && !source.includes(`#define ${flag}`));
}

/** No flag; each flag alone; and each flag beside one of every other family. All combinations would be thousands. */
function variantsOf(flags) {
  const familyOf = (flag) => flag.split("_")[0];
  const families = [...new Set(flags.map(familyOf))].map((name) => flags.filter((flag) => familyOf(flag) === name));
  const rounds = families.length > 1 ? Math.max(...families.map(({ length }) => length)) : 0;
  const mixed = Array.from({ length: rounds }, (_, round) => families.map((family) => family[round % family.length]));
  return [[], ...flags.map((flag) => [flag]), ...mixed];
}

function variantsOfProgram(name) {
  const vertex = expand(existsSync(`shaders/${name}.vert`) ? `${name}.vert` : "screen.vert");
  const fragment = expand(`${name}.frag`);
  const own = variantsOf(flagsOf(vertex + fragment)).map((flags) => ({ name, flags, vertex, fragment }));
  if (!vertex.includes(expand("lib/sprites.glsl"))) return own;
  const hosted = `#define main shade\n${fragment}\n#undef main\n${expand("hosted.frag")}`;
  return [...own, ...HOSTINGS.map((flags) => ({ name, flags, vertex, fragment: hosted }))];
}

/** The tools number each stage's bindings on their own, so the two would collide. */
function numbered(wgsl, samplers) {
  const withBlock = wgsl.replace(/@binding\(\d+u\)(?= var<uniform>)/, "@binding(0u)");
  return withBlock.replace(/@binding\(\d+u\)(?= var (\w+)_(image|sampler) )/g, (_, name, part) => {
    if (!samplers.includes(name)) throw new Error(`declare the sampler ${name} on a line that starts with "uniform"`);
    return `@binding(${2 * samplers.indexOf(name) + (part === "image" ? 1 : 2)}u)`;
  });
}

async function convert({ name, flags, vertex, fragment }) {
  const title = [name, ...flags].join("+").toLowerCase();
  const samplers = [...new Set([...(vertex + fragment).matchAll(SAMPLERS)].flatMap((found) => found[1].split(/, */)))];
  const start = [
    "#version 310 es",
    `#define BLOCK ${BLOCK}`,
    ...flags.map((flag) => `#define ${flag} ${VALUES[flag] ?? 1}`),
    expand("lib/common.glsl"),
  ];
  const cwd = mkdtempSync(join(folder, "work-"));
  writeFileSync(join(cwd, "main.vert"), [...start, vertex].join("\n"));
  writeFileSync(join(cwd, "main.frag"), [...start, fragment].join("\n"));
  try {
    // -R takes OpenGL's GLSL as it is, and -l gives both stages the same uniform block and locations.
    await run("glslangValidator", ["-V", "-R", "--aml", "--amb", "-l", "main.vert", "main.frag"], { cwd });
    for (const stage of ["vert", "frag"]) {
      const { stdout } = await run(resolve(tint), ["--format", "wgsl", `${stage}.spv`], { cwd });
      writeFileSync(join(folder, `${title}.${stage}.wgsl`), numbered(stdout, samplers));
    }
    rmSync(cwd, { recursive: true });
  } catch ({ stdout, stderr, message }) {
    console.error(
      `${title} does not convert; its GLSL is in ${cwd}:\n${(stdout + stderr || message).split("\n").slice(0, 12).join("\n")}`,
    );
    process.exitCode = 1;
  }
}

const programs = readdirSync("shaders").flatMap(
  (file) => (file !== "hosted.frag" && file.match(/^(.+)\.frag$/)?.[1]) || [],
);
const unknown = wanted.find((name) => !programs.includes(name));
if (unknown) throw new Error(`there is no program "${unknown}"; there are ${programs.join(", ")}`);
const variants = (wanted.length ? wanted : programs).flatMap(variantsOfProgram);
console.log(`  convert ${variants.length} variants into ${folder}`);
mkdirSync(folder, { recursive: true });
await Promise.all(
  cpus().map(async () => {
    while (variants.length) await convert(variants.shift());
  }),
);
