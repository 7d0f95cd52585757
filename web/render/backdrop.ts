/** Starts a frame: the background, with the props and solids over it. */
import {
  Matrix3,
  type PerspectiveCamera,
  type Texture,
  Vector3,
  type WebGLRenderer,
  type WebGLRenderTarget,
} from "three";
import shader from "../../shaders/backdrop.frag" with { type: "text" };
import type { Stage } from "./description.ts";
import { Pass } from "./pass.ts";
import { flag, type Uniforms } from "./programs.ts";

/** Maps (x, y, 1) on the screen to the direction seen there. It follows a view offset, so tiles share one sky. */
export function raysOf(camera: PerspectiveCamera): Matrix3 {
  const p = camera.projectionMatrix.elements;
  const inView = new Matrix3().set(1 / p[0], 0, p[8] / p[0], 0, 1 / p[5], p[9] / p[5], 0, 0, -1);
  return new Matrix3().setFromMatrix4(camera.matrixWorld).multiply(inView);
}

export class Backdrop {
  private readonly passes: Record<"none" | "color" | "sky", Pass>;

  constructor(
    shared: Uniforms,
    private readonly transparent: boolean,
  ) {
    const pass = (kind: string) => new Pass(shader, { defines: flag("background", kind), uniforms: { ...shared } });
    this.passes = { none: pass("none"), color: pass("color"), sky: pass("sky") };
  }

  draw(
    renderer: WebGLRenderer,
    target: WebGLRenderTarget,
    camera: PerspectiveCamera,
    { background, props }: Stage,
    opaque: Texture | null,
  ): void {
    const sky = background.type === "sky" ? background : undefined;
    this.passes[this.transparent ? "none" : sky ? "sky" : "color"].draw(renderer, target, {
      uOpaque: opaque,
      uHasOpaque: opaque !== null,
      uRays: raysOf(camera),
      uEye: new Vector3().setFromMatrixPosition(camera.matrixWorld),
      uPixelAngle: 2 / (camera.projectionMatrix.elements[5] * target.height),
      uStars: sky?.stars ?? 0,
      uClouds: sky?.clouds ?? 0,
      uFloor: Boolean(sky?.floor) && Object.keys(props).length === 0,
    });
  }

  dispose(): void {
    for (const pass of Object.values(this.passes)) pass.dispose();
  }
}
