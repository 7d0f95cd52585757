/** Uploaded textures, fetched once by hash and kept while they are in use and for a while after. */
import { LinearMipmapLinearFilter, Texture } from "three";
import { decodeUpright } from "./upright.ts";

export type LoadAsset = (hash: string) => Promise<Blob>;

const KEPT_UNUSED = 16;
const RETRY_MS = 3000;

/** Every WebGL 2 device takes textures with sides this long. */
const SAFE_SIDE = 2048;

/** Shrinks an image that is too large for the device. three.js would too, but it would undo the premultiplying. */
async function fitted(bitmap: ImageBitmap, premultiplyAlpha: PremultiplyAlpha): Promise<ImageBitmap> {
  const { width, height } = bitmap;
  if (Math.max(width, height) <= SAFE_SIDE) return bitmap;
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  const longest = gl?.getParameter(gl.MAX_TEXTURE_SIZE) ?? SAFE_SIDE;
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  if (Math.max(width, height) <= longest) return bitmap;
  const size = { resizeWidth: Math.min(width, longest), resizeHeight: Math.min(height, longest) };
  return createImageBitmap(bitmap, { ...size, resizeQuality: "high", premultiplyAlpha }).finally(() => bitmap.close());
}

interface Entry {
  texture?: Texture<ImageBitmap>;
  /** When to ask for it: never while it is loading or loaded. */
  dueAt: number;
  usedIn: number;
}

export class Images {
  private readonly entries = new Map<string, Entry>();
  private frame = 0;

  constructor(private readonly loadAsset: LoadAsset) {}

  /** The image, premultiplied unless it already is; undefined until it has loaded. Ask in every frame that needs it. */
  get(hash: string, isPremultiplied: boolean): Texture | undefined {
    const key = `${hash}/${isPremultiplied}`;
    const entry = this.entries.get(key) ?? { dueAt: 0, usedIn: 0 };
    this.entries.set(key, entry);
    entry.usedIn = this.frame;
    if (performance.now() >= entry.dueAt) void this.load(key, entry, hash, isPremultiplied);
    return entry.texture;
  }

  /** Ends a frame, and frees the images that have gone unused the longest. */
  sweep(): void {
    if (this.entries.size > KEPT_UNUSED) {
      const unused = [...this.entries].filter(([, entry]) => entry.usedIn < this.frame);
      for (const [key] of unused.sort((a, b) => b[1].usedIn - a[1].usedIn).slice(KEPT_UNUSED)) this.drop(key);
    }
    this.frame++;
  }

  dispose(): void {
    for (const key of this.entries.keys()) this.drop(key);
  }

  private drop(key: string): void {
    const texture = this.entries.get(key)?.texture;
    texture?.dispose();
    texture?.image.close();
    this.entries.delete(key);
  }

  private async load(key: string, entry: Entry, hash: string, isPremultiplied: boolean): Promise<void> {
    entry.dueAt = Infinity;
    try {
      const premultiplyAlpha = isPremultiplied ? "none" : "premultiply";
      const bitmap = await fitted(await decodeUpright(await this.loadAsset(hash), premultiplyAlpha), premultiplyAlpha);
      if (this.entries.get(key) !== entry) return bitmap.close();
      entry.texture = new Texture(bitmap);
      entry.texture.minFilter = LinearMipmapLinearFilter;
      entry.texture.needsUpdate = true;
    } catch (error) {
      console.warn(`Mote could not load the texture ${hash}, and will try again:`, error);
      entry.dueAt = performance.now() + RETRY_MS;
    }
  }
}
