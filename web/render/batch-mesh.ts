/** Draws one batch: a system's particles, or their trails. */
import { Box3, type Frustum, Mesh, type RawShaderMaterial, Vector3 } from "three";
import type { Batch } from "../picture.ts";
import type { Block, BlockKind, Blocks } from "./blocks.ts";
import type { Look } from "./description.ts";
import type { Images } from "./images.ts";
import { createLookMaterial, isModel, lookUniforms, type Program } from "./look-materials.ts";
import type { ModelGeometry } from "./model-store.ts";
import { setUniforms, type Uniforms } from "./programs.ts";
import { sampleBatch } from "./sampling.ts";
import { SpriteStore } from "./sprite-store.ts";

const MOST_SMOOTH_SPHERES = 1000;
/** Beyond this, making up for thinning would turn a haze into bright dots. */
const MOST_GAIN = 16;

/** A camera in the particles' own space. */
export interface ViewVolume {
  frustum: Frustum;
  eye: Vector3;
  forward: Vector3;
}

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
    shared: Uniforms,
    private readonly blocks: Blocks,
  ) {
    super(blocks.get("quad"), createLookMaterial(program, { ...shared }));
    this.material.uniforms.uSprites = this.store.uniform;
    this.frustumCulled = false;
  }

  setBatch(sprites: ArrayBuffer, batch: Batch, look: Look, turn: number[], model?: ModelGeometry): void {
    if (look !== this.look) setUniforms(this.material.uniforms, lookUniforms(look, this.program));
    this.look = look;
    this.sprites = sprites;
    this.batch = batch;
    this.loaded = false;
    this.gain = this.program.kind === "ribbon" ? 1 : Math.min(batch.live / batch.count, MOST_GAIN);
    this.geometry = (isModel(this.program) && model) || this.blocks.get(this.blockKind());
    setUniforms(this.material.uniforms, { uTurn: turn, uMesh: model?.texture ?? null });
    this.box.min.fromArray(batch.low);
    this.box.max.fromArray(batch.high);
    let reach = 0;
    const seconds = 0.1 + (look.facing === "velocity" ? (look.stretch ?? 0) : 0);
    const { uAnchor, uLength } = this.material.uniforms;
    // The box is of the picture's own tick and of upright squares, so allow for motion, stretch, anchors and turning.
    sampleBatch(sprites, batch, 16, ({ size, aspect, speed }) => {
      const sizes = 1 + Math.abs(uAnchor.value[0]) * aspect + 2 * Math.abs(uLength.value[0] + uLength.value[1] * speed);
      reach = Math.max(reach, size * sizes + 2 * speed * seconds);
    });
    this.box.expandByScalar(reach);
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
    return shape === "sphere" && this.batch.count > MOST_SMOOTH_SPHERES ? "rough-sphere" : shape;
  }
}
