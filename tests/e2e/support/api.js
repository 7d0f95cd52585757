// Small scenes and checks that the API's tests share.
import assert from "node:assert/strict";
import { PNG } from "pngjs";

/** An effect whose one emitter is at /systems/main/emitters/source. */
export const effect = (source = {}, rest = {}) => ({ systems: { main: { emitters: { source } } }, ...rest });

/** A scene with one effect, "jet". */
export const scene = (source = { rate: 60 }, rest = {}) => ({ effects: { jet: effect(source) }, ...rest });

export const RATE = "/effects/jet/systems/main/emitters/source/rate";

/** Checks a reply's status and returns its body. */
export async function expect(status, pending) {
  const reply = await pending;
  assert.equal(reply.status, status, JSON.stringify(reply.body));
  return reply.body;
}

export const revisionOf = (reply) => reply.revision ?? Number(JSON.parse(reply.headers.get("etag")));

/** Creates a scene, and returns a function that makes requests below it. */
export async function createScene(server, name, document = scene()) {
  await expect(201, server.request("PUT", `/v1/scenes/${name}`, document));
  return (method, path = "", body = undefined, options = undefined) =>
    server.request(method, `/v1/scenes/${name}${path}`, body, options);
}

/** A real PNG, different for each `shade`. */
export function png(shade, size = 4) {
  const image = new PNG({ width: size, height: size });
  image.data.fill(shade);
  return PNG.sync.write(image, { deflateLevel: 0 });
}

/** The server's metrics, by name with labels. */
export async function metrics(server) {
  const text = await expect(200, server.request("GET", "/metrics"));
  const samples = text.split("\n").filter((line) => line && !line.startsWith("#"));
  return Object.fromEntries(samples.map((line) => line.split(" ")).map(([name, value]) => [name, Number(value)]));
}
