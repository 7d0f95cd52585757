/** Follows one particle for as long as it lives. */

import type { Picture } from "../../picture.ts";
import type { Particle } from "../../protocol/messages.ts";
import { Signal } from "../model/signal.ts";
import type { Editor } from "../session/editor.ts";
import { tell } from "../ui/toasts.ts";
import { type ParticleHit, spritesOf } from "./picking.ts";

const POLL_MILLISECONDS = 30;

export interface Followed extends ParticleHit {
  /** Its last known values. */
  particle?: Particle;
  isAlive: boolean;
}

export class Probe {
  readonly changed = new Signal<Followed>();
  readonly chosen = new Signal();
  followed?: Followed;

  constructor(
    readonly editor: Editor,
    readonly picture: () => Picture | undefined,
  ) {}

  /** It goes on asking after the particle's death, since looking back can bring it to life. */
  async choose({ effect, system, id }: ParticleHit): Promise<void> {
    const followed: Followed = { effect, system, id, isAlive: true };
    this.followed = followed;
    this.chosen.emit();
    while (this.followed === followed) {
      const particle = await this.editor.client.probe(effect, system, id).catch(() => null);
      const isNews = followed.isAlive || particle;
      Object.assign(followed, { particle: particle ?? followed.particle, isAlive: Boolean(particle) });
      if (isNews && this.followed === followed) this.changed.emit(followed);
      await new Promise((done) => setTimeout(done, POLL_MILLISECONDS * (particle ? 1 : 5)));
    }
  }

  chooseNewest(): void {
    const [collection, effect, , system] = this.editor.selection.at(-1) ?? [];
    const isWanted = (each: string, inner: string) =>
      collection !== "effects" || ((effect ?? each) === each && (system ?? inner) === inner);
    let newest: (ParticleHit & { age: number }) | undefined;
    for (const sprite of spritesOf(this.picture(), isWanted)) if (!newest || sprite.age < newest.age) newest = sprite;
    if (newest) this.choose(newest);
    else tell("The selection has no particles just now.");
  }
}
