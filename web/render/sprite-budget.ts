/** How many sprites this machine can draw at a good frame rate, learnt from the time between frames. */

const MOST = 4_000_000;
/** Below this, the sprites are not what makes a frame slow. */
const LEAST = 60_000;
const SLOW_MS = 45;
const QUICK_MS = 24;
/** Frames this far apart are too few to come down by small steps. */
const CRAWLING_MS = 250;
/** One longer gap is a hidden tab or a shader being compiled. */
const PAUSE_MS = 2000;

export class SpriteBudget {
  sprites = MOST;
  private lastFrame = -Infinity;
  private hasPaused = false;
  private interval = QUICK_MS;

  get isSlow(): boolean {
    return this.interval > SLOW_MS;
  }

  /** Call once a frame, with the time in milliseconds and the number of sprites in it. */
  frame(now: number, drawn: number): void {
    const elapsed = now - this.lastFrame;
    this.lastFrame = now;
    const isPause = elapsed > PAUSE_MS && !this.hasPaused;
    this.hasPaused = elapsed > PAUSE_MS && Number.isFinite(elapsed);
    if (isPause) return;
    this.interval += (Math.min(elapsed, SLOW_MS * 3) - this.interval) * 0.1;
    if (this.isSlow && elapsed > SLOW_MS && drawn > LEAST) {
      const step = Math.max(SLOW_MS / elapsed, elapsed > CRAWLING_MS ? 0.25 : 0.7);
      this.sprites = Math.max(LEAST, Math.min(this.sprites, drawn) * step);
    } else if (this.interval < QUICK_MS) {
      this.sprites = Math.min(MOST, this.sprites * 1.01);
    }
  }
}
