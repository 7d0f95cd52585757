/** The mesh blocks of picture/geometry.h: many copies of one shape. Every batch draws with these same few. */
import { InstancedBufferGeometry, Sphere } from "three";
import { QUADS_IN_BLOCK, SOLIDS_IN_BLOCK } from "./generated.ts";
import { fill } from "./geometry.ts";
import { shared } from "./shared.ts";

/** In the order of mote_mesh_block_kind. */
const KINDS = ["cube", "tetrahedron", "sphere", "coarse-sphere", "quad"] as const;

export type BlockKind = (typeof KINDS)[number];

export class Block extends InstancedBufferGeometry {
  readonly copies: number;

  constructor(kind: BlockKind) {
    super();
    this.copies = kind === "quad" ? QUADS_IN_BLOCK : SOLIDS_IN_BLOCK;
    fill(this, shared.mote_js_block_geometry(KINDS.indexOf(kind)));
    // Shaders place a quad's corners by their numbers.
    if (kind === "quad") this.attributes = {};
    this.boundingSphere = new Sphere();
  }

  /** Makes the next draw cover `count` items. */
  cover(count: number): void {
    this.instanceCount = Math.ceil(count / this.copies);
    this.setDrawRange(0, (Math.min(count, this.copies) * (this.index?.count ?? 0)) / this.copies);
  }
}

export class Blocks {
  private readonly made = new Map<BlockKind, Block>();

  get(kind: BlockKind): Block {
    const block = this.made.get(kind) ?? new Block(kind);
    this.made.set(kind, block);
    return block;
  }

  dispose(): void {
    for (const block of this.made.values()) block.dispose();
    this.made.clear();
  }
}
