/** The triangles of picture/geometry.h, for three.js. */
import { BufferAttribute, BufferGeometry, InterleavedBuffer, InterleavedBufferAttribute } from "three";
import type { Prop } from "./description.ts";
import { PROP_TYPES } from "./generated.ts";
import { allocated, floats, floatsAt, type Pointer, shared, wordsAt } from "./shared.ts";

const VERTEX_FLOATS = 7;

/** Copies the mote_geometry at `at` into `geometry`. */
export function fill(geometry: BufferGeometry, at: Pointer): BufferGeometry {
  const [vertices, vertexBytes, , , indices, indexBytes] = wordsAt(allocated(at), 6);
  const buffer = new InterleavedBuffer(floatsAt(vertices, vertexBytes / 4).slice(), VERTEX_FLOATS);
  return geometry
    .setIndex(new BufferAttribute(wordsAt(indices, indexBytes / 4).slice(), 1))
    .setAttribute("position", new InterleavedBufferAttribute(buffer, 3, 0))
    .setAttribute("normal", new InterleavedBufferAttribute(buffer, 3, 3))
    .setAttribute("slot", new InterleavedBufferAttribute(buffer, 1, 6));
}

/** Undefined for a model, and for a type that only a later version knows. */
export function propGeometry(prop: Prop): BufferGeometry | undefined {
  const { type, size = [1, 1, 1], radius = 0.5, height = 1, thickness = 0.1 } = prop;
  const kind = PROP_TYPES.indexOf(type);
  if (kind < 0 || type === "model") return undefined;
  return fill(new BufferGeometry(), shared.mote_js_prop_geometry(kind, floats(size), radius, height, thickness));
}
