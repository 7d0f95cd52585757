import { type DetailLimit, LiveClient, type Picture } from "../../client/index.ts";
import type { Particle, Reach } from "../../protocol/messages.ts";
import { TRAIL_SERIAL } from "../../render/description.ts";
import type { Moment, Pose } from "../../worker/pose.ts";

const PAST_BYTES = 256_000_000;

/** A live client that can look back, look at one particle, and leave systems out of its pictures. */
export class EditorClient extends LiveClient {
  /** Which systems are drawn, on this screen alone. */
  shows: (effect: string, system: string) => boolean = () => true;
  /** Of the effects in the last picture, while `wantsPoses`. */
  poses: Pose[] = [];
  wantsPoses = false;
  #picture?: Picture;
  #batches: Picture["batches"] = [];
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

  override async draw(detail?: DetailLimit): Promise<Picture | null> {
    const [picture, moment] = await Promise.all([
      super.draw(detail),
      this.wantsPoses ? (this.call("lookBack", { budget: PAST_BYTES }) as Promise<Moment>) : undefined,
    ]);
    this.poses = moment?.poses ?? [];
    if (!picture) return null;
    this.#picture = picture;
    this.#batches = picture.batches;
    return this.refilter() ?? null;
  }

  /** The last picture, with what `shows` allows now. */
  refilter(): Picture | undefined {
    if (!this.#picture) return undefined;
    const hidden = this.#picture.description.systems.filter(({ effect, system }) => !this.shows(effect, system));
    const serials = new Set(hidden.map(({ serial }) => serial));
    this.#picture.batches = this.#batches.map((batch) =>
      serials.has(batch.serial % TRAIL_SERIAL) ? { ...batch, count: 0, live: 0 } : batch,
    );
    return this.#picture;
  }
}
