import type { DetailLimit } from "../picture.ts";
import type { SentPicture } from "../protocol/messages.ts";
import type { StoreRequest } from "../protocol/store.ts";
import type { Stats } from "../protocol/types.ts";

/** Where pictures come from: a stream or a local player. */
export interface Source {
  /** A picture of the present, or null when there is nothing new. */
  draw(detail?: DetailLimit, store?: StoreRequest): SentPicture | null;
  /** Undefined between streams, when there is no clock. */
  playoutTick(now: number): number | undefined;
  stats(): Stats;
}

/** The worker's monotonic clock. */
export function seconds(): number {
  return performance.now() / 1000;
}

/** The longest that the engine runs before the worker hears its messages again, in seconds. */
export const SLICE = 0.012;

const turns = new MessageChannel();
const waiting: (() => void)[] = [];
turns.port1.onmessage = () => waiting.shift()?.();

/** Runs `task` after the messages already queued. Unlike a nested timeout, it adds no 4 ms. */
export function soon(task: () => void): void {
  waiting.push(task);
  turns.port2.postMessage(null);
}
