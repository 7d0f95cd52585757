import type { DetailLimit } from "../picture.ts";
import { Connection } from "../protocol/connection.ts";
import type { PlayerNews, SentPicture } from "../protocol/messages.ts";
import { OwnPlayers } from "../protocol/own-players.ts";
import type { StoreRequest } from "../protocol/store.ts";
import { NO_STATS, type ServerEvent, type Stats, type Status } from "../protocol/types.ts";
import { unwrap } from "../protocol/zstd.ts";
import { type Engine, need, type Pointer } from "./engine.ts";
import { FRAME_SECONDS, FrameClock } from "./frame-clock.ts";
import { Inspection } from "./inspection.ts";
import { ReplicaCopies } from "./local-copies.ts";
import { Pace } from "./pace.ts";
import { SLICE, type Source, seconds, soon } from "./source.ts";

/** The members of mote_replica_stats, in order. */
const MEMBERS = [
  "mode",
  "epoch",
  "tick",
  "particles",
  "viewers",
  "hashChecks",
  "hashMismatches",
  "resyncs",
  "speed",
  "delay",
  "roundTrip",
  "ready",
  "catchingUp",
  "checkedTick",
  "checkedHashHigh",
  "checkedHashLow",
  "tier",
] as const;

const PUMP_MILLISECONDS = 25;
const RATE_SECONDS = 3;

/** Each of these also sends the page fresh stats. */
export type StreamListener = (news: { status?: Status; event?: ServerEvent; player?: PlayerNews }) => void;

/** Keeps a replica in step with a server. Its own timer drives it, so a hidden tab builds up no backlog. */
export class Stream implements Source {
  readonly connection: Connection;
  readonly inspection: Inspection;
  readonly players: OwnPlayers;
  readonly #engine: Engine;
  readonly #tell: StreamListener;
  readonly #replica: Pointer;
  readonly #traffic = [{ at: seconds(), bytes: 0 }];
  readonly #pace = new Pace();
  readonly #frames = new FrameClock();
  #awaitingStart = false;
  #pumpQueued = false;
  #checks = 0;

