/** The share of the display's resolution at each step down. The renderer limits the number of sprites by itself. */
const LEVELS = [1, 0.8, 0.65, 0.5];

/** Milliseconds. A display that runs at 30 Hz is not slow. */
const SLOW_FRAME = 38;
const FAST_FRAME = 20;
const SPAN = 1000;
const LEAST_FRAMES = 5;

/** Chooses how many pixels to draw from how long frames take. */
export class Quality {
  #index = 0;
  #frames: number[] = [];
  #elapsed = 0;
  #fastSpans = 0;
  /** Fast spans needed for a step up. It doubles when one proves too much, so that the picture does not seesaw. */
  #patience = 4;
  #steppedUp = false;

  get resolution(): number {
    return LEVELS[this.#index];
  }

  get isReduced(): boolean {
    return this.#index > 0;
  }

  /** Takes the time between two frames. It goes by the median, which a shader's compiling or a hidden tab leaves be. */
  record(milliseconds: number): void {
    this.#frames.push(milliseconds);
    this.#elapsed += milliseconds;
    if (this.#elapsed < SPAN || this.#frames.length < LEAST_FRAMES) return;
    const median = this.#frames.sort((a, b) => a - b)[this.#frames.length >> 1];
    this.#frames = [];
    this.#elapsed = 0;

    this.#fastSpans = median < FAST_FRAME ? this.#fastSpans + 1 : 0;
    if (median > SLOW_FRAME && this.#index < LEVELS.length - 1) {
      this.#index++;
      if (this.#steppedUp) this.#patience *= 2;
      this.#steppedUp = false;
    } else if (this.#fastSpans >= this.#patience && this.#index > 0) {
      this.#index--;
      this.#fastSpans = 0;
      this.#steppedUp = true;
    }
  }
}
