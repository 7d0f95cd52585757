/**
 * Reads a picture's sprites back from the GPU. Drawing needs only a sample of them on the page, so this serves a program
 * that asks for them all without warning. It waits for the GPU, and so is not for every frame.
 */
import { RGBAIntegerFormat, UnsignedIntType, type WebGLRenderer, WebGLRenderTarget } from "three";
import fragment from "../../shaders/readback.frag" with { type: "text" };
import { SPRITE_BYTES } from "../picture.ts";
import type { StoredBatch } from "../protocol/store.ts";
import type { ScenePicture } from "../render/description.ts";
import { Pass } from "../render/pass.ts";
import type { StoreTexture } from "../render/store-texture.ts";

const SPRITE_WORDS = SPRITE_BYTES / 4;
/** What readback.frag writes for each item: its sprite, whether it shows, and its place in the order of birth. */
const ITEM_WORDS = 16;
const [SHOWS, PLACE] = [SPRITE_WORDS, SPRITE_WORDS + 1];
const ITEMS_IN_ROW = 256;
const MOST_ROWS = 512;

function oldestFirst(items: Uint32Array): Uint32Array {
  const shown: number[] = [];
  for (let at = 0; at < items.length; at += ITEM_WORDS) if (items[at + SHOWS]) shown.push(at);
  shown.sort((a, b) => items[a + PLACE] - items[b + PLACE]);
  const sprites = new Uint32Array(shown.length * SPRITE_WORDS);
  for (let to = 0; to < sprites.length; to++)
    sprites[to] = items[shown[Math.floor(to / SPRITE_WORDS)] + (to % SPRITE_WORDS)];
  return sprites;
}

function readItems(
  renderer: WebGLRenderer,
  store: StoreTexture,
  { first, items, uniforms, formulas }: StoredBatch,
): Uint32Array {
  const gl = renderer.getContext() as WebGL2RenderingContext;
  const [width, rows] = [(ITEMS_IN_ROW * ITEM_WORDS) / 4, Math.ceil(items / ITEMS_IN_ROW)];
  const options = { format: RGBAIntegerFormat, type: UnsignedIntType, depthBuffer: false };
  const target = new WebGLRenderTarget(width, Math.min(rows, MOST_ROWS), options);
  const pass = new Pass(fragment, { defines: formulas ? { LOOK_FORMULAS: formulas } : {} });
  const words = new Uint32Array(rows * width * 4);
  const before = [renderer.getRenderTarget(), renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()] as const;
  const isInXr = renderer.xr.enabled;
  renderer.xr.enabled = false;
  for (let row = 0; row < rows; row += MOST_ROWS) {
    pass.draw(renderer, target, {
      uStore: store.uniform.value,
      uBatch: uniforms,
      uFirst: first,
      uCount: items,
      uFirstItem: row * ITEMS_IN_ROW,
      uItemsInRow: ITEMS_IN_ROW,
    });
    const height = Math.min(rows - row, MOST_ROWS);
    gl.readPixels(0, 0, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words, row * width * 4);
  }
  renderer.xr.enabled = isInXr;
  renderer.setRenderTarget(...before);
  target.dispose();
  pass.dispose();
  return words;
}

/** `picture`, which is the store's last, with every sprite that is drawn. Undefined while the context is lost. @internal */
export function readBack(
  renderer: WebGLRenderer,
  store: StoreTexture,
  picture: ScenePicture,
): ScenePicture | undefined {
  const isSample = picture.batches.map(({ count, live }, index) => {
    const { items, uniforms } = picture.stored[index];
    // A batch that is stored as sprites has no uniforms.
    return count < live && items > 0 && uniforms[0] > 0;
  });
  if (!isSample.includes(true)) return picture;
  if (renderer.getContext().isContextLost() || !store.readyFor(renderer)) return undefined;
  const parts = picture.batches.map(({ first, count }, index) =>
    isSample[index]
      ? oldestFirst(readItems(renderer, store, picture.stored[index]))
      : new Uint32Array(picture.sprites, first * SPRITE_BYTES, count * SPRITE_WORDS),
  );
  const words = new Uint32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let spriteCount = 0;
  const batches = picture.batches.map((batch, index) => {
    const [first, count] = [spriteCount, parts[index].length / SPRITE_WORDS];
    words.set(parts[index], first * SPRITE_WORDS);
    spriteCount += count;
    return { ...batch, first, count };
  });
  return { ...picture, sprites: words.buffer, spriteCount, batches };
}
