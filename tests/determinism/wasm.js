// native.c for the wasm build: node wasm.js MODULE SCENE...
import { readFileSync } from "node:fs";

const [modulePath, ...scenes] = process.argv.slice(2);
const { exports: wasm } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(modulePath)));

for (const path of scenes) {
  const compiled = readFileSync(path);
  const copy = wasm.mote_allocate(compiled.length);
  new Uint8Array(wasm.memory.buffer, copy).set(compiled);
  const trace = wasm.test_trace_scene(copy, compiled.length);
  if (!trace) throw new Error(`${path}: not a compiled scene, or out of memory`);
  const members = [...new BigUint64Array(wasm.memory.buffer, trace, 5)];
  console.log(members.map((member) => member.toString(16).padStart(16, "0")).join(" "));
}
