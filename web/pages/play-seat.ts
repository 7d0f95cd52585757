/** This page's place in the scene. It is taken at the first touch, so that those who only look leave room for others. */
import type { Player } from "../client/player.ts";
import { Refused } from "../client/requests.ts";
import type { Vec3 } from "../picture.ts";
import type { PlayerFields } from "../protocol/player.ts";

export type SeatState = "free" | "joining" | "playing" | "rejoining" | "full" | "refused" | "removed";

export class Seat {
  state: SeatState = "free";
  /** The server's words, for "refused" and "removed". */
  detail = "";
  player?: Player;
  #latest?: { position: Vec3; jump: boolean };
  #isWanted = false;

  constructor(
    private readonly join: (fields: Pick<PlayerFields, "position">) => Promise<Player>,
    private readonly changed: () => void,
  ) {}

  /** Only a new touch asks to join, so a drag across a full scene is one request. */
  touch(position: Vec3, isNew: boolean, time: number): void {
    this.#isWanted = true;
    if (this.player) this.player.move({ position, jump: isNew }, time);
    else if (this.state === "joining") this.#latest = { position, jump: isNew || Boolean(this.#latest?.jump) };
    else if (isNew && this.state !== "removed") this.#take(position);
  }

  /** The next touch joins again. */
  leave(): void {
    this.#isWanted = false;
    this.player?.leave();
  }

  async #take(position: Vec3): Promise<void> {
    this.#latest = undefined;
    this.#change("joining");
    try {
      this.#keep(await this.join({ position }));
    } catch (error) {
      this.#change(error instanceof Refused && error.status === 409 ? "full" : "refused", (error as Error).message);
    }
  }

  #keep(player: Player): void {
    const follow = () => {
      const { state, detail } = player.status;
      this.player = state === "playing" || state === "rejoining" ? player : undefined;
      this.#change(state === "left" ? "free" : state, detail);
    };
    player.on("status", follow);
    follow();
    if (!this.#isWanted) this.leave();
    else if (this.#latest) player.move(this.#latest);
  }

  #change(state: SeatState, detail = ""): void {
    this.state = state;
    this.detail = detail;
    this.changed();
  }
}
