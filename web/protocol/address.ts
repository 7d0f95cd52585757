/** Where a scene is. */
import type { StreamAddress } from "./messages.ts";
import type { EventKind, Mode, Tier } from "./types.ts";

export interface LiveOptions {
  /** The server's root, with any path prefix. */
  server: string | URL;
  scene: string;
  mode?: Mode;
  /** Snapshots, whatever `mode` says: the best that the link and the device allow, or from 0 (full) to 3 (thinnest). */
  tier?: Tier;
  token?: string;
  /** What the server should tell of, as "event". */
  events?: EventKind[];
}

/** The address of a scene's page, such as a share link; or its parts. */
export type Link = string | URL | LiveOptions;

function absolute(address: string | URL): URL {
  try {
    const url = new URL(address, globalThis.location?.href);
    if (/^https?:$/.test(url.protocol)) return url;
  } catch {}
  throw new TypeError("a Mote server's address must start with http:// or https://");
}

function partsOf(url: URL): LiveOptions {
  const [, root, scene] = /^(.*\/)s\/([\w-]+)\/?$/.exec(url.pathname) ?? [];
  if (!scene) throw new TypeError(`${url.origin}${url.pathname} is not a scene's link, which ends in /s/SCENE`);
  const token = new URLSearchParams(url.hash.slice(1)).get("token") ?? url.searchParams.get("token") ?? undefined;
  const mode = url.searchParams.get("mode")?.trim().toLowerCase() as Mode | undefined;
  const tier = url.searchParams.get("tier")?.trim().toLowerCase();
  return {
    server: url.origin + root,
    scene,
    token,
    mode,
    tier: tier === "auto" ? tier : tier ? Number(tier) : undefined,
  };
}

/** @internal */
export function readLink(link: Link, more: Partial<LiveOptions> = {}): StreamAddress {
  const parts = typeof link === "string" || link instanceof URL ? partsOf(absolute(link)) : link;
  const {
    scene,
    mode = parts.mode ?? "seed",
    token = parts.token,
    events = parts.events ?? [],
  } = { ...parts, ...more };
  if (mode !== "seed" && mode !== "snapshot") throw new TypeError("“mode” in the address must be seed or snapshot.");
  const tier = more.tier ?? (more.mode ? undefined : parts.tier);
  if (![undefined, "auto", 0, 1, 2, 3].includes(tier))
    throw new TypeError("“tier” in the address must be auto, 0, 1, 2 or 3.");
  const server = absolute(parts.server);
  if (!server.pathname.endsWith("/")) server.pathname += "/";
  return { server: server.href, scene, mode, tier, token, events };
}

/** As Mote's own pages read a link: their snapshots have the best tier, unless it names one. @internal */
export function readPageLink(link: Link, more: Partial<LiveOptions> = {}): StreamAddress {
  const address = readLink(link, more);
  return address.mode === "snapshot" ? { ...address, tier: address.tier ?? "auto" } : address;
}

/** An API address, with the token. @internal */
export function serverUrl({ server, token }: StreamAddress, path: string): URL {
  const url = new URL(path, server);
  if (token) url.searchParams.set("token", token);
  return url;
}

/** @internal */
export function sceneUrl(address: StreamAddress, rest: string): URL {
  return serverUrl(address, `v1/scenes/${encodeURIComponent(address.scene)}${rest}`);
}
