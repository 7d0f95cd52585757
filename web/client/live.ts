import { type Link, type LiveOptions, readLink, serverUrl } from "../protocol/address.ts";
import type { StreamAddress } from "../protocol/messages.ts";
import type { EffectFields, Reply } from "../protocol/types.ts";
import { Client } from "./client.ts";
import { play, Refused, requestIn, set } from "./requests.ts";

type Changes = Pick<LiveOptions, "mode" | "tier" | "token" | "events">;

/** Follows a scene on a server, and reconnects for as long as it is open. */
export class LiveClient extends Client {
  #address: StreamAddress;

  constructor(link: Link, options?: Changes) {
    const address = readLink(link, options);
    super();
    this.#address = address;
    this.reconnect();
  }

  /** Opens a new socket now, with any changes. The last picture stays until the new stream has one. */
  reconnect(changes: Changes = {}): void {
    this.#address = readLink(this.#address, changes);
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
    return this.call("request", requestIn(this.#address.scene, method, path, body, ifMatch)) as Promise<Reply<Body>>;
  }

  /** Plays a preset or an effect's document once, for every viewer, and gives its name. */
  play(effect: string | object, fields?: EffectFields): Promise<string> {
    return play(this, effect, fields);
  }

  /** Changes an effect, easing its numbers for `over` seconds. */
  set(name: string, fields: EffectFields, over = 0): Promise<void> {
    return set(this, name, fields, over);
  }

  /** An uploaded texture or model. */
  async loadAsset(hash: string): Promise<Blob> {
    const response = await fetch(serverUrl(this.#address, `v1/assets/${encodeURIComponent(hash)}`));
    if (!response.ok) throw new Refused({ status: response.status, body: await response.json().catch(() => null) });
    return response.blob();
  }
}
