/** The uniforms that every material of one scene shares: lights, sky, noise and the target being drawn into. */
import { type Texture, Vector2, Vector3 } from "three";
import { TICK_RATE } from "../picture.ts";
import type { ViewVolume } from "./batch-mesh.ts";
import { linearColor } from "./color.ts";
import type { Light, Stage } from "./description.ts";
import { createNoise, unitHash } from "./noise.ts";

const MAX_SUNS = 8;
const MAX_LAMPS = 32;
/** When lamps are left out, this many of the last fade toward the first that is, so that none goes out at once. */
const FADING_LAMPS = 4;
const PHASE_TICKS = 64 * TICK_RATE;

const DEFAULT_LIGHTS: Light[] = [
  { type: "ambient", color: [0.78, 0.84, 1, 1], ground: [0.5, 0.46, 0.45, 1], intensity: 0.45 },
  { type: "directional", color: [1, 0.96, 0.9, 1], direction: [0.55, -0.7, -0.45], intensity: 0.9 },
];

export interface Lamp {
  position: Vector3;
  /** Linear, times its intensity. */
  color: Vector3;
  radius: number;
  range: number;
  flicker: number;
  /** Keeps lamps from flickering in step. */
  seed: number;
}

export function seedOf(name: string): number {
  let seed = 0;
  for (let i = 0; i < name.length; i++) seed = (Math.imul(seed, 31) + name.charCodeAt(i)) | 0;
  return seed;
}

/** Smooth noise from -1 to 1, with `rate` changes a second. */
function waver(tick: number, rate: number, seed: number): number {
  const at = (tick * rate) / TICK_RATE;
  const step = Math.floor(at);
  const share = (at - step) ** 2 * (3 - 2 * (at - step));
  return 2 * (unitHash(seed + step) * (1 - share) + unitHash(seed + step + 1) * share) - 1;
}

const peak = (color: Vector3) => Math.max(color.x, color.y, color.z);

/** Its light at the eye, which falls to nothing as its range leaves the view. */
function weightOf({ position, color, radius, range }: Lamp, { frustum, eye }: ViewVolume): number {
  const outside = Math.max(0, ...frustum.planes.slice(0, 4).map((side) => -side.distanceToPoint(position)));
  return (peak(color) * (1 - outside / range)) / (position.distanceToSquared(eye) + radius ** 2);
}

export class Environment {
  readonly uniforms = {
    uNoise: { value: createNoise() },
    uPhase: { value: 0 },
    uSeconds: { value: 0 },
    uHalfHeight: { value: 1 },
    uDepth: { value: null as Texture | null },
    uDepthTexel: { value: new Vector2() },
    uLiquid: { value: null as Texture | null },
    uLiquidSide: { value: 0 },
    uNear: { value: 0 },
    uOrigin: { value: new Vector3() },
    uZenith: { value: new Vector3() },
    uHorizon: { value: new Vector3() },
    uGlow: { value: new Vector3() },
    uSun: { value: new Vector3(0, 0, -1) },
    uFog: { value: 0 },
    uAmbientAbove: { value: new Vector3() },
    uAmbientBelow: { value: new Vector3() },
    uSunCount: { value: 0 },
    uSunToward: { value: new Float32Array(MAX_SUNS * 3) },
    uSunColor: { value: new Float32Array(MAX_SUNS * 3) },
    uLampCount: { value: 0 },
    uLampPlace: { value: new Float32Array(MAX_LAMPS * 4) },
    uLampColor: { value: new Float32Array(MAX_LAMPS * 4) },
  };
  private placed: Lamp[] = [];

  setStage({ lights, background }: Stage): void {
    const { uZenith, uHorizon, uGlow, uSun, uFog } = this.uniforms;
    const sky = background.type === "sky";
    uZenith.value = linearColor(sky ? background.zenith : background.color);
    uHorizon.value = linearColor(sky ? background.horizon : background.color);
    uGlow.value = sky ? linearColor(background.glow) : new Vector3();
    uFog.value = sky ? background.fog : 0;
    if (sky) uSun.value.fromArray(background.sun).normalize();
    this.setLights(Object.entries(Object.keys(lights).length ? lights : DEFAULT_LIGHTS));
  }

  /** Lights the moment `tick` with the lamps that matter most to `sight`, the scene's and those `cast`. Set uOrigin first. */
  setMoment(tick: number, cast: Lamp[], volume: ViewVolume): void {
    const { uPhase, uLampCount, uLampPlace, uLampColor, uOrigin } = this.uniforms;
    uPhase.value = (tick % PHASE_TICKS) / PHASE_TICKS;
    const ranked = [...this.placed, ...cast]
      .map((lamp) => ({ ...lamp, weight: weightOf(lamp, volume) }))
      .filter(({ weight }) => weight > 0)
      .sort((a, b) => b.weight - a.weight);
    const cut = ranked[MAX_LAMPS]?.weight ?? 0;
    const whole = cut && ranked[MAX_LAMPS - 1 - FADING_LAMPS].weight;
    const lamps = ranked.slice(0, MAX_LAMPS);
    uLampCount.value = lamps.length;
    lamps.forEach(({ position, color, radius, range, flicker, seed, weight }, i) => {
      const share = weight < whole ? (weight - cut) / (whole - cut) : 1;
      const level = share * (1 + flicker * (0.6 * waver(tick, 5, seed) + 0.4 * waver(tick, 13, ~seed)));
      uLampPlace.value.set([...position.clone().sub(uOrigin.value), radius ** 2], i * 4);
      uLampColor.value.set([color.x * level, color.y * level, color.z * level, range ** -2], i * 4);
    });
  }

  dispose(): void {
    this.uniforms.uNoise.value.dispose();
  }

  private setLights(lights: [string, Light][]): void {
    const { uAmbientAbove, uAmbientBelow, uSunCount, uSunToward, uSunColor } = this.uniforms;
    const suns: { toward: Vector3; color: Vector3 }[] = [];
    uAmbientAbove.value.setScalar(0);
    uAmbientBelow.value.setScalar(0);
    this.placed = [];
    for (const [name, light] of lights) {
      const color = linearColor(light.color, light.intensity);
      if (light.type === "ambient") {
        uAmbientAbove.value.add(color);
        uAmbientBelow.value.add(linearColor(light.ground ?? light.color, light.intensity));
      } else if (light.type === "directional") {
        suns.push({ toward: new Vector3(...light.direction).normalize().negate(), color });
      } else if (light.type === "point") {
        const { range, flicker } = light;
        const position = new Vector3(...light.position);
        this.placed.push({ position, color, radius: 0.1, range, flicker, seed: seedOf(name) });
      }
    }
    suns.sort((a, b) => peak(b.color) - peak(a.color)).splice(MAX_SUNS);
    uSunCount.value = suns.length;
    suns.forEach(({ toward, color }, i) => {
      toward.toArray(uSunToward.value, i * 3);
      color.toArray(uSunColor.value, i * 3);
    });
  }
}
