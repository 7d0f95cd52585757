import type { SocketRequest, StreamAddress } from "../client/messages.ts";
import type { Reply, ServerEvent, State, Status } from "../client/types.ts";
import { seconds } from "./source.ts";
import { unwrap } from "./zstd.ts";

/** All in seconds. A socket must last for STEADY before the back-off starts over. */
const FIRST_DELAY = 0.5;
const LONGEST_DELAY = 16;
const STEADY = 10;
const PROBE_AFTER = 4;
const DEAD_AFTER = 10;

const REFUSALS: Record<number, State> = { 401: "unauthorized", 403: "forbidden", 404: "missing" };

export interface ConnectionListener {
  opened(): void;
  /** A binary message, unwrapped. */
  received(message: Uint8Array): void;
  announced(event: ServerEvent): void;
  changed(status: Status): void;
}

interface Pending {
  text: string;
  resolve(reply: Reply): void;
  reject(error: Error): void;
}

/** One scene's WebSocket, opened again for ever, and the requests that travel on it. */
export class Connection {
  bytes = 0;
  opens = 0;
  readonly #engineVersion: number;
  readonly #listener: ConnectionListener;
  readonly #pending = new Map<number, Pending>();
  #address!: StreamAddress;
  #socket?: WebSocket;
  #lastId = 0;
  #failures = 0;
  #openedAt?: number;
  #silence = 0;
  #retry?: number;
  #diagnosis?: AbortController;

  constructor(engineVersion: number, listener: ConnectionListener) {
    this.#engineVersion = engineVersion;
    this.#listener = listener;
    setInterval(() => this.#watch(), 1000);
  }

  get isOpen(): boolean {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  open(address: StreamAddress): void {
    this.#address = address;
    this.#failures = 0;
    this.#discard("The client reconnected.");
    this.#listener.changed({ state: "connecting", detail: "" });
    this.#attempt();
  }

  send(message: Uint8Array<ArrayBuffer>): void {
    if (this.isOpen) this.#socket?.send(message);
  }

  request(request: SocketRequest): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (!this.#socket) throw new Error("The client is not connected.");
      const id = ++this.#lastId;
      const text = JSON.stringify({ id, ...request });
      this.#pending.set(id, { text, resolve, reject });
      if (this.isOpen) this.#socket.send(text);
    });
  }

  /** Gives up this socket and plans the next. */
  drop(detail: string): void {
    const openedAt = this.#openedAt;
    this.#discard(detail);
    if (openedAt !== undefined && seconds() - openedAt > STEADY) this.#failures = 0;
    const retryIn = Math.min(LONGEST_DELAY, FIRST_DELAY * 2 ** this.#failures++) * (0.5 + Math.random() / 2);
    const wait = (status: Status) => {
      this.#retry = setTimeout(() => this.#attempt(), retryIn * 1000);
      this.#listener.changed({ ...status, retryIn });
    };
    if (openedAt !== undefined) {
      wait({ state: "offline", detail });
      return;
    }
    const diagnosis = new AbortController();
    this.#diagnosis = diagnosis;
    this.#diagnose(diagnosis).then((status) => this.#diagnosis === diagnosis && wait(status));
  }

  #sceneUrl(rest: string): URL {
    return new URL(`v1/scenes/${encodeURIComponent(this.#address.scene)}/${rest}`, this.#address.server);
  }

  #attempt(): void {
    const { mode, token, events } = this.#address;
    const url = this.#sceneUrl(`stream?mode=${mode}&engine=${this.#engineVersion}`);
    url.protocol = url.protocol === "https:" ? "wss:" : "ws:";
    if (this.#address.tier !== undefined) url.searchParams.set("tier", String(this.#address.tier));
    if (token) url.searchParams.set("token", token);
    if (events.length) url.searchParams.set("events", events.join());

    const socket = new WebSocket(url);
    this.#socket = socket;
    this.#silence = 0;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#openedAt = seconds();
      this.#silence = 0;
      this.opens++;
      for (const { text } of this.#pending.values()) socket.send(text);
      this.#listener.opened();
    };
    socket.onmessage = ({ data }) => {
      this.#silence = 0;
      if (typeof data === "string") this.#takeText(data);
      else this.#takeBinary(new Uint8Array(data));
    };
    socket.onclose = ({ reason }) => this.drop(reason ? `The server said: ${reason}` : "The connection closed.");
  }

  #discard(cause: string): void {
    clearTimeout(this.#retry);
    this.#diagnosis?.abort();
    if (this.#socket) Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.#socket = this.#openedAt = this.#diagnosis = undefined;
    for (const { reject } of this.#pending.values()) reject(new Error(cause));
    this.#pending.clear();
  }

  #takeBinary(wrapped: Uint8Array): void {
    this.bytes += wrapped.length;
    let message: Uint8Array;
    try {
      message = unwrap(wrapped);
    } catch (error) {
      this.drop(`The stream is malformed: ${(error as Error).message}.`);
      return;
    }
    this.#listener.received(message);
  }

  #takeText(text: string): void {
    this.bytes += new TextEncoder().encode(text).length;
    let message: Partial<ServerEvent> & Reply & { id: number };
    try {
      message = { ...JSON.parse(text) };
    } catch {
      this.drop("The stream is malformed: a text message is not JSON.");
      return;
    }
    const { id, status, body, revision } = message;
    this.#pending.get(id)?.resolve({ status, body, revision });
    this.#pending.delete(id);
    if (id === undefined && message.event) this.#listener.announced({ ...message, event: message.event });
  }

  /** Counts turns of the timer, not time: a worker that was busy or frozen has not yet heard what the socket holds. */
  #watch(): void {
    if (!this.#socket) return;
    this.#silence++;
    if (this.#silence >= DEAD_AFTER) this.drop("The server stopped answering.");
    // A paused scene may have nothing to say, and scripts cannot send pings. Any answer will do.
    else if (this.#silence === PROBE_AFTER && this.isOpen)
      this.#socket.send('{"id":0,"method":"GET","path":"/healthz"}');
  }

  /** A browser hides why an upgrade failed, so this asks for the smallest part of the scene over HTTP. */
  async #diagnose(control: AbortController): Promise<Status> {
    const timeout = setTimeout(() => control.abort(), PROBE_AFTER * 1000);
    try {
      const url = this.#sceneUrl("version");
      if (this.#address.token) url.searchParams.set("token", this.#address.token);
      const response = await fetch(url, { signal: control.signal, cache: "no-store" });
      if (response.ok) return { state: "offline", detail: "The server answers, but its WebSocket did not open." };
      const problem = await response.json().catch(() => null);
      const detail = String(problem?.detail ?? `The server answered ${response.status}.`);
      return { state: REFUSALS[response.status] ?? "offline", detail };
    } catch {
      return { state: "offline", detail: "The server cannot be reached." };
    } finally {
      clearTimeout(timeout);
    }
  }
}
