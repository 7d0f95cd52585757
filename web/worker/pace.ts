import type { DetailLimit } from "../picture.ts";

/** Below this, pictures are not what keeps the simulation behind. */
const FEWEST = 30_000;
/** While the simulation is behind, pictures get one part in this many of the worker's time. */
const TIME_PARTS = 10;
/** In seconds. A picture that the system held up must not stop the next for long. */
const LONGEST_WAIT = 5;
/** Being behind for less than this many seconds is a hiccup. */
const HICCUP = 0.1;
/** Losing this many more ticks shows that pictures are still too large. */
const FURTHER_TICKS = 6;
/** A limit this high asks for every particle, however slow. */
const UNLIMITED = 1e9;

/**
 * Pictures and the simulation share the worker, and the simulation comes first. While it is behind, pictures come less
 * often, and each time that it falls behind, or further behind, they hold fewer particles. So a device gives up
 * simulating only when that alone is too much for it.
 */
export class Pace {
  #most = Number.POSITIVE_INFINITY;
  #behindSince?: number;
  /** How many ticks behind it was when pictures were last made smaller; 0 once it has caught up. */
  #cutAt = 0;
  #nextPicture = 0;

  /** Whether a picture may be made now. Times are in seconds. */
  allows(now: number, ticksBehind: number, particles: number): boolean {
    const isBehind = ticksBehind > 0;
    this.#behindSince = isBehind ? (this.#behindSince ?? now) : undefined;
    if (!isBehind) {
      this.#most *= 1.005;
      this.#cutAt = 0;
    }
    if (now - (this.#behindSince ?? now) < HICCUP) return true;
    // Not while it gains, since a long catching up, as after a join, says no more than a short one.
    if (!this.#cutAt || ticksBehind > this.#cutAt + FURTHER_TICKS) {
      this.#most = Math.max(FEWEST, Math.min(this.#most, particles) * 0.7);
      this.#cutAt = ticksBehind;
    }
    return now >= this.#nextPicture;
  }

  limit(detail?: DetailLimit): DetailLimit | undefined {
    if (!detail || detail.maxSprites >= UNLIMITED || this.#most >= UNLIMITED) return detail;
    return { ...detail, maxSprites: Math.min(detail.maxSprites || UNLIMITED, Math.round(this.#most)) };
  }

  notePicture(began: number, ended: number): void {
    this.#nextPicture = began + Math.min((ended - began) * TIME_PARTS, LONGEST_WAIT);
  }
}
