/** Looks into a replica: back through its past, at where its effects stand, and at single particles. */

import { SPRITE_OFFSET, type Vec3 } from "../picture.ts";
import type { Calls, Particle } from "../protocol/messages.ts";
import { type Engine, need, type Pointer } from "./engine.ts";
import type { Moment, Pose } from "./pose.ts";
import { SLICE, seconds, soon } from "./source.ts";

/** host/wasm/inspection.c */
interface Exports {
  mote_js_keep_past(replica: Pointer, budget: number): Pointer;
  mote_js_rewind_reach(past: Pointer): Pointer;
  mote_js_rewind_seek(past: Pointer, tick: number, maxTicks: number): number;
  mote_js_rewind_leave(past: Pointer): void;
  mote_js_probe(replica: Pointer, system: number, id: number): Pointer;
  mote_js_pose(replica: Pointer, index: number): Pointer;
}

const NAME_BYTES = 65;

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

  async lookBack({ budget, tick }: Calls["lookBack"][0]): Promise<Moment> {
    const past = need(this.#exports.mote_js_keep_past(this.#replica, budget));
    if (tick === null) {
      this.#seeking = undefined;
      this.#exports.mote_js_rewind_leave(past);
    } else if (tick !== undefined) {
      await this.#seek(past, Math.max(0, tick));
    }
    const struct = this.#engine.struct(this.#exports.mote_js_rewind_reach(past));
    const [oldest, newest, shown, bytes] = [0, 8, 16, 24].map((offset) => struct.getFloat64(offset, true));
    return { oldest, newest, shown, bytes, poses: this.#poses() };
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

  #poses(): Pose[] {
    const poses: Pose[] = [];
    for (;;) {
      const at = this.#exports.mote_js_pose(this.#replica, poses.length);
      if (!at) return poses;
      const struct = this.#engine.struct(at);
      const vector = (offset: number) => [0, 4, 8].map((axis) => struct.getFloat32(offset + axis, true)) as Vec3;
      const name = (offset: number) =>
        String.fromCharCode(...new Uint8Array(struct.buffer, struct.byteOffset + offset, NAME_BYTES)).split("\0")[0];
      poses.push({
        name: name(84),
        parent: name(84 + NAME_BYTES) || undefined,
        position: vector(0),
        rotation: vector(12),
        scale: struct.getFloat32(24, true),
        travel: struct.getUint32(80, true)
          ? [...vector(40), 0, ...vector(52), 0, ...vector(64), 0, ...vector(28), 1]
          : undefined,
      });
    }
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
