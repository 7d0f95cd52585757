/**
 * The texture from which shaders read every batch. picture/gpu_store.h decides what is in it, and most pictures bring only
 * what has changed. So it keeps track of which renderers have been given every picture since the last whole one, and
 * asks for another whole one, by taking a new id, when one turns up that has not.
 */
import { Box2, DataTexture, RGBAIntegerFormat, UnsignedIntType, Vector2, type WebGLRenderer } from "three";
import { STORE_TEXELS, type Upload } from "../protocol/store.ts";

/** A browser passes this many rows on through memory that it keeps, where for more it would map new memory each time. */
const ROWS_AT_ONCE = 32;
/** A renderer is given up when only others have drawn for this many pictures. */
const IDLE_PICTURES = 120;

let lastId = 0;

const textureOf = (data: Uint32Array | null, rows: number) =>
  new DataTexture(data, STORE_TEXELS, rows, RGBAIntegerFormat, UnsignedIntType);

export class StoreTexture {
  readonly uniform = { value: null as DataTexture | null };
  id = ++lastId;
  /** The least that WebGL 2 allows, until a renderer says more. */
  maxRows = STORE_TEXELS;
  private upload?: Upload;
  private pictures = 0;
  /** three.js makes a renderer's `properties` anew when a lost context comes back, which tells that its copy is gone. */
  private readonly holders = new Map<WebGLRenderer, { properties: unknown; drewAt: number }>();

  /** Takes every picture's upload, and reads it until the next. */
  set(upload: Upload): void {
    this.upload = upload;
    this.pictures++;
    if (upload.rows !== this.uniform.value?.image.height) {
      this.uniform.value?.dispose();
      this.uniform.value = textureOf(null, upload.rows);
      this.uniform.value.source.dataReady = false;
      this.uniform.value.needsUpdate = true;
    }
    const latest = Math.max(...[...this.holders.values()].map(({ drewAt }) => drewAt));
    for (const [renderer, { properties, drewAt }] of this.holders) {
      if (properties === renderer.properties && latest - drewAt < IDLE_PICTURES) this.send(renderer, upload);
      else this.holders.delete(renderer);
    }
    if (this.holders.size === 0) this.id = ++lastId;
  }

  /** Call before drawing from it. False when this renderer must wait for a later picture. */
  readyFor(renderer: WebGLRenderer): boolean {
    const { properties, capabilities } = renderer;
    if (this.holders.get(renderer)?.properties !== properties) {
      this.maxRows = Math.min(...[renderer, ...this.holders.keys()].map((each) => each.capabilities.maxTextureSize));
      if (!this.upload?.isWhole || this.upload.rows > capabilities.maxTextureSize) {
        this.id = ++lastId;
        return false;
      }
      this.send(renderer, this.upload);
    }
    this.holders.set(renderer, { properties, drewAt: this.pictures });
    return true;
  }

  dispose(): void {
    this.uniform.value?.dispose();
    this.uniform.value = null;
    this.upload = undefined;
    this.holders.clear();
  }

  private send(renderer: WebGLRenderer, { runs, texels }: Upload): void {
    const rowWords = STORE_TEXELS * 4;
    const source = textureOf(null, 0);
    const region = new Box2(new Vector2(), new Vector2(STORE_TEXELS, 0));
    let sent = 0;
    for (const { first, rows } of runs) {
      for (let done = 0; done < rows; done += region.max.y, sent += region.max.y) {
        source.image.height = region.max.y = Math.min(rows - done, ROWS_AT_ONCE);
        source.image.data = new Uint32Array(texels, sent * rowWords * 4, region.max.y * rowWords);
        renderer.copyTextureToTexture(source, this.uniform.value as DataTexture, region, new Vector2(0, first + done));
      }
    }
  }
}
