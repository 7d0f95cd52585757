// The workloads. Each makes a scene that holds `live` particles once its flow is steady.
import { readFileSync } from "node:fs";

const FOUNTAIN = readFileSync(new URL("engine/fountain.json", import.meta.url), "utf8");

export function fountain(live, extra) {
  const scene = JSON.parse(FOUNTAIN);
  const { emitters, operators } = scene.effects.jet.systems.drops;
  emitters.spout.rate = live / emitters.spout.life.mean;
  operators.extra = extra;
  return scene;
}

export const bouncing = (live) =>
  fountain(live, { type: "collide", shape: { type: "plane" }, bounce: 0.5, friction: 0.2 });

export const turbulence = (live, wavelength = 2) => fountain(live, { type: "turbulence", strength: 6, wavelength });

export const curlNoise = (live) => fountain(live, { type: "curl_noise", strength: 6, wavelength: 2, octaves: 1 });

export function manyEffects(count, liveInEach) {
  const { jet } = fountain(liveInEach).effects;
  const placed = (_, i) => [`jet-${i}`, { ...jet, position: [i % 32, 0, Math.floor(i / 32)] }];
  return { effects: Object.fromEntries(Array.from({ length: count }, placed)) };
}

/** A rocket leaves a tail and bursts into 20 stars, and each star into 5 glints. */
export function fireworks(live) {
  const stage = (speed, life, emitter, rules) => ({
    emitters: {
      out: { spread: 180, speed: { mean: speed, var: speed / 8 }, life: { mean: life, var: 0.1 }, ...emitter },
    },
    operators: { gravity: { type: "force", acceleration: [0, -9.81, 0] }, air: { type: "drag", rate: 1 } },
    rules,
  });
  const spawn = (when, into, count) => ({ when, do: "spawn", into, count, inherit: { velocity: 0.2, color: 1 } });
  const death = { type: "death" };
  // Seconds of life that one rocket and all its offspring have between them.
  const seconds = 0.6 + 11.5 * 0.5 + 20 * 0.7 + 100 * 0.7;
  const launch = { spread: 9, rate: live / seconds, color: "#ff4848", hue: { mean: 0, var: 180 } };
  const systems = {
    rockets: stage(20, 0.6, launch, {
      tail: spawn({ type: "every", seconds: 0.05 }, "tails", 1),
      burst: spawn(death, "stars", 20),
    }),
    tails: stage(0.6, 0.5),
    stars: stage(12, 0.7, {}, { glint: spawn(death, "glints", 5) }),
    glints: stage(1.5, 0.7),
  };
  return { effects: { show: { systems } } };
}
