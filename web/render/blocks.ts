/** The geometry of one instance: a block of quads or solids. Every batch draws with these same few. */
import {
  BoxGeometry,
  type BufferGeometry,
  Float32BufferAttribute,
  InstancedBufferGeometry,
  Sphere,
  SphereGeometry,
  TetrahedronGeometry,
} from "three";

export const QUADS_IN_BLOCK = 1024;

const SOLIDS = {
  cube: () => new BoxGeometry(),
  tetrahedron: () => new TetrahedronGeometry(0.5),
  sphere: () => new SphereGeometry(0.5, 24, 14),
  "rough-sphere": () => new SphereGeometry(0.5, 8, 6),
};
const SOLIDS_IN_BLOCK = 64;

export type BlockKind = "quad" | keyof typeof SOLIDS;

export class Block extends InstancedBufferGeometry {
  constructor(
    readonly copies: number,
    private readonly pattern: number[],
    vertices: number,
  ) {
    super();
    const index = Array.from({ length: copies }, (_, copy) => pattern.map((vertex) => copy * vertices + vertex));
    this.setIndex(index.flat());
    this.boundingSphere = new Sphere();
  }

  /** Makes the next draw cover `count` items. */
  cover(count: number): void {
    this.instanceCount = Math.ceil(count / this.copies);
    this.setDrawRange(0, Math.min(count, this.copies) * this.pattern.length);
  }
}

function blockOf(solid: BufferGeometry): Block {
  const vertices = solid.attributes.position.count;
  const pattern = solid.index ? [...solid.index.array] : [...Array(vertices).keys()];
  const block = new Block(SOLIDS_IN_BLOCK, pattern, vertices);
  const repeated = (values: (copy: number) => number[], size: number) =>
    new Float32BufferAttribute([...Array(SOLIDS_IN_BLOCK).keys()].flatMap(values), size);
  block.attributes = {
    position: repeated(() => [...solid.attributes.position.array], 3),
    normal: repeated(() => [...solid.attributes.normal.array], 3),
    slot: repeated((copy) => Array(vertices).fill(copy), 1),
  };
  return block;
}

export class Blocks {
  private readonly made = new Map<BlockKind, Block>();

  get(kind: BlockKind): Block {
    let block = this.made.get(kind);
    block ??= kind === "quad" ? new Block(QUADS_IN_BLOCK, [0, 1, 2, 2, 1, 3], 4) : blockOf(SOLIDS[kind]());
    this.made.set(kind, block);
    return block;
  }

  dispose(): void {
    for (const block of this.made.values()) block.dispose();
    this.made.clear();
  }
}
