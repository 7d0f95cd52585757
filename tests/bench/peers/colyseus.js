// The fountain's positions in @colyseus/schema, in its best case: a fixed array, with no additions or removals.
import assert from "node:assert/strict";
import { Decoder, Encoder, schema, t } from "@colyseus/schema";
import { answerRounds, cpuNanoseconds } from "../engine/rounds.js";

const [LIVE, LIFE, SNAPSHOT_SECONDS, FRAMES] = [100_000, 2, 1 / 20, 3];
// 16 bits over this range are within 1 mm.
const axis = () => t.quantized({ min: -64, max: 64 });
const Particle = schema({ x: axis(), y: axis(), z: axis() }, "Particle");
const State = schema({ particles: t.array(Particle) }, "State");

Encoder.BUFFER_SIZE = 64 * LIVE;
const [state, copy] = [new State(), new State()];
const particles = Array.from({ length: LIVE }, () => new Particle({ x: 0, y: 0, z: 0 }));
for (const particle of particles) state.particles.push(particle);
const [encoder, decoder] = [new Encoder(state), new Decoder(copy)];
const keyFrame = encoder.encodeAll();
const keyBytes = keyFrame.length / LIVE;
decoder.decode(keyFrame);
encoder.discardChanges();

const places = new Float32Array(3 * LIVE);
let now = 0;

function move() {
  now += SNAPSHOT_SECONDS;
  for (let i = 0; i < LIVE; i++) {
    const age = (now + (LIFE * i) / LIVE) % LIFE;
    const out = 2 * Math.sqrt((i * 0.618034) % 1) * age;
    places.set([out * Math.cos(i), 8 * age - 4.905 * age * age, out * Math.sin(i)], 3 * i);
  }
}

await answerRounds(() => {
  let [encoding, decoding, bytes] = [0, 0, 0];
  for (let frame = 0; frame < FRAMES; frame++) {
    move();
    const began = cpuNanoseconds();
    for (let i = 0; i < LIVE; i++) {
      particles[i].x = places[3 * i];
      particles[i].y = places[3 * i + 1];
      particles[i].z = places[3 * i + 2];
    }
    const patch = encoder.encode();
    encoder.discardChanges();
    const sent = cpuNanoseconds();
    decoder.decode(patch);
    decoding += cpuNanoseconds() - sent;
    encoding += sent - began;
    bytes += patch.length;
  }
  assert.ok(copy.particles.every(({ y }, i) => Math.abs(y - places[3 * i + 1]) <= 0.001));
  const count = FRAMES * LIVE;
  return { ns: encoding / count, decodeNs: decoding / count, bytes: bytes / count, keyBytes, live: LIVE };
});
