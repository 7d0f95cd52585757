/** Merges all the particles with a `liquid` look into one surface, on the screen. */
import {
  FloatType,
  type Group,
  NearestFilter,
  NoBlending,
  OneFactor,
  type PerspectiveCamera,
  type Texture,
  type WebGLRenderer,
  type WebGLRenderTarget,
} from "three";
import shadeShader from "../../shaders/liquid-shade.frag" with { type: "text" };
import smoothShader from "../../shaders/liquid-smooth.frag" with { type: "text" };
import { raysOf } from "./backdrop.ts";
import type { BatchMesh } from "./batch-mesh.ts";
import { createTarget, Pass } from "./pass.ts";
import { OVER, type Uniforms } from "./programs.ts";

/** How far each round of smoothing reaches, in the balls' radii. The second hides the first's steps. */
const SMOOTHING = [3, 1.1];
/** Half floats are too coarse for depth. */
const EXACT = { type: FloatType, minFilter: NearestFilter, magFilter: NearestFilter };
const LAYERS = [
  { blending: NoBlending, depthTest: true },
  { ...OVER, blendDst: OneFactor, depthTest: false },
];

export class Liquid {
  private readonly front = createTarget({ ...EXACT, depthBuffer: true });
  private readonly between = createTarget(EXACT);
  private readonly body = createTarget();
  private readonly smooth = new Pass(smoothShader);
  private readonly shade: Pass;

  constructor(shared: Uniforms) {
    this.shade = new Pass(shadeShader, { uniforms: { ...shared } });
  }

  /** Fills `target` with `behind` and the liquid over it. `addBehind` is called once the liquid's front is known. */
  draw(
    renderer: WebGLRenderer,
    target: WebGLRenderTarget,
    behind: WebGLRenderTarget,
    camera: PerspectiveCamera,
    liquids: Group,
    addBehind: (front: Texture) => void,
  ): void {
    const { front, between, body } = this;
    for (const each of [front, between, body]) each.setSize(target.width, target.height);
    renderer.setClearColor(0, 0);
    for (const [layer, into] of [front, body].entries()) {
      for (const { material } of liquids.children as BatchMesh[]) {
        Object.assign(material, LAYERS[layer]).uniforms.uLayer.value = layer + 1;
      }
      renderer.setRenderTarget(into);
      renderer.clear();
      renderer.render(liquids, camera);
    }
    const uFocal = (camera.projectionMatrix.elements[5] * target.height) / 2;
    for (const radii of SMOOTHING) {
      this.smooth.draw(renderer, between, { uFront: front.texture, uStep: [radii, 0], uFocal });
      this.smooth.draw(renderer, front, { uFront: between.texture, uStep: [0, radii] });
    }
    addBehind(front.texture);
    this.shade.draw(renderer, target, {
      uFront: front.texture,
      uBody: body.texture,
      uBehind: behind.texture,
      uRays: raysOf(camera),
      uFocal,
    });
  }

  dispose(): void {
    for (const part of [this.front, this.between, this.body, this.smooth, this.shade]) part.dispose();
  }
}
