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
function addOctave(sum: Float32Array, cells: number, seed: number, weight: number, billows: boolean): void {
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
    const value = below * (1 - v) + above * v;
    sum[i] += weight * (billows ? Math.hypot(value, 0.06) : value);
  }
}

const CHANNELS = [
  { cells: [4, 9, 19, 37], falloff: 0.5, billows: true },
  { cells: [4, 9, 17, 35], falloff: 0.45, billows: false },
  { cells: [5, 10, 21], falloff: 0.45, billows: false },
  { cells: [16, 37, 79], falloff: 0.8, billows: false },
];

let texels: Uint8Array | undefined;

function makeTexels(): Uint8Array {
  const bytes = new Uint8ClampedArray(SIZE * SIZE * 4);
  CHANNELS.forEach(({ cells, falloff, billows }, channel) => {
    const sum = new Float32Array(SIZE * SIZE);
    for (const [octave, count] of cells.entries()) {
      addOctave(sum, count, channel * 8 + octave + 1, falloff ** octave, billows);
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
