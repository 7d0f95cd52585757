// Checks every #include and import against layers.txt: node scripts/check-layers.js [ROOT]
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";

const root = process.argv[2] ?? ".";
const SOURCE = /\.(c|h|cpp|ts)$/;
const REFERENCE = /^\s*#\s*include\s+"([^"]+)"|(?:from|import)\s*\(?"(\.[^"]+)"/;

/** Each layer's group and its rank in the table, and the groups that each group may use. */
function readTable() {
  const layers = new Map();
  const uses = new Map();
  let group;
  for (const line of readFileSync(join(root, "layers.txt"), "utf8").split("\n")) {
    const [first, ...rest] = line.replace(/#.*/, "").trim().split(/\s+/);
    if (first.endsWith(":")) {
      group = first.slice(0, -1);
      const later = rest.find((used) => !uses.has(used));
      if (later) throw new Error(`layers.txt: ${group} uses ${later}, which must come before it`);
      uses.set(group, rest);
    } else if (first) {
      const layer = { name: first, group, rank: layers.size };
      for (const path of [first, ...rest]) layers.set(path, layer);
    }
  }
  return { layers, uses };
}

function* sourcesIn(folder) {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* sourcesIn(path);
    else if (SOURCE.test(path)) yield path;
  }
}

const { layers, uses } = readTable();
const layerOf = (path) => layers.get(path) ?? layers.get(dirname(path));
const mayUse = (user, used) =>
  user.group === used.group ? used.rank <= user.rank : uses.get(user.group).includes(used.group);

function* faultsIn(file) {
  const user = layerOf(file);
  if (!user) return yield `${file}: its folder is not in layers.txt`;
  for (const [index, line] of readFileSync(join(root, file), "utf8").split("\n").entries()) {
    const [, included, imported] = line.match(REFERENCE) ?? [];
    const beside = join(dirname(file), included ?? imported ?? "");
    const target = included && !existsSync(join(root, beside)) ? normalize(included) : beside;
    const used = SOURCE.test(target) && layerOf(target);
    if (used && !mayUse(user, used)) yield `${file}:${index + 1}: ${user.name} may not use ${used.name} (${target})`;
  }
}

const tops = new Set([...layers.keys()].map((path) => path.split("/")[0]));
const faults = [...tops].flatMap((top) => [...sourcesIn(top)].flatMap((file) => [...faultsIn(file)]));
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
