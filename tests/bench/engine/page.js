// What runs inside Chromium. chromium.js bundles it, and defines WASM_URL.
import { Connection } from "../../../web/protocol/connection.ts";
import { Engine, need } from "../../../web/worker/engine.ts";
import { Stream } from "../../../web/worker/stream.ts";
import { quarksFountain } from "./quarks.js";

const WARM_UP_TICKS = 160;

const STORE = { id: 1, maxRows: 8192, samples: 0, forwards: [[0, 0, -1]] };

/** `after` is given the engine and the playback after each tick. */
async function mote(compiled, ticks, after) {
  const engine = await Engine.load(WASM_URL);
  const wasm = engine.exports;
  const playback = need(
    engine.withCopy(Uint8Array.from(compiled), (at) => wasm.mote_playback_create(at, compiled.length)),
  );
  function step() {
    need(wasm.mote_js_playback_advance(playback, wasm.mote_js_playback_tick(playback) + 1, 1));
    after?.(engine, playback);
  }
  return { step, live: () => wasm.mote_js_playback_particles(playback), ticks };
}

/** Makes a renderer's picture, and copies it out of the module as the worker does. */
function view(engine, playback) {
  const at = need(engine.exports.mote_playback_draw(playback, engine.writeDetail(undefined, STORE)));
  const { sprites, upload } = engine.readPicture(at);
  engine.recycle({ sprites, texels: upload.texels });
}

const contestants = {
  mote: (compiled) => mote(compiled, 480),
  moteViewed: (compiled) => mote(compiled, 480, view),
  moteWithSprites: (compiled) =>
    mote(compiled, 96, (engine, playback) => need(engine.exports.mote_playback_draw(playback, 0))),
  quarks: quarksFountain,
};

window.warmUp = async (name, argument) => {
  const { step, live, ticks } = await contestants[name](argument);
  for (let i = 0; i < WARM_UP_TICKS; i++) step();
  window.round = () => {
    let particles = 0;
    for (let i = 0; i < ticks; i++) {
      step();
      particles += live();
    }
    return { particles, ticks };
  };
};

let stream;
let firstMessage;
let hear;

Connection.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.addEventListener("message", () => {
      firstMessage ??= performance.now();
    });
  }
};

window.joinLate = async (scene) => {
  stream ??= new Stream(await Engine.load(WASM_URL), () => hear());
  const checksBefore = stream.stats().hashChecks;
  firstMessage = undefined;
  const time = await new Promise((done, fail) => {
    hear = () => {
      const { hashChecks, hashMismatches, particles } = stream.stats();
      if (hashMismatches) fail(new Error("the late joiner's hash differs"));
      else if (hashChecks > checksBefore && particles) done(performance.now() - firstMessage);
    };
    stream.connection.open({ server: `${location.origin}/`, scene, mode: "seed", events: [] });
  });
  stream.connection.close();
  return time;
};
