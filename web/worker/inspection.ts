/** Looks into a replica: back through its past, and at single particles. */
import type { Calls, Particle, Reach } from "../client/messages.ts";
import { SPRITE_OFFSET, type Vec3 } from "../picture.ts";
import { type Engine, need, type Pointer } from "./engine.ts";
import { SLICE, seconds, soon } from "./source.ts";

/** host/wasm/inspection.c */
interface Exports {
  mote_js_keep_past(replica: Pointer, budget: number): Pointer;
  mote_js_rewind_reach(past: Pointer): Pointer;
  mote_js_rewind_seek(past: Pointer, tick: number, maxTicks: number): number;
  mote_js_rewind_leave(past: Pointer): void;
  mote_js_probe(replica: Pointer, system: number, id: number): Pointer;
}

export class Inspection {
  readonly #engine: Engine;
  readonly #exports: Exports;
  readonly #replica: Pointer;
  #seeking?: symbol;

  constructor(engine: Engine, replica: Pointer) {
    this.#engine = engine;
    this.#exports = engine.exports as unknown as Exports;
    this.#replica = replica;
  }

  /** While it is, the world on show is not yet the one asked for. */
  get isSeeking(): boolean {
    return this.#seeking !== undefined;
  }

  async lookBack({ budget, tick }: Calls["lookBack"][0]): Promise<Reach> {
    const past = need(this.#exports.mote_js_keep_past(this.#replica, budget));
    if (tick === null) {
      this.#seeking = undefined;
      this.#exports.mote_js_rewind_leave(past);
    } else if (tick !== undefined) {
      await this.#seek(past, Math.max(0, tick));
    }
    const struct = this.#engine.struct(this.#exports.mote_js_rewind_reach(past));
    const [oldest, newest, shown, bytes] = [0, 8, 16, 24].map((offset) => struct.getFloat64(offset, true));
    return { oldest, newest, shown, bytes };
  }

  probe({ system, id }: Calls["probe"][0]): Particle | null {
    const at = this.#exports.mote_js_probe(this.#replica, system, id);
    if (!at) return null;
    const struct = this.#engine.struct(at);
    const number = (offset: number) => struct.getFloat32(offset, true);
    const vector = (offset: number) => [0, 4, 8].map((axis) => number(offset + axis)) as Vec3;
    const [life, heat, energy, mass] = [48, 52, 56, 60].map(number);
    return {
      position: vector(SPRITE_OFFSET.position),
      velocity: vector(SPRITE_OFFSET.velocity),
      color: `#${struct.getUint32(SPRITE_OFFSET.color).toString(16).padStart(8, "0")}`,
      size: number(SPRITE_OFFSET.size),
      angle: number(SPRITE_OFFSET.angle),
      age: number(SPRITE_OFFSET.age),
      life,
      heat,
      energy,
      mass,
    };
  }

  /** In slices, so that the present keeps up meanwhile. A later seek takes over. */
  async #seek(past: Pointer, tick: number): Promise<void> {
    const turn = Symbol();
    this.#seeking = turn;
    for (let began = seconds(); !this.#exports.mote_js_rewind_seek(past, tick, 1); ) {
      if (seconds() - began < SLICE) continue;
      await new Promise<void>(soon);
      if (this.#seeking !== turn) return;
      began = seconds();
    }
    this.#seeking = undefined;
  }
}
