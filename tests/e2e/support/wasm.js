// Runs the engine's wasm build in Node.
import { readFileSync } from "node:fs";

const PATH = process.env.MOTE_WASM ?? new URL("../../../build/wasm/replica.wasm", import.meta.url);
let compiledModule;

/** The exports of a new instance, which has its own memory. */
export function instantiate() {
  compiledModule ??= new WebAssembly.Module(readFileSync(PATH));
  return new WebAssembly.Instance(compiledModule).exports;
}

/** Plays a compiled scene: the bytes of `mote compile` or of GET /v1/presets/{name}/compiled. */
export function playInWasm(compiled, wasm = instantiate()) {
  const copy = wasm.mote_allocate(compiled.length) >>> 0;
  new Uint8Array(wasm.memory.buffer, copy).set(compiled);
  const playback = wasm.mote_playback_create(copy, compiled.length);
  wasm.mote_release(copy);
  if (!playback) throw new Error("not a compiled scene");
  return {
    wasm,
    /** Runs `ticks` more ticks. */
    step(ticks = 1) {
      if (!wasm.mote_js_playback_advance(playback, this.tick() + ticks, ticks)) throw new Error("out of memory");
      return this;
    },
    /** Goes to `tick`, earlier or later. False when that fails. */
    seek: (tick) => Boolean(wasm.mote_js_playback_advance(playback, tick, 2 ** 31)),
    /** Makes a picture, and returns how many sprites it has. */
    draw() {
      const picture = wasm.mote_playback_draw(playback, 0) >>> 0;
      if (!picture) throw new Error("out of memory");
      return new DataView(wasm.memory.buffer).getUint32(picture + 12, true);
    },
    tick: () => wasm.mote_js_playback_tick(playback),
    particles: () => wasm.mote_js_playback_particles(playback),
    emitted: () => wasm.mote_js_playback_emitted(playback),
    /** 16 hex digits, as `mote simulate` prints it. */
    hash: () => BigInt.asUintN(64, wasm.mote_js_playback_hash(playback)).toString(16).padStart(16, "0"),
    destroy: () => wasm.mote_playback_destroy(playback),
  };
}
