// Viewers that stop reading, for tests and benchmarks.
import { readFileSync } from "node:fs";
import { FRAME, framesOf } from "./stream.js";

/** A line of /proc/PID/status, such as VmRSS, in MiB. */
export function mebibytes(server, name = "VmRSS") {
  const status = readFileSync(`/proc/${server.process.pid}/status`, "utf8");
  return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)[1]) / 1024;
}

/** Each takes the start of its stream, and then nothing. */
export async function stallViewers(server, scene, count, query = { mode: "snapshot" }) {
  const viewers = [];
  while (viewers.length < count) {
    viewers.push(await server.connect(scene, query));
    viewers.at(-1).socket.pause();
  }
  return viewers;
}

/** Follows a snapshot stream without keeping it: counts fresh starts and whole snapshots. */
export async function followSnapshots(server, scene) {
  const viewer = await server.connect(scene, { mode: "snapshot" });
  const seen = { starts: 0, snapshots: 0, close: viewer.close };
  let opening;
  viewer.socket.on("message", () => {
    for (const { type, payload } of viewer.frames.splice(0).flatMap(framesOf)) {
      if (type === FRAME.PIECE) opening ??= payload[1];
      const ends = type === FRAME.PIECE && payload[0] & 1;
      seen.starts += type === FRAME.HELLO;
      seen.snapshots += type === FRAME.SNAPSHOT || (ends && opening !== FRAME.KEY);
      if (ends) opening = undefined;
    }
  });
  return seen;
}
