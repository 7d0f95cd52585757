export class Signal<Value = void> {
  readonly #listeners = new Set<(value: Value) => void>();

  on(listener: (value: Value) => void): void {
    this.#listeners.add(listener);
  }

  emit(value: Value): void {
    for (const listener of this.#listeners) listener(value);
  }
}

/** Runs `task` soon after a call, and at most once in `milliseconds`. */
export function throttled(milliseconds: number, task: () => void): () => void {
  let isPlanned = false;
  let lastRun = Number.NEGATIVE_INFINITY;
  const run = () => {
    isPlanned = false;
    lastRun = performance.now();
    task();
  };
  return () => {
    if (isPlanned) return;
    isPlanned = true;
    const wait = lastRun + milliseconds - performance.now();
    if (wait > 0) setTimeout(run, wait);
    else queueMicrotask(run);
  };
}
