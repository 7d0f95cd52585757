// A snapshot viewer that follows docs/wire.md as far as the frames, and notes what arrives when.
import { once } from "node:events";
import WebSocket from "ws";
import { FRAME, framesOf, varint } from "./stream.js";

function receipt(count) {
  const bytes = [];
  for (; count > 127; count >>= 7) bytes.push((count & 127) | 128);
  return Buffer.from([FRAME.RECEIPT, bytes.length + 1, ...bytes, count]);
}

/**
 * `keys` and `snapshots` list {tier, tick, at, late} for each that has arrived whole. `at` is the seconds since it
 * began to connect, and `late` those since the tick was due, which holds while the server is on this machine.
 */
export async function followTiers(url, scene, query = "tier=auto") {
  const began = performance.now();
  const socket = new WebSocket(`${url.replace("http", "ws")}/v1/scenes/${scene}/stream?${query}`);
  const closed = once(socket, "close").then(([code, reason]) => ({ code, reason: String(reason) }));
  const viewer = { socket, closed, tier: undefined, keys: [], snapshots: [], close: () => socket.terminate() };
  let [messages, sendsReceipts, clock, pieces] = [0, false, undefined, []];

  const take = ({ type, payload, tick }) => {
    if (type === FRAME.HELLO) [viewer.tier, pieces] = [0, []];
    if (type === FRAME.TIER) viewer.tier = payload[0];
    if (type === FRAME.ASK_RECEIPTS) sendsReceipts = true;
    if (type === FRAME.CLOCK) clock = { tick, time: payload.readDoubleLE(varint(payload)[1]) };
    if (type === FRAME.PIECE) pieces.push(payload.subarray(1));
    if (type === FRAME.PIECE && payload[0] & 1) framesOf(Buffer.concat(pieces.splice(0))).forEach(take);
    if (type !== FRAME.KEY && type !== FRAME.SNAPSHOT) return;
    const late = Date.now() / 1000 - clock.time - (tick - clock.tick) / 60;
    const at = (performance.now() - began) / 1000;
    (type === FRAME.KEY ? viewer.keys : viewer.snapshots).push({ tier: viewer.tier, tick, at, late });
  };
  socket.on("message", (message) => {
    messages++;
    framesOf(message).forEach(take);
    if (sendsReceipts) socket.send(receipt(messages));
  });
  await once(socket, "open");
  return viewer;
}
