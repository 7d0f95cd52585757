/** The picture's meshes on the GPU, each uploaded when it is first drawn. */

import {
  Box3,
  BufferAttribute,
  type BufferGeometry,
  DataTexture,
  InstancedBufferGeometry,
  type Mesh,
  type RawShaderMaterial,
  RGBAIntegerFormat,
  Sphere,
  UnsignedIntType,
  Vector3,
} from "three";
import { type DrawnMesh, MESH_ROW, meshKey, piecesOf } from "../picture.ts";
import { MOST_BATCH_VERTICES } from "./generated.ts";

const warned = new Set<string>();

function warnOnce(text: string): void {
  if (!warned.has(text)) console.warn(text);
  warned.add(text);
}

export class ModelGeometry extends InstancedBufferGeometry {
  readonly copies = 1;
  readonly texture: DataTexture;
  /** Where each level of detail ends among the indices (picture/picture.h). */
  private readonly ends: number[];

  constructor({ texels, indices }: DrawnMesh, pieces: number) {
    super();
    this.ends = pieces === 1 ? [...new Set(texels.subarray(4, 8))] : [indices.length];
    this.texture = new DataTexture(texels, MESH_ROW, texels.length / 4 / MESH_ROW, RGBAIntegerFormat, UnsignedIntType);
    this.texture.needsUpdate = true;
    this.setIndex(new BufferAttribute(indices, 1));
    this.boundingSphere = new Sphere();
  }

  /** Makes the next draw cover `count` items. */
  cover(count: number): void {
    const levels = this.ends.map((end, level) => [this.ends[level - 1] ?? 0, end]);
    const [first, end] =
      levels.find(([from, to]) => (to - from) * count <= MOST_BATCH_VERTICES) ?? levels[levels.length - 1];
    this.setDrawRange(first, end - first);
    this.instanceCount = Math.min(count, Math.ceil(MOST_BATCH_VERTICES / (end - first || 1)));
    if (this.instanceCount < count)
      warnOnce("Mote leaves out a system's youngest models, since they pass 10 million triangles");
  }

  /** Makes a prop's mesh draw it once. */
  show(mesh: Mesh<BufferGeometry, RawShaderMaterial>, length: number): void {
    const boundingBox = new Box3().expandByPoint(new Vector3()).expandByScalar(length / 2);
    // The geometry has no positions, so three.js is given the mesh's own bounds.
    Object.assign(mesh, { boundingBox, boundingSphere: boundingBox.getBoundingSphere(new Sphere()) });
    mesh.material.uniforms.uMesh = { value: this.texture };
    mesh.onBeforeRender = () => this.cover(1);
  }

  override dispose(): void {
    super.dispose();
    this.texture.dispose();
  }
}

export class ModelStore {
  private meshes?: DrawnMesh[];
  private made = new Map<string, ModelGeometry>();

  set(meshes: DrawnMesh[] = []): void {
    if (meshes === this.meshes) return;
    this.meshes = meshes;
    const before = this.made;
    this.made = new Map(
      meshes.map((mesh) => [mesh.key, before.get(mesh.key) ?? new ModelGeometry(mesh, piecesOf(mesh.key))]),
    );
    for (const [key, geometry] of before) if (!this.made.has(key)) geometry.dispose();
  }

  /** Undefined for a model that only a later version knows, or that the picture had no room for. */
  get(use: { model?: string | null; pieces?: number; original?: boolean }): ModelGeometry | undefined {
    const model = use.model ?? "rock";
    // As mote_mesh_key in engine/models/models.h.
    const geometry = this.made.get(meshKey(use.original ? `@${model.slice(1)}` : model, use.pieces ?? 1));
    if (!geometry) warnOnce(`Mote does not draw the model ${model}: it is unknown, or the scene's models pass 64 MiB`);
    return geometry;
  }

  dispose(): void {
    this.set();
  }
}
