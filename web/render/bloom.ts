/** The halo round light too bright for the screen: halved again and again, then summed on the way back up. */

import type { Texture, WebGLRenderer, WebGLRenderTarget } from "three";
import downShader from "../../shaders/bloom-down.frag" with { type: "text" };
import upShader from "../../shaders/bloom-up.frag" with { type: "text" };
import type { Device } from "./device.ts";
import { SMALLEST_BLOOM } from "./generated.ts";
import { Pass } from "./pass.ts";
import { flag, OVER } from "./programs.ts";

const reading = ({ texture, width, height }: WebGLRenderTarget) => ({
  uSource: texture,
  uTexel: [1 / width, 1 / height],
});

export class Bloom {
  private readonly first = new Pass(downShader, { defines: flag("first") });
  private readonly down = new Pass(downShader);
  private readonly up = new Pass(upShader, OVER);
  private readonly steps: WebGLRenderTarget[] = [];

  constructor(private readonly device: Device) {}

  resize(width: number, height: number): void {
    const count = Math.max(1, Math.round(Math.log2(Math.min(width, height) / SMALLEST_BLOOM)));
    for (const step of this.steps.splice(count)) step.dispose();
    for (let i = 0; i < count; i++) {
      this.steps[i] ??= this.device.createTarget();
      this.steps[i].setSize(Math.ceil(width / 2 ** (i + 1)), Math.ceil(height / 2 ** (i + 1)));
    }
  }

  draw(renderer: WebGLRenderer, source: WebGLRenderTarget, exposure: number): Texture {
    const { steps } = this;
    this.first.draw(renderer, steps[0], { ...reading(source), uExposure: exposure });
    for (let i = 1; i < steps.length; i++) this.down.draw(renderer, steps[i], reading(steps[i - 1]));
    for (let i = steps.length - 1; i > 0; i--) this.up.draw(renderer, steps[i - 1], reading(steps[i]));
    return steps[0].texture;
  }

  dispose(): void {
    for (const part of [this.first, this.down, this.up, ...this.steps]) part.dispose();
  }
}
