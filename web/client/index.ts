export * from "../picture.ts";
export { Client, type ClientOptions } from "./client.ts";
export { LiveClient, type LiveOptions } from "./live.ts";
export { LocalClient, type LocalOptions } from "./local.ts";
export type { ClientEvents, EventKind, Mode, Reply, ServerEvent, State, Stats, Status } from "./types.ts";
