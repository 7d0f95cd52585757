// Requests past each stated limit, most of them built to be as slow to refuse as they can be.
import { effect, scene } from "./api.js";

const map = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`n${i}`, make(i)]));
const system = { emitters: { e: { rate: 1 } } };
const tooMany = effect({ rate: 1e6, life: 10 });
const cues = (count, make) => map(count, (i) => ({ at: i / 10, ...make(i) }));
const lastCueFails = (count, make) => cues(count, (i) => (i === count - 1 ? { path: "/nowhere" } : make(i)));
const rule = (action, into) => ({ when: { type: "death" }, do: action, into: `n${into}` });
const tangle = (make) => ({ systems: map(256, make) });
const capped = tangle((i) => ({
  emitters: {},
  capacity: 9,
  rules: map(8, (j) => rule("spawn", j ? (i + j) % 256 : i)),
}));
const moving = tangle((i) => ({ emitters: {}, rules: { r: rule("move", (i + 1) % 256) } }));
const chained = tangle((i) => ({
  emitters: {},
  rules: { round: rule("move", i), ...(i && { on: rule("move", i - 1) }) },
}));
const downstream = tangle((i) =>
  i < 128
    ? { emitters: {}, rules: map(15, (j) => rule("spawn", Math.min(i + j + 1, 127))), capacity: 9 }
    : { emitters: {}, capacity: 9, rules: { self: rule("spawn", i), down: rule("spawn", 0) } },
);
const dim = (name) => (i) => ({ method: "PUT", path: `/effects/${name}/intensity`, body: 1 + (i % 2) });

const put = (what, status, body) => ({
  ...{ what, status, method: "PUT", path: "/v1/scenes/excess" },
  body: typeof body === "string" ? body : JSON.stringify(body),
});
const post = (what, status, path, body) => ({ what, status, method: "POST", path: `/v1/scenes/small${path}`, body });

/** They need a scene "small" with an effect "jet". */
export const excesses = [
  put("a body over 1 MiB", 413, " ".repeat(2 ** 20 + 1)),
  { what: "an upload over 32 MiB", status: 413, method: "POST", path: "/v1/assets", length: 2 ** 25 + 1 },
  { what: "a URL over 32 KiB", status: 431, method: "GET", path: `/${"a".repeat(40000)}` },
  { what: "a query of 257 arguments", status: 414, method: "GET", path: `/v1/scenes?${"a&".repeat(257)}` },
  put("nesting a million deep", 400, "[".repeat(1e6)),
  put("4,097 keys", 413, { effects: map(4097, () => ({})) }),
  put("half a million numbers", 422, { effects: Array(500000).fill(1) }),
  put("340,000 objects", 422, { effects: Array(340000).fill({}) }),
  put("a curve of 100,000 keys", 422, scene({ rate_curve: Array(100000).fill([0, 1]) })),
  put("10,000,000 particles", 422, { effects: { tooMany } }),
  put("too much prewarming", 422, { effects: { jet: effect({ rate: 3e5, life: 10 }, { prewarm: 60 }) } }),
  put("1,001 effects", 422, { effects: map(1001, () => effect()) }),
  put("4,096 effects", 422, { effects: map(4096, () => effect()) }),
  put("257 systems in an effect", 422, { systems: map(257, () => system) }),
  put("25,000 systems", 422, { effects: map(100, () => ({ systems: map(250, () => system) })) }),
  put("90,000 emitters", 422, {
    effects: map(2, () => ({ systems: map(180, () => ({ emitters: map(250, () => ({})) })) })),
  }),
  put("4,096 operators over 4,000 systems", 422, {
    operators: map(4096, () => ({ type: "drag" })),
    effects: map(16, () => ({ systems: map(250, () => system) })),
  }),
  put("4,096 cues", 422, { cues: cues(4096, () => ({ path: "/effects?preset=fireworks" })) }),
  put("a built-in preset 1,000 times", 413, { effects: map(1000, () => ({ preset: "fireworks" })) }),
  put("a built-in preset 4,096 times", 422, { effects: map(4096, () => ({ preset: "fireworks" })) }),
  put("a large preset 1,000 times", 413, {
    presets: { big: { systems: map(256, () => ({ emitters: map(16, () => ({ rate: 1 })) })) } },
    effects: map(1000, () => ({ preset: "big" })),
  }),
  put("1,000 one-shot cues, the last wrong", 422, {
    cues: lastCueFails(1000, () => ({ path: "/effects?preset=fireworks" })),
  }),
  put("1,000 cues over 1,000 effects", 413, { effects: map(1000, () => effect()), cues: cues(1000, dim("n999")) }),
  put("1,000 cues on a large effect, the last wrong", 422, {
    effects: { big: { systems: map(256, () => system) } },
    cues: lastCueFails(1000, dim("big")),
  }),
  put("1,000 cues on a large system", 413, {
    effects: { big: { systems: { s: { emitters: map(256, () => ({})) } } } },
    cues: cues(1000, (i) => ({ method: "PUT", path: "/effects/big/systems/s/emitters/n0/rate", body: i })),
  }),
  put("cycles of capped systems", 422, { effects: { ...map(7, () => capped), tooMany } }),
  put("cycles of moves", 422, { effects: { ...map(15, () => moving), tooMany } }),
  put("a chain of cycles", 422, { effects: { ...map(7, () => chained), tooMany } }),
  put("cycles that feed a chain", 422, { effects: { ...map(7, () => downstream), tooMany } }),
  put("1,000 cues beside cycles", 413, { effects: { downstream, jet: effect() }, cues: cues(1000, dim("jet")) }),
  post("a burst of 10,000,000", 422, "/effects/jet/burst", '{"count": 10000000}'),
  post("a one-shot of 10,000,000", 422, "/effects", JSON.stringify({ ...tooMany, duration: 10 })),
  post("a step of 3,601 ticks", 422, "/step", '{"ticks": 3601}'),
];

/** The bytes of one, for a raw connection. */
export const spell = ({ method, path, body = "", length = Buffer.byteLength(body) }) =>
  `${method} ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${length}\r\n\r\n${body}`;
