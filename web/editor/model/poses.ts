/** Where things stand, in a document or in what shown.ts makes of it, and the changes that move them. */
import { Euler, MathUtils, Matrix4, Quaternion, Vector3 } from "three";
import { sparingFormulas } from "./formulas.ts";
import { type Change, equal, getIn, type Json, type JsonObject, type Path } from "./json.ts";
import { collectionOf, effectOf, lineageOf } from "./outline.ts";
import type { Schema } from "./schema.ts";

/** Lengths that say where a thing is or how far it acts, and not how big it is. */
const NOT_SIZES = ["position", "center", "target", "range"];

/** A formula counts as 0. */
export const vectorOf = (value: Json | undefined) =>
  new Vector3().fromArray(Array.isArray(value) ? value.map((part) => Number(part) || 0) : [0, 0, 0]);
export const rounded = (value: number, digits = 3) => Number(value.toFixed(digits)) || 0;
export const listOf = (vector: Vector3) => vector.toArray().map((value) => rounded(value));

function turnOf(degrees: Json | undefined): Quaternion {
  return new Quaternion().setFromEuler(new Euler().setFromVector3(vectorOf(degrees).multiplyScalar(MathUtils.DEG2RAD)));
}

function degreesOf(turn: Quaternion): number[] {
  const { x, y, z } = new Euler().setFromQuaternion(turn);
  // The same turn, written without flipping X and Z, keeps a plain turn about Y readable past 90°.
  const flipped = [x - Math.sign(x) * Math.PI, (y < 0 ? -Math.PI : Math.PI) - y, z - Math.sign(z) * Math.PI];
  const angles = Math.abs(x) > Math.PI / 2 && Math.abs(z) > Math.PI / 2 ? flipped : [x, y, z];
  return angles.map((angle) => rounded(angle * MathUtils.RAD2DEG, 2));
}

/** Of anything with a `position` or `center`, a `rotation` and a `scale`; and for an effect, its `travel`. */
export function matrixOf(thing: Json | undefined): Matrix4 {
  const { position, center, rotation, scale } = (thing ?? {}) as JsonObject;
  const size = new Vector3().setScalar(typeof scale === "number" ? scale : 1);
  return new Matrix4()
    .makeTranslation(vectorOf(center ?? position))
    .multiply(travelOf(thing))
    .multiply(new Matrix4().compose(new Vector3(), turnOf(rotation), size));
}

function travelOf(thing: Json | undefined): Matrix4 {
  const travel = getIn(thing, ["travel"]);
  return Array.isArray(travel) ? new Matrix4().fromArray(travel as number[]) : new Matrix4();
}

export function partsOf(matrix: Matrix4): { position: Vector3; turn: Quaternion; scale: number } {
  const [position, turn, scale] = [new Vector3(), new Quaternion(), new Vector3()];
  matrix.decompose(position, turn, scale);
  return { position, turn, scale: scale.x };
}

export function fieldsOf(matrix: Matrix4): JsonObject {
  const { position, turn, scale } = partsOf(matrix);
  return { position: listOf(position), rotation: degreesOf(turn), scale: rounded(scale, 4) };
}

export function effectFrame(document: Json, name: Json | undefined): Matrix4 {
  const names = typeof name === "string" ? lineageOf(document, name) : [];
  return names.reduce((frame, each) => frame.premultiply(matrixOf(getIn(document, ["effects", each]))), new Matrix4());
}

/** The frame of an operator's or a trigger's places and directions. Mirrors engine/world/plan.c. */
export function operatorFrame(document: Json, path: Path): Matrix4 {
  if (!effectOf(path)) return new Matrix4();
  const frame = effectFrame(document, path[1]);
  const isLocal = getIn(document, [...path.slice(0, 4), "space"]) === "local";
  if (isLocal || path[2] === "influences" || getIn(document, [...path, "frame"]) === "effect") return frame;
  const { position, scale } = partsOf(frame);
  return new Matrix4().makeScale(scale, scale, scale).setPosition(position.multiplyScalar(1 - scale));
}

/** What a gizmo holds: the record that has a place, as it was when taken hold of. */
export interface Placement {
  path: Path;
  values: JsonObject;
  placeKey: string;
  sizeKeys: string[];
  /** From the record's own numbers to the world; and the record's own frame in the world. */
  outer: Matrix4;
  world: Matrix4;
}

