/** Draws one batch: a system's particles, or their trails. */

import { Box3, Mesh, type RawShaderMaterial, Vector3 } from "three";
import type { Batch } from "../picture.ts";
import type { Block, BlockKind, Blocks } from "./blocks.ts";
import type { Look } from "./description.ts";
import { BOUNDS_SAMPLES, MOST_SMOOTH_SPHERES, MOST_THINNING_GAIN } from "./generated.ts";
import type { Images } from "./images.ts";
import type { ViewVolume } from "./lighting.ts";
import { createLookMaterial, isModel, lookUniforms, type Program } from "./look-materials.ts";
import type { ModelGeometry } from "./model-store.ts";
import { setUniforms, type Uniforms } from "./programs.ts";
import { sampled, shared } from "./shared.ts";
import { SpriteStore } from "./sprite-store.ts";

export class BatchMesh extends Mesh<Block | ModelGeometry, RawShaderMaterial> {
  look!: Look;
  /** Batches are drawn in falling order of this. */
  depth = 0;
  drawn = false;
  private readonly store = new SpriteStore();
  readonly box = new Box3();
  private readonly sortedAlong = new Vector3();
  private sprites!: ArrayBuffer;
  private batch!: Batch;
  private loaded = false;
  private gain = 1;

  constructor(
    readonly program: Program,
    common: Uniforms,
    private readonly blocks: Blocks,
  ) {
    super(blocks.get("quad"), createLookMaterial(program, { ...common }));
    this.material.uniforms.uSprites = this.store.uniform;
    this.frustumCulled = false;
  }

  setBatch(sprites: ArrayBuffer, batch: Batch, look: Look, turn: number[], model?: ModelGeometry): void {
    if (look !== this.look) setUniforms(this.material.uniforms, lookUniforms(look, this.program));
    this.look = look;
    this.sprites = sprites;
    this.batch = batch;
    this.loaded = false;
    this.gain = this.program.kind === "ribbon" ? 1 : Math.min(batch.live / batch.count, MOST_THINNING_GAIN);
    this.geometry = (isModel(this.program) && model) || this.blocks.get(this.blockKind());
    setUniforms(this.material.uniforms, { uTurn: turn, uMesh: model?.texture ?? null });
    this.box.min.fromArray(batch.low);
    this.box.max.fromArray(batch.high);
    const { uAnchor, uLength } = this.material.uniforms;
    const reach = [uAnchor.value[0], look.facing === "velocity" ? (look.stretch ?? 0) : 0, ...uLength.value];
    this.box.expandByScalar(shared.mote_batch_margin(...sampled(sprites, batch, BOUNDS_SAMPLES), ...reach));
    setUniforms(this.material.uniforms, { uCount: batch.count, uBlock: this.geometry.copies, uGain: this.gain });
  }

  /** Readies it for a camera, or hides it when it is out of sight or its image has not come. */
  prepare({ frustum, eye, forward }: ViewVolume, images: Images): void {
    const { blend, kind, texture } = this.program;
    const image = texture === "image" ? images.get(this.look.texture ?? "", blend === "premultiplied") : null;
    setUniforms(this.material.uniforms, { uImage: image ?? null });
    this.visible = image !== undefined && frustum.intersectsBox(this.box);
    if (!this.visible) return;

    // Light that adds counts as being at the front of its box, so a fire shows through the smoke round it.
    const size = new Vector3(...this.batch.high).sub(new Vector3(...this.batch.low));
    const thickness = Math.abs(size.x * forward.x) + Math.abs(size.y * forward.y) + Math.abs(size.z * forward.z);
    this.depth = this.box.getCenter(size).sub(eye).dot(forward) - (blend === "additive" ? thickness / 2 : 0);

    const sorted = kind === "sprite" && this.look.sort && (blend === "alpha" || blend === "premultiplied");
    if (this.loaded && (!sorted || this.sortedAlong.dot(forward) > 0.9999)) return;
    this.store.load(this.sprites, this.batch, sorted ? forward : undefined);
    this.sortedAlong.copy(forward);
    this.loaded = true;
  }

  /** Scales all that it draws, until the next call. */
  setStrength(strength: number): void {
    this.material.uniforms.uGain.value = this.gain * strength;
  }

  override onBeforeRender(): void {
    this.geometry.cover(this.program.kind === "surface" ? this.batch.count / 4 : this.batch.count);
    this.drawn = true;
  }

  /** Frees all but the material. */
  release(): void {
    this.removeFromParent();
    this.store.dispose();
  }

  private blockKind(): BlockKind {
    if (this.program.kind !== "solid") return "quad";
    const shape = this.look.shape ?? "cube";
    return shape === "sphere" && this.batch.count > MOST_SMOOTH_SPHERES ? "coarse-sphere" : shape;
  }
}
