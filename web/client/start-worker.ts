/** Starts the worker that the server serves beside this script. The npm package has web/package/start-worker.ts instead. */
export function startWorker(): { worker: Worker; wasm: string | Uint8Array } {
  const script = new URL("worker.js", import.meta.url);
  const wasm = new URL("replica.wasm", import.meta.url).href;
  if (script.origin === location.origin) return { worker: new Worker(script), wasm };
  // A worker must come from the page's own origin, but may then load a script from any.
  const url = URL.createObjectURL(new Blob([`importScripts(${JSON.stringify(script)})`], { type: "text/javascript" }));
  const worker = new Worker(url);
  URL.revokeObjectURL(url);
  return { worker, wasm };
}
