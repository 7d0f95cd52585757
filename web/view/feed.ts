import { type Client, type DetailLimit, TICK_RATE } from "../client/index.ts";
import { drawnIn, type StoredPicture, type StoreRequest } from "../protocol/store.ts";
import type { ScenePicture } from "../render/description.ts";
import { MOST_EXTRAPOLATED_SECONDS } from "../render/generated.ts";
import { loadShared, shared } from "../render/shared.ts";

/** Pictures come at about the tick rate at most; a faster display moves their sprites on between them. */
const PICTURE_MILLISECONDS = 12;
const MOST_EXTRAPOLATED_TICKS = MOST_EXTRAPOLATED_SECONDS * TICK_RATE;

/** Keeps one picture of a client's on show, and the next on its way. */
export class Feed {
  picture?: ScenePicture;
  #asking = false;
  #askedAt = Number.NEGATIVE_INFINITY;
  #closed = false;

  constructor(
    private readonly client: Client,
    private readonly show: (picture: ScenePicture, previous?: ScenePicture) => void,
  ) {
    // A browser that refuses this module refuses the engine too, and the client's status then says why.
    loadShared().catch((error) => console.warn(`Mote cannot draw: ${error.message}`));
  }

  /** Call before drawing a frame, so that the worker makes the next picture meanwhile. */
  ask(time: number, store: () => StoreRequest, detail: () => DetailLimit | undefined): void {
    if (!shared || this.#asking || time - this.#askedAt < PICTURE_MILLISECONDS) return;
    this.#asking = true;
    this.#askedAt = time;
    this.client.drawInto({ ...store(), frameTime: time }, detail()).then(
      (picture) => {
        this.#take(picture);
        this.#asking = false;
      },
      (error) => {
        if (!["closed", "failed"].includes(this.client.status.state)) throw error;
      },
    );
  }

  /** Shows the present moment, in full. */
  async fetch(store: StoreRequest): Promise<void> {
    await loadShared();
    await this.client.drawInto(store).then((picture) => this.#take(picture));
  }

  #take(picture: StoredPicture | null): void {
    if (!picture || this.#closed) return;
    const previous = this.picture;
    this.picture = picture as ScenePicture;
    this.show(this.picture, previous);
    if (previous) this.client.recycle(previous);
  }

  /** Call with each frame that is drawn, for the client's stats. */
  noteFrame(): void {
    if (this.picture) this.client.noteFrame(this.picture.tick, drawnIn(this.picture));
  }

  /** The tick, with its fraction, to draw the picture at. */
  tickAt(time: number): number {
    const tick = this.picture?.tick ?? 0;
    return (
      tick + Math.max(-MOST_EXTRAPOLATED_TICKS, Math.min(MOST_EXTRAPOLATED_TICKS, this.client.playoutTick(time) - tick))
    );
  }

  /** A picture that is still on its way will not be shown. */
  close(): void {
    this.#closed = true;
  }
}
