/**
 * The values that params have in the running scene, where they are not the document's. A drag sets them live and ends
 * with one write. Other people's live values are followed through their events.
 */
import { LatestSender, liveValuesIn } from "../../pages/params.ts";
import type { ServerEvent } from "../../protocol/types.ts";
import { equal, getIn, type Json, type Path, pathOf, pointerOf } from "../model/json.ts";
import { Signal } from "../model/signal.ts";
import { addressOf, type Store } from "../model/store.ts";
import type { EditorClient } from "./client.ts";

/** A restart or a write of the same value ends a live one, and no event says which. So they are read this often, in ms. */
const RECHECK = 2000;

interface Heard {
  value: Json;
  /** The document's value at the time. Once that changes, the live one is over. */
  stored: Json | undefined;
}

const pointerOfParam = ({ effect, name }: { effect?: string; name: string }) =>
  pointerOf([...(effect ? ["effects", effect] : []), "params", name]);

export class LiveParams {
  readonly changed = new Signal();
  readonly #client: EditorClient;
  readonly #store: Store;
  readonly #sender = new LatestSender();
  /** Both by the param's pointer. This user's own are kept until their write has been answered. */
  readonly #heard = new Map<string, Heard>();
  readonly #own = new Map<string, { value?: Json }>();
  #recheck?: ReturnType<typeof setTimeout>;

  constructor(client: EditorClient, store: Store) {
    this.#client = client;
    this.#store = store;
    client.on("event", (event) => this.#hear(event));
    let wasCurrent = false;
    store.changed.on(() => {
      if (store.isCurrent && !wasCurrent) this.#read(true);
      wasCurrent = store.isCurrent;
      for (const [pointer, { stored }] of this.#heard)
        if (!equal(stored, this.#storedAt(pointer))) this.#heard.delete(pointer);
    });
  }

  /** Undefined unless it has been set live. */
  valueOf(param: Path): Json | undefined {
    return (this.#own.get(pointerOf(param)) ?? this.#heard.get(pointerOf(param)))?.value;
  }

  isOwn(param: Path): boolean {
    return this.#own.has(pointerOf(param));
  }

  /** Shows everyone the value and stores nothing. A preset does not run, so its value only shows here. */
  preview(param: Path, value: Json): void {
    this.#own.set(pointerOf(param), { value });
    if (param[0] !== "presets" && this.#store.isCurrent) this.#sender.send(() => this.#put(param, value));
    this.changed.emit();
  }

  /** Ends a preview with `write`. With none, or one that fails, the running scene goes back to `stored`. */
  async settle(param: Path, stored: Json | undefined, write?: () => Promise<boolean>): Promise<void> {
    const pointer = pointerOf(param);
    const wasLive = param[0] !== "presets" && this.valueOf(param) !== undefined;
    // The document has the value from here on, and the events of the last previews are still to come.
    const own = {};
    this.#own.set(pointer, own);
    this.#sender.cancel();
    const isWritten = await write?.();
    if (!isWritten && wasLive && this.#store.isCurrent) await this.#put(param, stored ?? "");
    if (this.#own.get(pointer) === own) this.#own.delete(pointer);
    this.#heard.delete(pointer);
    this.changed.emit();
  }

  /** A live value is of use only now, so one that fails is not sent again. */
  #put(param: Path, value: Json): Promise<unknown> {
    return this.#client.request("PUT", `${addressOf(param)}?live`, value).catch(() => undefined);
  }

  #storedAt(pointer: string): Json | undefined {
    return getIn(this.#store.confirmed, [...pathOf(pointer), "value"]);
  }

  #note(pointer: string, value: Json): void {
    const stored = this.#storedAt(pointer);
    if (equal(value, stored)) this.#heard.delete(pointer);
    else this.#heard.set(pointer, { value, stored });
    this.#recheck ??= setTimeout(() => {
      this.#recheck = undefined;
      if (this.#heard.size > 0) this.#read(false);
    }, RECHECK);
    this.changed.emit();
  }

  #hear(event: ServerEvent): void {
    if (event.event === "edit" && event.live)
      for (const each of liveValuesIn(event)) this.#note(pointerOfParam(each), each.value as Json);
  }

  async #read(takesNew: boolean): Promise<void> {
    const before = new Map(this.#heard);
    for (const control of await this.#client.controls().catch(() => [])) {
      const pointer = pointerOfParam(control);
      const heard = this.#heard.get(pointer);
      const isWanted = !control.preset && heard === before.get(pointer) && (takesNew || heard);
      if (isWanted && control.value !== null) this.#note(pointer, control.value as Json);
    }
  }
}
