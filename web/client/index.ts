export * from "../picture.ts";
export type { Link, LiveOptions } from "../protocol/address.ts";
export type { Control, EffectSettings, ParamOptions, ParamValue, ParamValues } from "../protocol/params.ts";
export type { PlayerFields, PlayerMove, PlayerState, PlayerStatus } from "../protocol/player.ts";
export type {
  ClientEvents,
  EffectFields,
  EventKind,
  Mode,
  Reply,
  ServerEvent,
  State,
  Stats,
  Status,
  Tier,
} from "../protocol/types.ts";
export { Client } from "./client.ts";
export { LiveClient } from "./live.ts";
export { type Compiled, LocalClient, type LocalOptions } from "./local.ts";
export type { Player } from "./player.ts";
export { Refused } from "./requests.ts";
