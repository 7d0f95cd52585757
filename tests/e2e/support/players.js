// Players as a socket sees them, with the INPUT frame written from docs/wire.md.
import { expect } from "./api.js";

const text = (value) => [Buffer.byteLength(value), ...Buffer.from(value)];
const floats = (values = []) => [...Buffer.from(Float32Array.from(values).buffer)];

export function inputFrame(name, { position, rotation, jump, params = {} }, milliseconds = performance.now()) {
  const payload = [
    ...text(name),
    ...Buffer.from(Uint32Array.of(milliseconds).buffer),
    (position ? 1 : 0) | (rotation ? 2 : 0) | (jump ? 4 : 0),
    ...floats(position),
    ...floats(rotation),
    ...Object.entries(params).flatMap(([key, value]) => [
      ...text(key),
      [value].flat().length,
      ...floats([value].flat()),
    ]),
  ];
  return Buffer.from([68, payload.length, ...payload]);
}

/** A scene whose players leave a trail, in a flat region of 16 by 9 m. */
export const arena = (play = {}, rest = {}) => ({
  presets: {
    wisp: {
      params: { glow: { value: 0.5, public: true }, secret: { value: 0.5 } },
      systems: { trail: { emitters: { e: { rate: "=40 * glow * secret", per_meter: 2, life: 0.5 } } } },
    },
  },
  effects: {},
  play: { preset: "wisp", region: { type: "box", size: [16, 9, 0] }, presets: { explosion: true }, ...play },
  ...rest,
});

/** Opens a socket, by default with no stream, and joins on it. */
export async function joinAs(server, scene, query = {}, fields = undefined) {
  const client = await server.connect(scene, { mode: "none", ...query });
  client.at = (method, path, body) => client.request(method, `/v1/scenes/${scene}${path}`, body);
  client.name = (await expect(201, client.at("POST", "/players", fields))).name;
  client.move = (move, name = client.name) => client.socket.send(inputFrame(name, move));
  return client;
}

export const playersOf = async (server, scene) =>
  (await expect(200, server.request("GET", `/v1/scenes/${scene}/players`))).players;

/** Where hand number `index` is as it sweeps the arena, at up to 25 m/s. */
export const handAt = (index, seconds) => [
  8 * Math.sin(seconds * (1 + (index % 3)) + index),
  4 * Math.cos(seconds * 3 + index),
  0,
];
