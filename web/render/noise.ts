/** The tiling noise that smoke, flame, water and surfaces are cut from. Every viewer makes the same one. */
import { DataTexture, LinearFilter, LinearMipmapLinearFilter, RepeatWrapping } from "three";

const SIZE = 256;

/** Uniform in [0, 1). */
export function unitHash(key: number): number {
  let x = Math.imul(key ^ (key >>> 16), 0x45d9f3b);
  x = Math.imul(x ^ (x >>> 16), 0x45d9f3b);
  return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
}

/** Adds one octave of gradient noise with `cells` cells across. */
function addOctave(sum: Float32Array, cells: number, seed: number, weight: number): void {
  const angles = Array.from({ length: cells * cells }, (_, i) => unitHash(seed * 65537 + i) * 2 * Math.PI);
  const gx = angles.map(Math.cos);
  const gy = angles.map(Math.sin);
  const slope = (column: number, row: number, dx: number, dy: number) => {
    const corner = (row % cells) * cells + (column % cells);
    return gx[corner] * dx + gy[corner] * dy;
  };
  for (let i = 0; i < sum.length; i++) {
    const x = ((i % SIZE) * cells) / SIZE;
    const y = (Math.floor(i / SIZE) * cells) / SIZE;
    const column = Math.floor(x);
    const row = Math.floor(y);
    const dx = x - column;
    const dy = y - row;
    const u = dx * dx * (3 - 2 * dx);
    const v = dy * dy * (3 - 2 * dy);
    const below = slope(column, row, dx, dy) * (1 - u) + slope(column + 1, row, dx - 1, dy) * u;
    const above = slope(column, row + 1, dx, dy - 1) * (1 - u) + slope(column + 1, row + 1, dx - 1, dy - 1) * u;
    sum[i] += weight * (below * (1 - v) + above * v);
  }
}

/** Adds one octave of rounded heaps, like a cauliflower's: the highest of the domes round scattered points. */
function addBillows(sum: Float32Array, cells: number, seed: number, weight: number): void {
  const heights = new Float32Array(sum.length).fill(-1);
  const cell = SIZE / cells;
  for (let i = 0; i < cells * cells; i++) {
    const [u, v, lift] = [0, 1, 2].map((part) => unitHash(seed * 65537 + i * 3 + part));
    const centerX = ((i % cells) + u) * cell;
    const centerY = (Math.floor(i / cells) + v) * cell;
    for (let y = Math.ceil(centerY - cell); y < centerY + cell; y++) {
      for (let x = Math.ceil(centerX - cell); x < centerX + cell; x++) {
        const at = ((y + SIZE) % SIZE) * SIZE + ((x + SIZE) % SIZE);
        heights[at] = Math.max(heights[at], lift * 0.2 - (1.2 * ((x - centerX) ** 2 + (y - centerY) ** 2)) / cell ** 2);
      }
    }
  }
  for (let i = 0; i < sum.length; i++) sum[i] += weight * heights[i];
}

const CHANNELS = [
  { cells: [7, 15, 31, 59], falloff: 0.42, add: addBillows },
  { cells: [4, 9, 17, 35], falloff: 0.45, add: addOctave },
  { cells: [5, 10, 21], falloff: 0.45, add: addOctave },
  { cells: [16, 37, 79], falloff: 0.8, add: addOctave },
];

let texels: Uint8Array | undefined;

function makeTexels(): Uint8Array {
  const bytes = new Uint8ClampedArray(SIZE * SIZE * 4);
  CHANNELS.forEach(({ cells, falloff, add }, channel) => {
    const sum = new Float32Array(SIZE * SIZE);
    for (const [octave, count] of cells.entries()) {
      add(sum, count, channel * 8 + octave + 1, falloff ** octave);
    }
    // Each channel has a mean of 0.5 and a standard deviation of 0.17.
    const mean = sum.reduce((total, value) => total + value) / sum.length;
    const deviation = Math.sqrt(sum.reduce((total, value) => total + (value - mean) ** 2, 0) / sum.length);
    for (let i = 0; i < sum.length; i++) bytes[i * 4 + channel] = 255 * (0.5 + (0.17 * (sum[i] - mean)) / deviation);
  });
  return new Uint8Array(bytes.buffer);
}

export function createNoise(): DataTexture {
  texels ??= makeTexels();
  const texture = new DataTexture(texels, SIZE, SIZE);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.needsUpdate = true;
  return texture;
}
