// A second snapshot decoder, which follows docs/snapshots.md and favours plainness over speed.
import { decode } from "cborg";
import { decompress } from "fzstd";
import { Reader, signed } from "./snapshot-lists.js";

// A particle is the list of its columns' values, with a `status`.
export const [X, V, AGE, LIFE, ID, SIZE, COLOR, ANGLE, SPIN, ASPECT, HEAT, ENERGY, HELD, RESIDUAL] = [
  0, 3, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17,
];
export const [SITE, CORNER, ATTRIBUTE] = [26, 27, 28];
const COLUMNS = 44;
const AXES = [0, 1, 2];
const BATCH = 4096;

const f = Math.fround;
const times = (a, b) => f(f(a) * b);
const floatOf = (bits) => new Float32Array(Int32Array.of(bits).buffer)[0];
const isFloat = (column) =>
  column < AGE || column >= ATTRIBUTE || (column >= SIZE && column < HELD && column !== COLOR);
const valueFrom = (column, bits) => (isFloat(column) ? floatOf(bits) : column < RESIDUAL ? bits >>> 0 : bits);

function newSystem(body) {
  const defaults = Object.assign(Array(COLUMNS).fill(0), { [COLOR]: 0xffffffff, [ASPECT]: 1, [ENERGY]: 1 });
  return { effect: String(body.block()), name: String(body.block()), defaults, slots: [] };
}

function append(system, count) {
  const added = Array.from({ length: count }, () => Object.assign([...system.defaults], { status: "alive" }));
  system.slots.push(...added);
  return added;
}

function batch(system, body) {
  const first = body.varint() * BATCH;
  return system.slots.slice(first, first + BATCH);
}

function eachValue(body, particles, use) {
  for (const [i, value] of body.column(particles.length).entries()) use(particles[i], value);
}

function advance(system, span) {
  const { acceleration, keep, reach, fall } = system.model;
  system.slots = system.slots.filter((p) => p.status === "alive");
  for (const p of system.slots) {
    p[AGE] += span * 256;
    if (p[AGE] >>> 6 >= p[LIFE]) p.status = "expired";
    for (const axis of AXES) {
      const a = (p[HELD] >> axis) & 1 ? 0 : acceleration[axis];
      p[X + axis] = f(p[X + axis] + f(times(p[V + axis], reach) + times(a, fall)));
      p[V + axis] = f(times(p[V + axis], keep) + times(a, reach));
    }
  }
}

function look(system, body) {
  system.look = decode(body.bytes);
}

function model(system, body) {
  const [wanders, x, y, z, drag, keep, reach, fall, gain, sizeScale] = Array.from({ length: 14 }, body.f32);
  system.model = { acceleration: [x, y, z], drag, keep, reach, fall, gain, sizeScale };
  for (const p of system.slots) wanders ? p.fill(0, HELD, RESIDUAL) : p.fill(0, RESIDUAL, SITE);
}

function formulas(system, body) {
  for (const p of system.slots) p.fill(0, ATTRIBUTE);
  Object.assign(system, { formulas: undefined, params: {}, frame: undefined, ticks: 0, runs: 0 });
  if (body.done) return;
  const [size, , color] = Array.from({ length: 4 }, () => String(body.block()));
  const names = Array.from({ length: body.varint() }, () => [String(body.block()), body.u8()]);
  const listed = (bit) => names.filter(([, kind]) => (kind & 128) === bit).map(([name, kind]) => [name, kind & 127]);
  system.formulas = { size, color, attributes: listed(128), params: listed(0) };
}

function params(system, body) {
  for (const [name, length] of system.formulas.params) system.params[name] = Array.from({ length }, body.f32);
}

function frame(system, body) {
  const [origin, ...axes] = Array.from({ length: 4 }, () => AXES.map(body.f32));
  system.frame = { origin, axes, scale: body.f32(), carries: body.u8() };
}

function time(system, body) {
  [system.ticks, system.runs] = [body.varint(), body.u8()];
}