export function placementOf(schema: Schema, document: Json, selected: Path): Placement | undefined {
  const collection = collectionOf(selected);
  const effect = effectOf(selected);
  if (selected.length < 2 || selected[0] === "presets" || getIn(document, selected) === undefined) return undefined;
  let outer = operatorFrame(document, selected);
  if (collection === "effects") outer = effectFrame(document, getIn(document, [...selected, "parent"]));
  if (collection === "emitters") outer = effectFrame(document, selected[1]);

  for (const path of [selected, [...selected, "shape"], [...selected, "region"]]) {
    const travel = getIn(document, [...path, "travel"]);
    const values: JsonObject = { ...schema.filled(document, path), ...(travel && { travel }) };
    // The operator "formula" has a position too, which is each particle's.
    const isPlace = (key: string) => values[key] && schema.at(document, [...path, key])?.field.stage !== "particle";
    const placeKey = ["center", "position"].find(isPlace);
    if (!placeKey) continue;
    const isSize = (key: string) => {
      const field = schema.at(document, [...path, key])?.field;
      return field?.unit === "m" && ["number", "vector"].includes(field.kind) && !NOT_SIZES.includes(key);
    };
    const sizes = Object.keys(values).filter((key) => values[key] !== undefined && isSize(key));
    const sizeKeys = typeof values.scale === "number" ? ["scale"] : sizes;
    return { path, values, placeKey, sizeKeys, outer, world: outer.clone().multiply(matrixOf(values)) };
  }
  return effect && selected.length > 2 ? placementOf(schema, document, effect) : undefined;
}

/** One for each thing that moves: an effect that a selected parent carries is left out. */
export function placementsOf(schema: Schema, document: Json, selection: Path[]): Placement[] {
  const all = selection.flatMap((path) => placementOf(schema, document, path) ?? []);
  const movers = all.filter(({ path }) => path.length === 2 && effectOf(path)).map(({ path }) => path[1]);
  const isCarried = ({ path }: Placement) =>
    effectOf(path) &&
    lineageOf(document, path[1])
      .slice(path.length === 2 ? 1 : 0)
      .some((name) => movers.includes(name));
  return [...new Map(all.map((each) => [each.path.join(), each])).values()].filter((each) => !isCarried(each));
}

export function pivotOf(placements: Placement[]): Vector3 {
  const sum = placements.reduce((total, { world }) => total.add(partsOf(world).position), new Vector3());
  return sum.divideScalar(placements.length || 1);
}

/** In the world, about the middle of the things; `grow` is along each thing's own axes. */
export interface Motion {
  move?: Vector3;
  turn?: Quaternion;
  grow?: Vector3;
}

function grown(key: string, size: Json, grow: Vector3): Json {
  const strongest = (...factors: number[]) =>
    factors.reduce((a, b) => (Math.abs(Math.log(b)) > Math.abs(Math.log(a)) ? b : a));
  if (Array.isArray(size)) return listOf(vectorOf(size).multiply(grow));
  const factor = key === "scale" ? strongest(...grow) : key === "height" ? grow.y : strongest(grow.x, grow.z);
  return rounded(Number(size) * factor, 4);
}

export function changesFor(placements: Placement[], { move, turn, grow }: Motion): Change[] {
  const pivot = pivotOf(placements);
  return placements.flatMap(({ path, values, placeKey, sizeKeys, outer, world }) => {
    const now = partsOf(world);
    const travel = partsOf(travelOf(values));
    const fields: JsonObject = {};
    if (move || placements.length > 1) {
      const offset = now.position.sub(pivot).applyQuaternion(turn ?? new Quaternion());
      const place = offset
        .multiply(grow ?? new Vector3(1, 1, 1))
        .add(pivot)
        .add(move ?? new Vector3());
      fields[placeKey] = listOf(place.applyMatrix4(outer.clone().invert()).sub(travel.position));
    }
    if (turn && values.rotation)
      fields.rotation = degreesOf(partsOf(outer).turn.multiply(travel.turn).invert().multiply(turn).multiply(now.turn));
    if (grow) for (const key of sizeKeys) fields[key] = grown(key, values[key], grow);
    return Object.entries(fields).map(([key, value]) => ({ path: [...path, key], value }));
  });
}

/** Leaves out the changes that would change nothing, or replace a formula. */
export function effective(schema: Schema, document: Json, changes: Change[]): Change[] {
  return sparingFormulas(document, changes).filter(
    ({ path, value }) => !equal(schema.at(document, path)?.value, value),
  );
}
