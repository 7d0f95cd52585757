import { TICK_RATE } from "../picture.ts";

/** A renderer shows a picture in the frame after the one in which it asks for it. */
export const FRAME_SECONDS = 1 / TICK_RATE;
/** A frame that is older than this, in seconds, no longer says when the next will come. */
const STALE = 4 * FRAME_SECONDS;

/**
 * The times of a renderer's frames, in seconds on the worker's clock. Frames are evenly spaced, but their requests are
 * taken up after varying waits. Going by the frames' own times gives each frame one tick, never none and then two.
 */
export class FrameClock {
  /** No request arrives before its frame, so the least difference seen is the most accurate. */
  #offset = Number.POSITIVE_INFINITY;
  #last = Number.NEGATIVE_INFINITY;

  /** The time to make a picture for. `frameTime` is in milliseconds on the page's clock. */
  note(now: number, frameTime?: number): number {
    if (frameTime === undefined) return now;
    const offset = now - frameTime / 1000;
    this.#offset = Math.min(this.#offset, offset);
    this.#last = now - Math.min(offset - this.#offset, STALE);
    return this.#last;
  }

  /** The time to simulate up to between pictures: the next frame's, so that its request finds its tick done. */
  next(now: number): number {
    return now - this.#last < STALE ? this.#last + FRAME_SECONDS : now;
  }
}
