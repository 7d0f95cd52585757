import type { Client, DetailLimit, Picture } from "../client/index.ts";
import type { ScenePicture } from "../render/description.ts";

/** Pictures come at about the tick rate at most; a faster display moves their sprites on between them. */
const PICTURE_MILLISECONDS = 12;
/** When pictures stop coming, sprites coast for this many ticks and then stand still. */
const LONGEST_COAST = 15;

/** Keeps one picture of a client's on show, and the next on its way. */
export class Feed {
  picture?: ScenePicture;
  #asking = false;
  #askedAt = Number.NEGATIVE_INFINITY;
  #closed = false;

  constructor(
    private readonly client: Client,
    private readonly show: (picture: ScenePicture, previous?: ScenePicture) => void,
  ) {}

  /** Call before drawing a frame, so that the worker makes the next picture meanwhile. */
  ask(time: number, detail: () => DetailLimit | undefined): void {
    if (this.#asking || time - this.#askedAt < PICTURE_MILLISECONDS) return;
    this.#asking = true;
    this.#askedAt = time;
    this.client.draw(detail()).then(
      (picture) => {
        this.take(picture);
        this.#asking = false;
      },
      (error) => {
        if (!["closed", "failed"].includes(this.client.status.state)) throw error;
      },
    );
  }

  take(picture: Picture | null): void {
    if (!picture || this.#closed) return;
    const previous = this.picture;
    this.picture = picture as ScenePicture;
    this.show(this.picture, previous);
    if (previous) this.client.recycle(previous);
  }

  /** The tick, with its fraction, to draw the picture at. */
  tickAt(time: number): number {
    const tick = this.picture?.tick ?? 0;
    return tick + Math.max(-LONGEST_COAST, Math.min(LONGEST_COAST, this.client.playoutTick(time) - tick));
  }

  /** A picture that is still on its way will not be shown. */
  close(): void {
    this.#closed = true;
  }
}
