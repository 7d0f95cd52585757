import { DataTexture, LinearFilter, LinearMipmapLinearFilter, RepeatWrapping } from "three";
import { NOISE_SIZE } from "./generated.ts";
import { allocated, shared, wordsAt } from "./shared.ts";

let texels: Uint8Array | undefined;

/** The texture of mote_noise_texels. */
export function createNoise(): DataTexture {
  if (!texels) {
    const at = allocated(shared.mote_noise_texels());
    texels = new Uint8Array(wordsAt(at, NOISE_SIZE ** 2).slice().buffer);
    shared.mote_release(at);
  }
  const texture = new DataTexture(texels, NOISE_SIZE, NOISE_SIZE);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.needsUpdate = true;
  return texture;
}
