/** What the clients of a server share: requests, and the commonest of them by name. */
import type { SocketRequest } from "../protocol/messages.ts";
import type { EffectFields, Reply } from "../protocol/types.ts";

/** The server's refusal of a request. */
export class Refused extends Error {
  readonly status: number;
  /** The place in the document, where the cause has one. */
  readonly pointer?: string;

  constructor({ status, body }: Reply) {
    const { detail = `The server answered ${status}.`, pointer } = (body ?? {}) as Record<string, string | undefined>;
    super(pointer ? `${pointer}: ${detail}` : detail);
    this.status = status;
    this.pointer = pointer;
  }
}

interface Requester {
  request<Body>(method: string, path: string, body: unknown): Promise<Reply<Body>>;
}

/** @internal */
export function accepted<Body>(reply: Reply<Body>): Body {
  if (reply.status >= 400) throw new Refused(reply);
  return reply.body;
}

/** @internal */
export function requestIn(scene: string, method: string, path: string, body: unknown, ifMatch?: number): SocketRequest {
  const root = `/v1/scenes/${encodeURIComponent(scene)}`;
  const inside = path === "" || path.startsWith("?") ? root + path : `${root}/${path}`;
  const if_match = ifMatch === undefined ? undefined : `"${ifMatch}"`;
  return { method, path: path.startsWith("/") ? path : inside, body, if_match };
}

/** @internal */
export async function play(to: Requester, effect: string | object, fields?: EffectFields): Promise<string> {
  const body = { ...(typeof effect === "string" ? { preset: effect } : effect), ...fields };
  return accepted(await to.request<{ name: string }>("POST", "effects", body)).name;
}

/** @internal */
export async function set(to: Requester, name: string, fields: EffectFields, over: number): Promise<void> {
  accepted(await to.request("PATCH", `effects/${encodeURIComponent(name)}?over=${over}`, fields));
}
