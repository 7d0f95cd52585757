/** The npm package's main entry. */
export * from "./client/index.ts";
export type { Following } from "./object/follower.ts";
export { MoteObject } from "./object/mote-object.ts";
