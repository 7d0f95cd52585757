/** Undo and redo of this user's own edits. A value that someone else has changed since is left as they have it. */
import { type Change, diff, getIn, type Json, type Path, pointerOf, samePath, startsWith } from "./json.ts";
import type { Schema } from "./schema.ts";
import { Signal } from "./signal.ts";
import type { Problem, Store, WriteOptions } from "./store.ts";

const MOST_ENTRIES = 500;

interface Step {
  path: Path;
  before?: Json;
  after?: Json;
}

interface Entry {
  label: string;
  gesture?: string;
  steps: Step[];
  /** The steps as of the last write that the server took, and how many writes it has yet to answer. */
  taken: Step[];
  unanswered: number;
}

export interface Outcome {
  label: string;
  /** What others have changed since, and was left alone. */
  skipped: Path[];
  problem?: Problem;
}

const lowerCase = (path: Path) => path.map((key) => key.trim().toLowerCase());

export class History {
  readonly changed = new Signal();
  readonly #schema: Schema;
  readonly #store: Store;
  #done: Entry[] = [];
  #undone: Entry[] = [];

  constructor(schema: Schema, store: Store) {
    this.#schema = schema;
    this.#store = store;
  }

  get undoLabel(): string | undefined {
    return this.#done.at(-1)?.label;
  }

  get redoLabel(): string | undefined {
    return this.#undone.at(-1)?.label;
  }

  /** All the edits of one gesture, such as a drag, are undone together. */
  edit(label: string, changes: Change[], options: WriteOptions = {}): Promise<Problem | undefined> {
    const last = this.#done.at(-1);
    const goesOn = options.gesture !== undefined && last?.gesture === options.gesture;
    const entry = goesOn ? last : { label, gesture: options.gesture, steps: [], taken: [], unanswered: 0 };
    if (!goesOn) this.#done = [...this.#done.slice(1 - MOST_ENTRIES), entry];
    this.#undone = [];
    return this.#write(entry, changes, options);
  }

  undo(): Promise<Outcome | undefined> {
    return this.#reverse(this.#done, this.#undone);
  }

  redo(): Promise<Outcome | undefined> {
    return this.#reverse(this.#undone, this.#done);
  }

  async #reverse(from: Entry[], to: Entry[]): Promise<Outcome | undefined> {
    const entry = from.pop();
    if (!entry) return undefined;
    const { label } = entry;
    const { document } = this.#store;
    const fieldOf = ({ path }: Step) => this.#schema.at(document, path)?.field;
    const stale = entry.steps.filter((step) => {
      const field = fieldOf(step);
      return !field || !this.#schema.same(field, this.#valueAt(document, step.path), step.after);
    });
    // Taking back half of a move would leave two things, or none.
    const isWhole = stale.length > 0 && entry.steps.some((step) => fieldOf(step)?.isEntry);
    const steps = isWhole ? [] : entry.steps.filter((step) => !stale.includes(step));
    const skipped = stale.map(({ path }) => path);
    if (steps.length === 0) {
      this.changed.emit();
      return { label, skipped };
    }
    const opposite: Entry = { label, steps: [], taken: [], unanswered: 0 };
    to.push(opposite);
    const changes = steps.map(({ path, before }) => ({ path, value: before }));
    return { label, skipped, problem: await this.#write(opposite, changes, {}) };
  }

  async #write(entry: Entry, changes: Change[], options: WriteOptions): Promise<Problem | undefined> {
    const earlier = this.#store.document;
    for (const { path, value } of options.unchecked ? [] : changes) {
      const step = entry.steps.find((each) => samePath(each.path, path));
      const before = step ? step.before : this.#valueAt(earlier, path);
      entry.steps = [...entry.steps.filter((each) => each !== step), { path, before, after: value }];
    }
    const steps = entry.steps;
    entry.unanswered++;
    const written = this.#store.write(changes, options);
    this.changed.emit();
    const problem = await written;

    // The server stores a clean form of what it is sent, and that is what later values are compared with.
    const { confirmed } = this.#store;
    if (!problem && options.unchecked) entry.taken = this.#stepsBetween(earlier, confirmed, changes);
    else if (!problem) entry.taken = steps.map((step) => ({ ...step, after: this.#valueAt(confirmed, step.path) }));
    if (--entry.unanswered > 0) return problem;
    entry.steps = entry.taken;
    if (entry.steps.length === 0) {
      this.#done = this.#done.filter((each) => each !== entry);
      this.#undone = this.#undone.filter((each) => each !== entry);
      this.changed.emit();
    }
    return problem;
  }

  #stepsBetween(earlier: Json, later: Json, changes: Change[]): Step[] {
    const asked = changes.map(({ path }) => lowerCase(path));
    const isAsked = (path: Path) => asked.some((each) => startsWith(path, each) || startsWith(each, path));
    return diff(earlier, later)
      .filter(({ path }) => isAsked(lowerCase(path)))
      .map(({ path, value }) => ({ path, before: getIn(earlier, path), after: value }));
  }

  /** As stored; but one number of a vector or a random quantity has a value even when the whole is unset. */
  #valueAt(document: Json, path: Path): Json | undefined {
    const isPart = pointerOf(this.#schema.widen(document, { path, value: 0 }).path) !== pointerOf(path);
    return isPart ? this.#schema.at(document, path)?.value : getIn(document, path);
  }
}
