import { Client, type ClientOptions } from "./client.ts";
import type { StreamAddress } from "./messages.ts";
import type { EventKind, Mode, Reply } from "./types.ts";

export interface LiveOptions extends ClientOptions {
  /** The server's root, with any path prefix. */
  server: string | URL;
  scene: string;
  mode?: Mode;
  /** Snapshots for a thin link, from 0 (full) to 3 (thinnest), whatever `mode` says. */
  tier?: number;
  token?: string;
  /** What the server should tell of, as "event". */
  events?: EventKind[];
}

/** Follows a scene on a server, and reconnects for as long as it is open. */
export class LiveClient extends Client {
  #address: StreamAddress;

  constructor(options: LiveOptions) {
    super(options);
    const { scene, mode = "seed", token, events = [] } = options;
    const server = new URL(options.server, location.href);
    if (!server.pathname.endsWith("/")) server.pathname += "/";
    this.#address = { server: server.href, scene, mode, tier: options.tier, token, events };
    this.reconnect();
  }

  /** Opens a new socket now, with any changes. The last picture stays until the new stream has one. */
  reconnect(changes: Pick<LiveOptions, "mode" | "tier" | "token" | "events"> = {}): void {
    const { mode = this.#address.mode, token = this.#address.token, events = this.#address.events } = changes;
    const tier = changes.tier ?? (changes.mode ? undefined : this.#address.tier);
    this.#address = { ...this.#address, mode, tier, token, events };
    this.command("connect", this.#address);
  }

  /**
   * An API request over the socket. A path with no leading slash is inside this scene, as in "effects/fountain".
   * Resolves whatever the status. Rejects when the client is offline or the socket closes first, and is never resent.
   */
  request<Body = unknown>(
    method: string,
    path = "",
    body?: unknown,
    { ifMatch }: { ifMatch?: number } = {},
  ): Promise<Reply<Body>> {
    const scene = `/v1/scenes/${encodeURIComponent(this.#address.scene)}`;
    const inside = path === "" || path.startsWith("?") ? scene + path : `${scene}/${path}`;
    return this.call("request", {
      method,
      path: path.startsWith("/") ? path : inside,
      body,
      if_match: ifMatch === undefined ? undefined : `"${ifMatch}"`,
    }) as Promise<Reply<Body>>;
  }
}