function attributes(system, body) {
  const [column, first, count, step] = [ATTRIBUTE + body.u8(), body.varint(), body.varint(), body.f32()];
  readInto(body, system.slots.slice(first, first + count), column, (value, p) =>
    step ? f(p[column] + times(value, step)) : floatOf(value),
  );
}

function deaths(system, body) {
  for (const p of body.slots().map((slot) => system.slots[slot])) {
    p.status = p.status === "alive" ? "removed" : "alive";
    if (p.status === "alive") p[LIFE] = (p[AGE] >>> 6) + 1;
  }
}

function corrections(system, body) {
  const corrected = body.slots().map((slot) => system.slots[slot]);
  const [positionStep, velocityStep] = [body.f32(), body.f32()];
  for (const [i, held] of body.list(corrected.length).entries()) corrected[i][HELD] = held;
  for (const axis of AXES) {
    eachValue(body, corrected, (p, moved) => {
      p[X + axis] = f(p[X + axis] + times(moved, positionStep));
    });
    eachValue(body, corrected, (p, sped) => {
      p[V + axis] = f(p[V + axis] + ((p[HELD] >> axis) & 1 ? -p[V + axis] : times(sped, velocityStep)));
    });
  }
}

function residuals(system, body) {
  const particles = batch(system, body);
  const step = body.f32();
  const [w0, w1, w2] = Int8Array.from(body.take(3));
  for (const axis of AXES) {
    for (const [i, miss] of body.list(particles.length).entries()) {
      const p = particles[i];
      const [s0, s1, s2] = p.slice(RESIDUAL + 3 * axis);
      const s = (((w0 * s0 + w1 * s1 + w2 * s2 + 16) >> 5) + signed(miss)) | 0;
      p[X + axis] = f(p[X + axis] + times(s, step));
      p[V + axis] = f(p[V + axis] + times(times(s, step), system.model.gain));
      p.splice(RESIDUAL + 3 * axis, 3, s, s0, s1);
    }
  }
}

function defaults(system, body) {
  const column = body.u8();
  system.defaults[column] = valueFrom(column, body.take(4).readInt32LE());
  if (column >= HEAT) for (const p of system.slots) p[column] = system.defaults[column];
}

function readInto(body, particles, column, convert) {
  eachValue(body, particles, (p, value) => {
    p[column] = convert(value, p);
  });
}

function births(system, body) {
  const born = append(system, body.varint());
  for (const column of [ID, AGE, LIFE]) readInto(body, born, column, (value) => value >>> 0);
  const [positionStep, velocityStep] = [body.f32(), body.f32()];
  for (const axis of AXES) {
    readInto(body, born, V + axis, (speed) => times(speed, velocityStep));
    readInto(body, born, X + axis, (place, p) => {
      const t = f(Math.min(p[AGE], 2048) / 15360);
      const pull = f(system.model.acceleration[axis] - times(system.model.drag, p[V + axis]));
      return f(times(place, positionStep) + times(p[V + axis] - times(pull, t * 0.5), t));
    });
  }
  const varied = body.u8();
  const coarse = (value) => floatOf(value << 15);
  const part = (shift) => (value, p) => ((shift ? p[COLOR] : 0) | ((value & 255) << shift)) >>> 0;
  const traits = [[coarse], [0, 8, 16, 24].map(part), [(value) => value / 1024], [(value) => value / 131072], [coarse]];
  for (const [k, parts] of traits.entries()) {
    for (const convert of (varied >> k) & 1 ? parts : []) readInto(body, born, SIZE + k, convert);
  }
}

function exact(system, body) {
  for (const slot of body.slots())
    system.slots[slot].fill(0, HELD, SITE).splice(X, 6, ...Array.from({ length: 6 }, body.f32));
}

function levels(system, body) {
  const column = body.u8();
  readInto(body, batch(system, body), column, (change, p) => f(p[column] + change / 256));
}

