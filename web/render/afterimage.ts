/** The feedback pass: an image that particles are added to, which blurs, drifts and fades by the scene's clock. */

import {
  DataTexture,
  LinearFilter,
  MathUtils,
  type RawShaderMaterial,
  type WebGLRenderer,
  type WebGLRenderTarget,
} from "three";
import showShader from "../../shaders/feedback-show.frag" with { type: "text" };
import stepShader from "../../shaders/feedback-step.frag" with { type: "text" };
import { TICK_RATE } from "../picture.ts";
import type { Feedback, Gradient } from "./description.ts";
import type { Device } from "./device.ts";
import { MOST_AFTERIMAGE_ROWS, MOST_AFTERIMAGE_STEPS, PALETTE_SIZE } from "./generated.ts";
import { createPassMaterial, Pass } from "./pass.ts";
import { OVER } from "./programs.ts";

/** Draws the particles as they are at `tick` into `target`, times `strength`. */
export type Deposit = (target: WebGLRenderTarget, tick: number, strength: number) => void;

function paint(texels: Uint8Array, keys: Gradient): void {
  for (let i = 0; i < PALETTE_SIZE; i++) {
    const t = i / (PALETTE_SIZE - 1);
    const from = keys.findLast((key) => key[0] <= t) ?? keys[0];
    const to = keys.find((key) => key[0] > t) ?? from;
    const share = MathUtils.inverseLerp(from[0], to[0], t);
    for (let c = 0; c < 4; c++) texels[i * 4 + c] = Math.round(255 * MathUtils.lerp(from[c + 1], to[c + 1], share));
  }
}

/** Materials with the programs that an afterimage draws with. */
export function afterimageMaterials({ defines }: Device): RawShaderMaterial[] {
  return [createPassMaterial(stepShader, { defines }), createPassMaterial(showShader, OVER)];
}

export class Afterimage {
  private readonly step: Pass;
  private readonly show = new Pass(showShader, OVER);
  private readonly targets: WebGLRenderTarget[];
  private readonly texels = new Uint8Array(PALETTE_SIZE * 4);
  private readonly palette = new DataTexture(this.texels, PALETTE_SIZE, 1);
  private painted: Gradient | null = null;
  private tick = -Infinity;
  private fedAt = -Infinity;

  constructor(
    public settings: Feedback,
    device: Device,
  ) {
    this.step = new Pass(stepShader, { defines: device.defines });
    this.targets = [device.createTarget(), device.createTarget()];
    this.palette.magFilter = this.palette.minFilter = LinearFilter;
  }

  /** Whether all that was ever added has faded away. */
  get spent(): boolean {
    return Math.abs(this.tick - this.fedAt) > this.settings.seconds * TICK_RATE * 2;
  }

  /** Brings the image up to `tick` and draws it over `scene`. */
  draw(renderer: WebGLRenderer, scene: WebGLRenderTarget, tick: number, deposit?: Deposit): void {
    const scale = Math.min(1, MOST_AFTERIMAGE_ROWS / scene.height);
    for (const target of this.targets) target.setSize(Math.ceil(scene.width * scale), Math.ceil(scene.height * scale));
    this.advance(renderer, Math.floor(tick), deposit);
    this.drawOver(renderer, scene, tick, [0, 0, 0, 0]);
  }

  /** Draws the image as it stands, or a tile's part of it. */
  drawOver(renderer: WebGLRenderer, scene: WebGLRenderTarget, tick: number, place: number[]): void {
    const { palette, cycle } = this.settings;
    if (palette?.length && palette !== this.painted) {
      paint(this.texels, palette);
      this.palette.needsUpdate = true;
      this.painted = palette;
    }
    this.show.draw(renderer, scene, {
      uSource: this.targets[0].texture,
      uTile: place,
      uPalette: this.palette,
      uHasPalette: Boolean(palette?.length),
      uRoll: MathUtils.euclideanModulo((tick * cycle) / TICK_RATE, 1),
    });
  }

  dispose(): void {
    for (const part of [this.step, this.show, this.palette, ...this.targets]) part.dispose();
  }

  private advance(renderer: WebGLRenderer, tick: number, deposit?: Deposit): void {
    const { seconds, gain, blur, drift, turn } = this.settings;
    const elapsed = tick - this.tick;
    // The playout clock may slip back a little; a jump either way starts the image afresh.
    if (elapsed <= 0 && elapsed > -TICK_RATE / 4) return;
    const afresh = elapsed < 0 || elapsed > Math.max(seconds, 1) * TICK_RATE;
    const steps = afresh ? 1 : Math.min(elapsed, MOST_AFTERIMAGE_STEPS);
    const ticks = afresh ? 1 : elapsed / steps;
    const dt = ticks / TICK_RATE;
    const kept = 0.01 ** (dt / seconds);
    // What a deposit at each of the step's ticks would have left by its end.
    const strength = (gain * (1 - kept)) / (1 - kept ** (1 / ticks));
    for (let left = steps - 1; left >= 0; left--) {
      const [target, source] = this.targets.reverse();
      this.step.draw(renderer, target, {
        uSource: source.texture,
        uShape: [target.width / target.height, 1],
        uMotion: [drift[0] * dt, drift[1] * dt, Math.exp(drift[2] * dt), MathUtils.degToRad(turn) * dt],
        uSpread: blur * Math.sqrt(dt),
        uKept: afresh ? 0 : kept,
        uTick: (tick - left) | 0,
      });
      deposit?.(target, tick - left * ticks, strength);
    }
    this.tick = tick;
    if (deposit) this.fedAt = tick;
  }
}
