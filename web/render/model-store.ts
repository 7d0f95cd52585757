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

  /** Undefined for a model that only a later version knows. */
  get({ model, pieces }: { model?: string | null; pieces?: number }): ModelGeometry | undefined {
    return this.made.get(meshKey(model ?? "rock", pieces ?? 1));
  }

  dispose(): void {
    this.set();
  }
}
