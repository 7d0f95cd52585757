/** Where a document has formulas, and what the names in them mean. Only the server reads a formula's grammar. */
import { type Change, entriesOf, getIn, type Json, keysOf, type Path, pathOf, samePath, startsWith } from "./json.ts";
import { lineageOf, pathsIn } from "./outline.ts";
import { type Field, isFormula, type Schema, type Stage } from "./schema.ts";

/** Words, with what would make one a component, a colour or part of a comment. */
const WORDS = /\/\/.*|\/\*[\s\S]*?\*\/|[.#]\s*\w+|\w+/g;
/** In a template, a doubled brace is one brace. */
const PLACEHOLDERS = /\{\{|\}\}|\{(\w+)\}/g;

export function holdsFormula(value: Json | undefined): boolean {
  return isFormula(value) || (Array.isArray(value) && value.some(isFormula));
}

export function paramTypeOf(document: Json, param: Path): string {
  return String(getIn(document, [...param, "type"]) ?? "number");
}

/** The params that the field at `path` can read, the nearest first, less those that a nearer one hides. */
export function paramsFor(document: Json, path: Path): Path[] {
  const effects = path[0] === "effects" ? lineageOf(document, path[1]).map((name) => ["effects", name]) : [];
  const owners = [...(path[0] === "presets" ? [path.slice(0, 2)] : effects), []];
  const all = owners.flatMap((owner) => pathsIn(document, [...owner, "params"]));
  return all.filter((param, index) => all.findIndex((other) => other.at(-1) === param.at(-1)) === index);
}

/** The params and attributes that a field of that stage at `path` can read. */
export function namesFor(document: Json, path: Path, stage: Stage | undefined): Path[] {
  const attributes = stage === "particle" ? pathsIn(document, [...path.slice(0, 4), "attributes"]) : [];
  const isHidden = (param: Path) => attributes.some((each) => each.at(-1) === param.at(-1));
  return [...attributes, ...paramsFor(document, path).filter((param) => !isHidden(param))];
}

export function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDERS)].flatMap(([, name]) => name ?? []);
}

/** A formula, a template or the name of an image param. */
interface Reader {
  path: Path;
  field: Field;
  text: string;
}

function* readersIn(schema: Schema, document: Json, path: Path): Generator<Reader> {
  const { field, value } = schema.at(document, path) ?? {};
  if (!field) return;
  const source = field.templateKey && getIn(value, [field.templateKey]);
  if (field.stage && isFormula(value)) yield { path, field, text: value };
  else if (typeof source === "string") yield { path, field, text: source };
  else if (typeof value === "object" && ["record", "variant", "map", "vector", "random"].includes(field.kind))
    for (const key of Object.keys(value ?? {})) yield* readersIn(schema, document, [...path, key]);
}

function withName({ field, text }: Reader, from: string, to: string): string {
  if (field.templateKey === "param") return text === from ? to : text;
  if (field.templateKey) return text.replace(PLACEHOLDERS, (all, name) => (name === from ? `{${to}}` : all));
  return text.replace(WORDS, (word) => (word === from ? to : word));
}

/** The params that anything inside `things` reads. */
export function paramsReadBy(schema: Schema, document: Json, things: Path[]): Path[] {
  const readers = things.flatMap((thing) => [...readersIn(schema, document, thing)]);
  const read = readers.flatMap((reader) =>
    namesFor(document, reader.path, reader.field.stage).filter(
      (each) => each.at(-2) === "params" && withName(reader, each.at(-1) as string, "") !== reader.text,
    ),
  );
  return [...new Map(read.map((param) => [param.at(-1), param])).values()];
}

/** The cues that write to the param, with its new name in their paths or their bodies. */
function cuesRenaming(document: Json, param: Path, name: string): Change[] {
  const depth = param.length - 1;
  const renamed = (body: Json, at: Path): Json => {
    const members = entriesOf(body);
    if (members.length === 0 || !startsWith(param, at)) return body;
    return Object.fromEntries(
      members.map(([key, value]) =>
        samePath([...at, key], param) ? [name, value] : [key, renamed(value, [...at, key])],
      ),
    );
  };
  return entriesOf(getIn(document, ["cues"])).flatMap(([key, cue]): Change[] => {
    const [pointer, ...query] = String(getIn(cue, ["path"]) ?? "").split("?");
    const at = pathOf(pointer).filter(Boolean);
    if (startsWith(at, param))
      return [{ path: ["cues", key, "path"], value: [`/${at.with(depth, name).join("/")}`, ...query].join("?") }];
    const body = getIn(cue, ["body"]) ?? null;
    const value = renamed(body, at);
    return JSON.stringify(value) === JSON.stringify(body) ? [] : [{ path: ["cues", key, "body"], value }];
  });
}

/** Gives a param or an attribute another name, in all that reads or sets it too. Throws if that would change a meaning. */
export function renaming(schema: Schema, document: Json, path: Path, to: string): Change[] {
  const [collection, from] = [path.slice(0, -1), path.at(-1) as string];
  if (keysOf(getIn(document, collection)).includes(to)) throw new Error(`“${to}” is taken.`);
  const changes: Change[] = [{ path }, { path: [...collection, to], value: getIn(document, path) }];
  for (const reader of readersIn(schema, document, [])) {
    const { field } = reader;
    const names = namesFor(document, reader.path, field.stage);
    if (!names.some((each) => samePath(each, path))) continue;
    const text = withName(reader, from, to);
    const isRead = text !== reader.text;
    if (withName(reader, to, from) !== reader.text || (isRead && names.some((each) => each.at(-1) === to)))
      throw new Error(`“${to}” already means something in /${reader.path.join("/")}.`);
    if (isRead) changes.push({ path: reader.path, value: field.templateKey ? { [field.templateKey]: text } : text });
  }
  if (collection.at(-1) === "params") return [...changes, ...cuesRenaming(document, path, to)];
  for (const operator of pathsIn(document, [...path.slice(0, 4), "operators"])) {
    const assignment = [...operator, "set", from];
    const rewritten = changes.find((change) => samePath(change.path, assignment));
    const value = rewritten?.value ?? getIn(document, assignment);
    if (rewritten) changes.splice(changes.indexOf(rewritten), 1);
    if (value) changes.push({ path: assignment }, { path: assignment.with(-1, to), value });
  }
  return changes;
}

/** Of changes that place things, those that replace no formula. A vector keeps the components that are formulas. */
export function sparingFormulas(document: Json, changes: Change[]): Change[] {
  return changes.flatMap(({ path, value }) => {
    const old = getIn(document, path);
    if (isFormula(old)) return [];
    const isVector = Array.isArray(old) && Array.isArray(value);
    return [
      { path, value: isVector ? value.map((part, index) => (isFormula(old[index]) ? old[index] : part)) : value },
    ];
  });
}

/** A formula that gives what the plain value does, to start from. */
export function formulaFor(value: Json | undefined): string {
  if (isFormula(value)) return value;
  const plain = getIn(value, ["mean"]) ?? value;
  if (!Array.isArray(plain)) return typeof plain === "number" || /^#/.test(String(plain)) ? `=${plain}` : "=";
  if (Array.isArray(plain[0])) return formulaFor(plain[0][1]);
  return `=vec3(${plain.map((part) => String(part).replace(/^=/, "")).join(", ")})`;
}
