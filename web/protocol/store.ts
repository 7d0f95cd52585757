/** Pictures for Mote's own renderer, which keeps particles on the GPU. Mirrors picture/gpu_store.h and picture/upload.h. */
import type { Description, Picture, Vec3 } from "../picture.ts";

/** MOTE_STORE_TEXELS, and the words of a mote_batch_uniforms. */
export const STORE_TEXELS = 2048;
export const BATCH_UNIFORM_WORDS = 240;
export const EVERY_SPRITE = 2 ** 32 - 1;

/** A mote_gpu_store_request. */
export interface StoreRequest {
  id: number;
  maxRows: number;
  samples: number;
  forwards: Vec3[];
  /** For the worker: the time of the frame that asks, in milliseconds on the page's clock. */
  frameTime?: number;
}

/** A mote_upload, with its pieces gathered. */
export interface Upload {
  rows: number;
  isWhole: boolean;
  runs: { first: number; rows: number }[];
  /** The rows of the runs, end to end. It is reused as a picture's `sprites` is. */
  texels: ArrayBuffer;
}

/** A mote_stored_batch. Its uniforms lie in the upload's buffer, after the rows. */
export interface StoredBatch {
  drawn: number;
  gain: number;
  items: number;
  first: number;
  uniforms: Uint32Array;
  /** GLSL, or empty. */
  formulas: string;
}

export interface StoredPicture<D = Description> extends Picture<D> {
  upload: Upload;
  /** One for each batch. */
  stored: StoredBatch[];
  /** The request's, for each of which it is sorted. */
  forwards: Vec3[];
}

export const drawnIn = ({ stored }: StoredPicture<unknown>) => stored.reduce((sum, { drawn }) => sum + drawn, 0);
