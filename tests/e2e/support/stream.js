// Looks at the server from below: raw HTTP, the frames of a stream, metrics, and `mote watch`.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { decompress } from "fzstd";
import { MOTE, until } from "./server.js";

export const FRAME = {
  ...{ HELLO: 1, CLOCK: 2, TIME: 3, VIEWERS: 4, PIECE: 5, SEEK: 8, EDIT: 9, CONFIRM: 10, HASH: 11 },
  ...{ KEY: 16, SNAPSHOT: 17, TIER: 18, ASK_RECEIPTS: 19, PLAYERS: 21 },
  ...{ ASK_TIME: 64, ASK_RESYNC: 65, ASK_TIER: 66, RECEIPT: 67 },
  SHORT_CONFIRM: 128,
};

/** A scene that settles at `particles` living, and is there from its first tick. */
export function spray(particles, { operators = {}, life = 1 } = {}) {
  const nozzle = { rate: particles / life, life, spread: 60, speed: { mean: 5, var: 3 } };
  return { seed: 3, effects: { spray: { prewarm: life, systems: { drops: { emitters: { nozzle }, operators } } } } };
}

export function varint(bytes, at = 0) {
  let value = 0;
  for (let scale = 1; ; scale *= 128) {
    value += (bytes[at] & 127) * scale;
    if (!(bytes[at++] & 128)) return [value, at];
  }
}

/** The frames of one message. `tick` is the payload's first varint, which for most types is a tick. */
export function framesOf(message) {
  const bytes = message[0] === 0x28 ? Buffer.from(decompress(message)) : message;
  const frames = [];
  for (let at = 0; at < bytes.length; ) {
    const [size, start] = varint(bytes, at + 1);
    const payload = bytes.subarray(start, start + size);
    frames.push({ type: bytes[at], payload, tick: varint(payload)[0] });
    at = start + size;
  }
  return frames;
}

/** Every frame of `type` that a client has received. */
export const received = (client, type) => client.frames.flatMap(framesOf).filter((frame) => frame.type === type);

export async function metric(server, name) {
  const { text } = await server.request("GET", "/metrics");
  const line = text.split("\n").find((each) => each.startsWith(`${name} `));
  return Number(line.slice(name.length));
}

/** A TCP connection that collects HTTP replies. `heads` lists which of them answer a HEAD. */
export async function rawConnection(port, heads = []) {
  const socket = connect(port, "127.0.0.1").setNoDelay();
  await once(socket, "connect");
  const replies = [];
  let pending = Buffer.alloc(0);
  socket.on("data", (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    for (let end = pending.indexOf("\r\n\r\n"); end >= 0; end = pending.indexOf("\r\n\r\n")) {
      const [line, ...fields] = pending.subarray(0, end).toString().split("\r\n");
      const headers = new Headers(fields.map((field) => /^(.*?): (.*)$/.exec(field).slice(1)));
      const size = heads.includes(replies.length) ? 0 : Number(headers.get("content-length"));
      if (pending.length < end + 4 + size) return;
      const text = pending.subarray(end + 4, end + 4 + size).toString();
      replies.push({ status: Number(line.split(" ")[1]), headers, text });
      pending = pending.subarray(end + 4 + size);
    }
  });
  socket.on("error", () => {});
  const closed = new Promise((done) => socket.on("close", done));
  return { socket, closed, replies: (count) => until(() => replies.length >= count && replies, `${count} replies`) };
}

/** Runs `mote watch`. `report` is its line, parsed. */
export function watch(url, args = [], env = {}) {
  return new Promise((done) => {
    const options = { env: { ...process.env, MOTE_TOKEN: undefined, ...env } };
    execFile(MOTE, ["watch", url, ...args.map(String)], options, (error, stdout, stderr) =>
      done({ code: error ? (error.code ?? error.signal) : 0, stderr, report: stdout ? JSON.parse(stdout) : undefined }),
    );
  });
}