function state(system, body) {
  const added = append(system, body.varint());
  const mask = body.varint();
  for (let column = 0; column < COLUMNS; column++) {
    if (Math.floor(mask / 2 ** column) % 2) readInto(body, added, column, (bits) => valueFrom(column, bits));
  }
}

function newBonds(system, body) {
  const points = body.slots().map((slot) => system.slots[slot]);
  for (const column of [SITE, CORNER]) readInto(body, points, column, (bits) => bits);
}

function brokenBonds(system, body) {
  const points = body.slots().map((slot) => system.slots[slot]);
  for (const [i, lost] of body.list(points.length).entries()) points[i][SITE] &= ~(lost << 24);
}

function endings(system, body) {
  const numbers = body.slots();
  const dead = system.slots.slice(numbers[0]).filter((p) => p.status !== "alive");
  // The living are a joiner's too, so what is only drawn of them is kept apart.
  const isBeginning = system.slots[numbers[0]].status === "alive";
  const ended = numbers.map((number) => (isBeginning ? [...system.slots[number]] : dead[number - numbers[0]]));
  eachValue(body, ended, (p, early) => {
    p.ending = { early, place: [] };
  });
  const step = body.f32();
  const { acceleration, drag } = system.model;
  for (const axis of AXES) {
    for (const [i, offset] of body.list(ended.length).entries()) {
      const p = ended[i];
      const [v, t] = [p[V + axis], p.ending.early / 60];
      const flown = (p[HELD] >> axis) & 1 ? 0 : (v - (acceleration[axis] - drag * v) * t * 0.5) * t;
      p.ending.place[axis] = p[X + axis] - flown + signed(offset) * step;
    }
  }
}

const SECTIONS = { 8: look, 9: model, 32: deaths, 33: corrections, 34: residuals, 35: defaults };
Object.assign(SECTIONS, {
  12: formulas,
  13: params,
  14: frame,
  15: time,
  36: births,
  37: exact,
  38: levels,
  39: state,
  40: newBonds,
  41: brokenBonds,
  42: endings,
  43: attributes,
});

export class SnapshotViewer {
  tick = -1;
  systems = new Map();
  /** The names of the sections that came in snapshots. */
  seen = new Set();
  #pieces = [];

  /** Takes one binary message from the socket. */
  receive(message) {
    const [PIECE, KEY, SNAPSHOT, ZSTD] = [5, 16, 17, 0x28];
    for (const [type, body] of new Reader(message[0] === ZSTD ? decompress(message) : message).sections()) {
      if (type === KEY || type === SNAPSHOT) this.#payload(body, type === SNAPSHOT);
      if (type !== PIECE) continue;
      this.#pieces.push(body.bytes.subarray(1));
      if (body.u8()) this.receive(Buffer.concat(this.#pieces.splice(0)));
    }
  }

  #payload(payload, isSnapshot) {
    const [tick, version, span] = [payload.varint(), payload.varint(), payload.varint()];
    if (version !== 1) throw new Error(`version ${version}`);
    const systems = new Map();
    for (const [type, body] of payload.sections()) {
      if (type === 1) this.stage = decode(body.bytes);
      if (type !== 2 && type !== 3) continue;
      const serial = body.varint();
      const system = type === 3 ? newSystem(body) : this.systems.get(serial);
      if (system.runs) system.ticks += span;
      const sections = [...body.sections()].filter(([inner]) => SECTIONS[inner]);
      for (const [inner, part] of sections) if (inner < 32) SECTIONS[inner](system, part);
      advance(system, span);
      for (const [inner, part] of sections) if (inner >= 32) SECTIONS[inner](system, part);
      for (const [inner] of isSnapshot ? sections : []) this.seen.add(SECTIONS[inner].name);
      systems.set(serial, system);
    }
    this.tick = tick;
    this.systems = systems;
  }

  living() {
    return [...this.systems.values()].flatMap((system) =>
      system.slots.filter((p) => p.status === "alive").map((columns) => ({ system: system.name, columns })),
    );
  }
}
