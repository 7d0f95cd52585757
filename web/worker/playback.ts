import { decode } from "cborg";
import { type DetailLimit, TICK_RATE } from "../picture.ts";
import type { LocalEdit, SentPicture } from "../protocol/messages.ts";
import type { StoreRequest } from "../protocol/store.ts";
import { NO_STATS, type Stats } from "../protocol/types.ts";
import { type Engine, need, type Pointer } from "./engine.ts";
import { FrameClock } from "./frame-clock.ts";
import { applyEdit } from "./local-edits.ts";
import { postNotifications } from "./notifications.ts";
import { whyRefused } from "./refusal.ts";
import { SLICE, type Source, seconds, soon } from "./source.ts";

/** Time beyond this, in seconds, is skipped instead of simulated: nobody else is watching. */
const LONGEST_GAP = 0.5;

/** Plays a compiled scene on its own clock. */
export class Playback implements Source {
  readonly #engine: Engine;
  readonly #compiled: Uint8Array;
  readonly #assets = new Map<string, Uint8Array>();
  /** The last tick: a recording has one. */
  readonly #end: number;
  #playback: Pointer = 0;
  #clock = { tick: 0, at: seconds(), speed: 0 };
  readonly #frames = new FrameClock();
  #seeking?: symbol;

  constructor(engine: Engine, compiled: Uint8Array) {
    this.#engine = engine;
    this.#compiled = compiled;
    this.#rewind();
    this.#keepAssets(compiled);
    const length = engine.exports.mote_js_playback_length(this.#playback);
    this.#end = length < 0 ? Number.POSITIVE_INFINITY : length;
  }

  asset(hash: string): Uint8Array | undefined {
    return this.#assets.get(hash);
  }

  setSpeed(speed: number): void {
    this.#clock = { tick: this.#tick, at: seconds(), speed };
  }

  /** A later seek takes over from one that is under way. */
  async seek(wanted: number): Promise<void> {
    const tick = Math.min(wanted, this.#end);
    const turn = Symbol();
    this.#seeking = turn;
    // A recording goes back by its bookmarks. A scene starts afresh, since its bookmarks may hold added effects.
    if (tick < this.#tick && Number.isFinite(this.#end)) this.#step(tick);
    else if (tick < this.#tick) this.#rewind();
    while (!this.#workToward(tick, SLICE)) {
      await new Promise<void>(soon);
      if (this.#seeking !== turn) return;
    }
    this.#seeking = undefined;
    this.setSpeed(this.#clock.speed);
  }

  /** Returns why it could not be done, if so. */
  editLocal(edit: LocalEdit): string | undefined {
    if (Number.isFinite(this.#end)) return "A recording cannot be changed.";
    const refusal = applyEdit(this.#engine, this.#playback, edit);
    if (!refusal && edit.compiled) this.#keepAssets(edit.compiled);
    return refusal;
  }

  draw(detail?: DetailLimit, store?: StoreRequest): SentPicture | null {
    if (this.#seeking) return null;
    const { speed } = this.#clock;
    const due = Math.floor(this.playoutTick(this.#frames.note(seconds(), store?.frameTime)));
    const reached = this.#workToward(Math.min(due, this.#tick + Math.ceil(LONGEST_GAP * TICK_RATE * speed)), 4 * SLICE);
    if (!reached || this.#tick < due) this.setSpeed(speed);
    const at = this.#engine.exports.mote_playback_draw(this.#playback, this.#engine.writeDetail(detail, store));
    return at ? this.#engine.readPicture(at) : null;
  }

  playoutTick(now: number): number {
    const { tick, at, speed } = this.#clock;
    return Math.min(this.#end, tick + (now - at) * TICK_RATE * speed);
  }

  stats(): Stats {
    return {
      ...NO_STATS,
      mode: "local",
      tick: this.#tick,
      particles: this.#engine.exports.mote_js_playback_particles(this.#playback),
      speed: this.#tick < this.#end ? this.#clock.speed : 0,
      catchingUp: this.#seeking !== undefined,
      memoryBytes: this.#engine.memoryBytes,
    };
  }

  get #tick(): number {
    return this.#engine.exports.mote_js_playback_tick(this.#playback);
  }

  #rewind(): void {
    const { exports } = this.#engine;
    if (this.#playback) exports.mote_playback_destroy(this.#playback);
    this.#playback = this.#engine.withCopy(this.#compiled, (at) =>
      exports.mote_playback_create(at, this.#compiled.length),
    );
    if (!this.#playback) throw new Error(whyRefused(this.#engine, this.#compiled));
  }

  #keepAssets(compiled: Uint8Array): void {
    const { assets = {} }: { assets?: Record<string, Uint8Array> } = decode(compiled);
    for (const [hash, bytes] of Object.entries(assets)) this.#assets.set(hash, bytes);
  }

  #step(toward: number): void {
    const stepped = this.#engine.exports.mote_js_playback_advance(this.#playback, toward, 1);
    if (!stepped && Number.isFinite(this.#end)) throw new Error("The recording is damaged, or memory ran out.");
    need(stepped);
    // The ticks that a seek passes over are not shown, so nothing is told of them.
    if (!this.#seeking) postNotifications(this.#engine, this.#playback, this.#tick);
  }

  /** False when `budget` seconds ran out first. */
  #workToward(tick: number, budget: number): boolean {
    const deadline = seconds() + budget;
    while (this.#tick < tick && seconds() < deadline) this.#step(tick);
    return this.#tick >= tick;
  }
}
