/** Starts the worker from this module's own text, so that no bundler has a file to find or copy. */

/** scripts/package.js fills these in. The engine is compressed with zstd, in base64. */
declare const WORKER_SOURCE: string;
declare const ENGINE: string;

let url: string | undefined;
let wasm: Uint8Array | undefined;

export function startWorker(): { worker: Worker; wasm: Uint8Array } {
  url ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  wasm ??= Uint8Array.from(atob(ENGINE), (character) => character.charCodeAt(0));
  return { worker: new Worker(url), wasm };
}
