/** What can be learnt about a batch from a few of its sprites. */
import { Vector3 } from "three";
import { type Batch, SPRITE_BYTES, SPRITE_OFFSET } from "../picture.ts";
import { toLinear } from "./color.ts";
import type { Look } from "./description.ts";
import type { Lamp } from "./environment.ts";

const LINEAR = Float32Array.from({ length: 256 }, (_, byte) => toLinear(byte / 255));
const LAMP_SAMPLES = 400;

export interface Sample {
  position: Vector3;
  size: number;
  aspect: number;
  speed: number;
  /** Linear, times alpha. */
  light: Vector3;
  alpha: number;
}

/** Visits at most `limit` sprites spread evenly through the batch. The sample is reused from call to call. */
export function sampleBatch(sprites: ArrayBuffer, batch: Batch, limit: number, visit: (sample: Sample) => void): void {
  const data = new DataView(sprites, batch.first * SPRITE_BYTES, batch.count * SPRITE_BYTES);
  const count = Math.min(limit, batch.count);
  const sample = { position: new Vector3(), size: 0, aspect: 1, speed: 0, light: new Vector3(), alpha: 0 };
  const velocity = new Vector3();
  const read = (vector: Vector3, at: number) =>
    vector.set(data.getFloat32(at, true), data.getFloat32(at + 4, true), data.getFloat32(at + 8, true));
  for (let i = 0; i < count; i++) {
    const at = Math.floor(((i + 0.5) * batch.count) / count) * SPRITE_BYTES;
    const color = data.getUint32(at + SPRITE_OFFSET.color, true);
    sample.aspect = data.getUint16(at + SPRITE_OFFSET.aspect, true) / 256;
    sample.speed = read(velocity, at + SPRITE_OFFSET.velocity).length();
    read(sample.position, at + SPRITE_OFFSET.position);
    sample.size = data.getFloat32(at + SPRITE_OFFSET.size, true);
    sample.alpha = (color >>> 24) / 255;
    sample.light.set(LINEAR[color & 255], LINEAR[(color >> 8) & 255], LINEAR[(color >> 16) & 255]);
    sample.light.multiplyScalar(sample.alpha);
    visit(sample);
  }
}

/** One lamp that gives the light of all the batch's sprites, as wide as they are spread. */
export function castLamp(sprites: ArrayBuffer, batch: Batch, look: Look, seed: number): Lamp | undefined {
  const { intensity, range, flicker } = look.light;
  if (intensity <= 0) return undefined;
  const color = new Vector3();
  const position = new Vector3();
  let total = 0;
  let squares = 0;
  sampleBatch(sprites, batch, LAMP_SAMPLES, (sample) => {
    const area = sample.size ** 2;
    const weight = area * (sample.light.x + sample.light.y + sample.light.z);
    color.addScaledVector(sample.light, area);
    position.addScaledVector(sample.position, weight);
    squares += weight * (sample.position.lengthSq() + area / 4);
    total += weight;
  });
  if (!(total > 0)) return undefined;
  position.divideScalar(total);
  color.multiplyScalar((intensity * look.brightness * batch.live) / Math.min(LAMP_SAMPLES, batch.count));
  const radius = Math.sqrt(Math.max(squares / total - position.lengthSq(), 1e-20));
  return { position, color, radius, range, flicker, seed };
}
