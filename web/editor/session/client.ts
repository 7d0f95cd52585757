import { type DetailLimit, LiveClient } from "../../client/index.ts";
import type { Particle, Reach } from "../../protocol/messages.ts";
import type { StoredPicture, StoreRequest } from "../../protocol/store.ts";
import { type ScenePicture, TRAIL_SERIAL } from "../../render/description.ts";
import type { Moment, Pose } from "../../worker/pose.ts";

const PAST_BYTES = 256_000_000;

/** A live client that can look back, look at one particle, and leave systems out of its pictures. */
export class EditorClient extends LiveClient {
  /** Which systems are drawn, on this screen alone. */
  shows: (effect: string, system: string) => boolean = () => true;
  /** Of the effects in the last picture, while `wantsPoses`. */
  poses: Pose[] = [];
  wantsPoses = false;
  #picture?: ScenePicture;
  #unfiltered: Pick<StoredPicture, "batches" | "stored"> = { batches: [], stored: [] };
  #reach: Reach = { oldest: -1, newest: -1, shown: -1, bytes: 0 };

  /** Shows `tick`, or with null the present; with neither, stays. The first call starts the recording. */
  async lookBack(tick?: number | null): Promise<Reach> {
    this.#reach = await this.call("lookBack", { budget: PAST_BYTES, tick });
    return this.#reach;
  }

  get isLookingBack(): boolean {
    return this.#reach.shown >= 0;
  }

  /** Null once it has died. */
  probe(effect: string, system: string, id: number): Promise<Particle | null> {
    const systems = this.#picture?.description.systems ?? [];
    const index = systems.findIndex((each) => each.effect === effect && each.system === system);
    return this.call("probe", { system: index, id });
  }

  override playoutTick(time?: number): number {
    return this.isLookingBack && this.#picture ? this.#picture.tick : super.playoutTick(time);
  }

  override async drawInto(store: StoreRequest, detail?: DetailLimit): Promise<StoredPicture | null> {
    const [picture, moment] = await Promise.all([
      super.drawInto(store, detail),
      this.wantsPoses ? (this.call("lookBack", { budget: PAST_BYTES }) as Promise<Moment>) : undefined,
    ]);
    this.poses = moment?.poses ?? [];
    if (!picture) return null;
    this.#picture = picture as ScenePicture;
    this.#unfiltered = { batches: picture.batches, stored: picture.stored };
    return this.refilter() ?? null;
  }

  /** The last picture, with what `shows` allows now. */
  refilter(): ScenePicture | undefined {
    if (!this.#picture) return undefined;
    const hidden = this.#picture.description.systems.filter(({ effect, system }) => !this.shows(effect, system));
    const serials = new Set(hidden.map(({ serial }) => serial));
    const { batches, stored } = this.#unfiltered;
    const isHidden = (index: number) => serials.has(batches[index].serial % TRAIL_SERIAL);
    this.#picture.batches = batches.map((batch, index) => (isHidden(index) ? { ...batch, count: 0, live: 0 } : batch));
    this.#picture.stored = stored.map((batch, index) => (isHidden(index) ? { ...batch, drawn: 0, items: 0 } : batch));
    return this.#picture;
  }
}
