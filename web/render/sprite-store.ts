/** One batch's sprites on the GPU, in the layout that shaders/lib/sprites.glsl reads. */
import { DataTexture, RGBAIntegerFormat, UnsignedIntType, type Vector3 } from "three";
import { type Batch, SPRITE_BYTES } from "../picture.ts";

const WORDS = SPRITE_BYTES / 4;
const ROW = 512;
const BUCKETS = 1 << 14;

const starts = new Uint32Array(BUCKETS + 1);
let depths = new Float32Array(0);

/** Copies sprites far to near along `forward`. A counting sort: linear, and stable so that ties do not flicker. */
function copySorted(from: Uint32Array, to: Uint32Array, forward: Vector3): void {
  const count = from.length / WORDS;
  const floats = new Float32Array(from.buffer, from.byteOffset, from.length);
  if (depths.length < count) depths = new Float32Array(count * 2);
  let near = Infinity;
  let far = -Infinity;
  for (let i = 0; i < count; i++) {
    depths[i] = floats[i * WORDS] * forward.x + floats[i * WORDS + 1] * forward.y + floats[i * WORDS + 2] * forward.z;
    near = Math.min(near, depths[i]);
    far = Math.max(far, depths[i]);
  }
  const scale = (BUCKETS - 1) / Math.max(far - near, 1e-9);
  starts.fill(0);
  for (let i = 0; i < count; i++) {
    depths[i] = ((far - depths[i]) * scale) | 0;
    starts[depths[i] + 1]++;
  }
  for (let bucket = 1; bucket < BUCKETS; bucket++) starts[bucket] += starts[bucket - 1];
  for (let i = 0; i < count; i++) {
    const place = starts[depths[i]]++ * WORDS;
    for (let word = 0; word < WORDS; word++) to[place + word] = from[i * WORDS + word];
  }
}

export class SpriteStore {
  readonly uniform = { value: null as DataTexture | null };
  private own?: Uint32Array;

  /** Takes the batch as it is, or sorted for a camera that looks along `forward`. */
  load(sprites: ArrayBuffer, { first, count }: Batch, forward?: Vector3): void {
    const texture = this.textureFor(count);
    const length = texture.image.height * ROW * WORDS;
    const start = first * SPRITE_BYTES;
    if (!forward && start + length * 4 <= sprites.byteLength) {
      texture.image.data = new Uint32Array(sprites, start, length);
    } else {
      const source = new Uint32Array(sprites, start, count * WORDS);
      this.own ??= new Uint32Array(length);
      if (forward) copySorted(source, this.own, forward);
      else this.own.set(source);
      texture.image.data = this.own;
    }
    texture.needsUpdate = true;
  }

  dispose(): void {
    this.uniform.value?.dispose();
    this.uniform.value = null;
    this.own = undefined;
  }

  private textureFor(count: number): DataTexture {
    const rows = Math.ceil(count / ROW);
    const present = this.uniform.value;
    if (present && present.image.height >= rows && present.image.height <= rows * 2 + 2) return present;
    this.dispose();
    const height = Math.ceil(rows * 1.2);
    this.uniform.value = new DataTexture(null, (ROW * WORDS) / 4, height, RGBAIntegerFormat, UnsignedIntType);
    return this.uniform.value;
  }
}