  constructor(engine: Engine, tell: StreamListener) {
    const { exports } = engine;
    this.#engine = engine;
    this.#tell = tell;
    this.#replica = need(exports.mote_replica_create());
    this.inspection = new Inspection(engine, this.#replica);
    this.connection = new Connection(exports.mote_js_engine_version(), {
      opened: () => {
        exports.mote_replica_connected(this.#replica);
        this.#awaitingStart = true;
        this.#flush();
        this.players.opened();
      },
      closed: (detail, code) => this.players.closed(detail, code),
      received: (message) => this.#receive(message),
      announced: (event) => tell({ event }),
      changed: (status) => tell({ status }),
    });
    this.players = new OwnPlayers(
      this.connection,
      (player) => tell({ player }),
      new ReplicaCopies(engine, this.#replica),
    );
    setInterval(() => this.#advance(), PUMP_MILLISECONDS);
    setInterval(() => this.#sampleTraffic(), 500);
  }

  draw(detail?: DetailLimit, store?: StoreRequest): SentPicture | null {
    if (store) this.#engine.exports.mote_replica_set_lead(this.#replica, FRAME_SECONDS);
    const now = this.#frames.note(seconds(), store?.frameTime);
    this.#advance(now);
    if (store) this.#pumpSoon();
    const { ready, catchingUp, particles, tick } = this.#readStats();
    const ticksBehind = ready && catchingUp ? Math.max(1, (this.playoutTick(now) ?? 0) - tick) : 0;
    if (this.inspection.isSeeking) return null;
    if (store && !this.#pace.allows(now, ticksBehind, particles)) return null;
    const engine = this.#engine;
    const began = seconds();
    const limit = engine.writeDetail(store ? this.#pace.limit(detail) : detail, store);
    const at = engine.exports.mote_replica_draw(this.#replica, now, limit);
    if (!at) return null;
    const picture = engine.readPicture(at);
    this.#pace.notePicture(began, seconds());
    return picture;
  }

  playoutTick(now: number): number | undefined {
    if (!this.#readStats().ready) return undefined;
    return this.#engine.exports.mote_replica_playout_tick(this.#replica, now);
  }

  stats(): Stats {
    const { ready: _, checkedHashHigh, checkedHashLow, ...raw } = this.#readStats();
    const hasMatched = raw.hashChecks > raw.hashMismatches;
    const hex = (half: number) => half.toString(16).padStart(8, "0");
    const [first, last] = [this.#traffic[0], this.#traffic[this.#traffic.length - 1]];
    return {
      ...NO_STATS,
      ...raw,
      mode: (["seed", "snapshot"] as const)[raw.mode] ?? null,
      catchingUp: raw.catchingUp === 1,
      checkedTick: hasMatched ? raw.checkedTick : null,
      checkedHash: hasMatched ? hex(checkedHashHigh) + hex(checkedHashLow) : null,
      bytes: this.connection.bytes,
      bytesPerSecond: last === first ? 0 : (last.bytes - first.bytes) / (last.at - first.at),
      connections: this.connection.opens,
      memoryBytes: this.#engine.memoryBytes,
    };
  }

  #readStats(): Record<(typeof MEMBERS)[number], number> {
    const struct = this.#engine.struct(this.#engine.exports.mote_replica_read_stats(this.#replica));
    const stats = {} as Record<string, number>;
    for (const [index, name] of MEMBERS.entries()) stats[name] = struct.getFloat64(index * 8, true);
    return stats;
  }

  #sampleTraffic(): void {
    const at = seconds();
    this.#traffic.push({ at, bytes: this.connection.bytes });
    while (at - this.#traffic[1].at >= RATE_SECONDS) this.#traffic.shift();
  }

  #receive(wrapped: Uint8Array): void {
    let message: Uint8Array;
    try {
      message = unwrap(wrapped);
    } catch (error) {
      this.connection.drop(`The stream is malformed: ${(error as Error).message}.`);
      return;
    }
    const { exports } = this.#engine;
    const now = seconds();
    if (this.#engine.withCopy(message, (at) => exports.mote_replica_receive(this.#replica, at, message.length, now))) {
      this.#flush();
      this.#pumpSoon();
    } else {
      this.#reject();
    }
  }

  #reject(): void {
    this.connection.drop("The stream is malformed, or too large for this device's memory.");
  }

  #flush(): void {
    const engine = this.#engine;
    while (this.connection.isOpen) {
      const message = engine.exports.mote_replica_outgoing(this.#replica, seconds(), engine.scratch);
      if (!message) return;
      this.connection.send(engine.bytes(message, engine.struct(engine.scratch).getUint32(0, true)).slice());
    }
  }

  #pumpSoon(): void {
    if (this.#pumpQueued) return;
    this.#pumpQueued = true;
    soon(() => {
      this.#pumpQueued = false;
      this.#advance();
    });
  }

  /** Works for one slice toward the time `now`. */
  #advance(now = this.#frames.next(seconds())): void {
    const began = seconds();
    while (this.connection.isOpen) {
      if (!this.#engine.exports.mote_replica_advance(this.#replica, now, 1)) this.#reject();
      else if (!this.#reportBacklog()) break;
      else if (seconds() - began > SLICE) {
        this.#pumpSoon();
        break;
      }
    }
    this.#flush();
  }

  /** Tells the page of a completed start or a new check. True while there is work left over. */
  #reportBacklog(): boolean {
    const { ready, catchingUp, hashChecks } = this.#readStats();
    if (ready && this.#awaitingStart) {
      this.#awaitingStart = false;
      this.#tell({ status: { state: "live", detail: "" } });
    }
    if (hashChecks !== this.#checks) this.#tell({});
    this.#checks = hashChecks;
    return catchingUp === 1;
  }
}
