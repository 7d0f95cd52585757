import { NO_STATS, type Stats } from "../client/types.ts";
import { TICK_RATE } from "../picture.ts";
import { type Engine, need, type Pointer } from "./engine.ts";
import { SLICE, type Source, seconds, soon } from "./source.ts";

/** Time beyond this, in seconds, is skipped instead of simulated: nobody else is watching. */
const LONGEST_GAP = 0.5;

/** Plays a compiled scene on its own clock. */
export class Player implements Source {
  readonly #engine: Engine;
  readonly #compiled: Uint8Array;
  #player: Pointer = 0;
  #clock = { tick: 0, at: seconds(), speed: 0 };
  #seeking?: symbol;

  constructor(engine: Engine, compiled: Uint8Array) {
    this.#engine = engine;
    this.#compiled = compiled;
    this.#rewind();
  }

  setSpeed(speed: number): void {
    this.#clock = { tick: this.#tick, at: seconds(), speed };
  }

  /** A later seek takes over from one that is under way. */
  async seek(tick: number): Promise<void> {
    const turn = Symbol();
    this.#seeking = turn;
    if (tick < this.#tick) this.#rewind();
    while (!this.#workToward(tick, SLICE)) {
      await new Promise<void>(soon);
      if (this.#seeking !== turn) return;
    }
    this.#seeking = undefined;
    this.setSpeed(this.#clock.speed);
  }

  draw(detail: () => Pointer): Pointer {
    if (this.#seeking) return 0;
    const { speed } = this.#clock;
    const due = Math.floor(this.playoutTick(seconds()));
    const reached = this.#workToward(Math.min(due, this.#tick + Math.ceil(LONGEST_GAP * TICK_RATE * speed)), 4 * SLICE);
    if (!reached || this.#tick < due) this.setSpeed(speed);
    return this.#engine.exports.mote_player_draw(this.#player, detail());
  }

  playoutTick(now: number): number {
    const { tick, at, speed } = this.#clock;
    return tick + (now - at) * TICK_RATE * speed;
  }

  stats(): Stats {
    return {
      ...NO_STATS,
      mode: "local",
      tick: this.#tick,
      particles: this.#engine.exports.mote_js_player_particles(this.#player),
      speed: this.#clock.speed,
      catchingUp: this.#seeking !== undefined,
      memoryBytes: this.#engine.memoryBytes,
    };
  }

  get #tick(): number {
    return this.#engine.exports.mote_js_player_tick(this.#player);
  }

  #rewind(): void {
    const { exports } = this.#engine;
    if (this.#player) exports.mote_player_destroy(this.#player);
    this.#player = this.#engine.withCopy(this.#compiled, (at) => exports.mote_player_create(at, this.#compiled.length));
    if (!this.#player) throw new Error("This is not a compiled scene, or there is no memory for it.");
  }

  /** False when `budget` seconds ran out first. */
  #workToward(tick: number, budget: number): boolean {
    const deadline = seconds() + budget;
    while (this.#tick < tick && seconds() < deadline) {
      need(this.#engine.exports.mote_js_player_advance(this.#player, tick, 1));
    }
    return this.#tick >= tick;
  }
}
