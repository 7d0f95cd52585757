/** The document with things where they are drawn just now, once paths, cues and formulas have moved them. */
import type { Pose } from "../../worker/pose.ts";
import { holdsFormula } from "./formulas.ts";
import { entriesOf, equal, getIn, type Json, type JsonObject, type Path, setIn } from "./json.ts";
import { isFormula, type Schema } from "./schema.ts";

export function hasMotion(document: Json): boolean {
  const moves = ([, effect]: [string, Json]) =>
    getIn(effect, ["path"]) !== undefined ||
    ["position", "rotation", "scale"].some((key) => holdsFormula(getIn(effect, [key])));
  return entriesOf(getIn(document, ["cues"])).length > 0 || entriesOf(getIn(document, ["effects"])).some(moves);
}

/** Whether a cue writes to the field, to a part of it, or to something that holds it. */
function isCued(writes: { to: Path; body?: Json; isPatch: boolean }[], field: Path): boolean {
  const same = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
  const member = (body: Json | undefined, key: string) => entriesOf(body).find(([name]) => same(name, key))?.[1];
  return writes.some(
    ({ to, body, isPatch }) =>
      to.every((key, index) => index >= field.length || same(key, field[index])) &&
      (!isPatch || field.slice(to.length).reduce(member, body) !== undefined || member(body, "preset") !== undefined),
  );
}

/**
 * The picture lags behind an edit, so only formulas and the fields that cues write are taken from it. An effect on a
 * path gains `travel`, the matrix that the path adds. `stage` is the picture's, with its props, lights and cameras.
 */
export function shownDocument(schema: Schema, document: JsonObject, poses: Pose[], stage: Json): JsonObject {
  const writes = entriesOf(document.cues).flatMap(([, cue]) => {
    const { method = "POST", path = "", body } = cue as { method?: string; path?: string; body?: Json };
    const to = path.split("?")[0].split("/").filter(Boolean);
    return method === "POST" ? [] : [{ to, body, isPatch: method === "PATCH" }];
  });
  let shown: Json | undefined = document;
  const take = (field: Path, value: Json | undefined) => {
    const stored = schema.at(document, field)?.value;
    if (isCued(writes, field) || isFormula(stored)) {
      if (!equal(stored, value)) shown = setIn(shown, field, value);
    } else if (Array.isArray(stored) && holdsFormula(stored)) {
      const partOf = (part: Json, index: number) => (isFormula(part) ? (value as Json[])[index] : part);
      shown = setIn(shown, field, stored.map(partOf));
    }
  };
  for (const { name, travel, parent, ...fields } of poses) {
    if (!getIn(document, ["effects", name])) continue;
    for (const [key, value] of Object.entries({ ...fields, parent })) take(["effects", name, key], value);
    if (travel) shown = setIn(shown, ["effects", name, "travel"], travel);
  }
  for (const collection of writes.length ? ["props", "lights", "cameras"] : []) {
    for (const [name, thing] of entriesOf(getIn(stage, [collection]))) {
      if (!getIn(document, [collection, name])) continue;
      for (const [key, value] of entriesOf(thing)) {
        const field = schema.at(document, [collection, name, key])?.field;
        if (field?.kind === "vector" || field?.unit === "m") take([collection, name, key], value);
      }
    }
  }
  return shown as JsonObject;
}
