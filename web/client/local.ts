import { Client, type ClientOptions } from "./client.ts";

export interface LocalOptions extends ClientOptions {
  /** What `mote compile` writes. */
  compiled: Uint8Array;
  paused?: boolean;
}

/** Plays a compiled scene with no server. Time passes only while pictures are asked for. */
export class LocalClient extends Client {
  constructor(options: LocalOptions) {
    super(options);
    this.command("load", options.compiled);
    this.setSpeed(options.paused ? 0 : 1);
  }

  /** 1 is real time and 0 pauses. */
  setSpeed(speed: number): void {
    if (!(speed >= 0 && Number.isFinite(speed))) throw new RangeError(`speed is ${speed}, and must be 0 or more`);
    this.command("setSpeed", speed);
  }

  /** Goes to a tick, earlier or later, by simulating every tick up to it. */
  async seek(tick: number): Promise<void> {
    if (!Number.isSafeInteger(tick) || tick < 0) throw new RangeError(`tick is ${tick}, and must be a whole number`);
    await this.call("seek", tick);
  }
}
