/** What one context's GPU can draw into, and the ways round what it lacks. */
import {
  DepthTexture,
  HalfFloatType,
  type RenderTargetOptions,
  SRGBColorSpace,
  UnsignedByteType,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { ANTIALIASING_SAMPLES } from "./generated.ts";

export class Device {
  /**
   * Without floats to draw into, light goes into sRGB bytes, which every WebGL 2 device blends as linear light. They
   * hold nothing brighter than white, so there is no bloom and no tone curve.
   */
  readonly hasFloatTargets: boolean;
  /** For the shaders that have to know. */
  readonly defines: Record<string, string>;
  /** For antialiasing; 0 where a target of light cannot be multisampled. */
  readonly samples: number;
  private readonly longestSide: number;

  constructor(private readonly renderer: WebGLRenderer) {
    const gl = renderer.getContext() as WebGL2RenderingContext;
    this.hasFloatTargets = ["float", "half_float"].some((kind) => renderer.extensions.has(`EXT_color_buffer_${kind}`));
    this.defines = this.hasFloatTargets ? {} : { BYTE_TARGETS: "1" };
    const format = this.hasFloatTargets ? gl.RGBA16F : gl.SRGB8_ALPHA8;
    this.samples = Math.min(
      ANTIALIASING_SAMPLES,
      gl.getInternalformatParameter(gl.RENDERBUFFER, format, gl.SAMPLES)?.[0] ?? 0,
    );
    const sides = [gl.getParameter(gl.MAX_RENDERBUFFER_SIZE), ...(gl.getParameter(gl.MAX_VIEWPORT_DIMS) ?? [])];
    // A context that is already lost answers null.
    this.longestSide = Math.min(...[renderer.capabilities.maxTextureSize, ...sides].filter(Boolean));
  }

  /** Holds linear light, premultiplied. */
  createTarget(options?: RenderTargetOptions): WebGLRenderTarget {
    const format = this.hasFloatTargets
      ? { type: HalfFloatType }
      : { type: UnsignedByteType, colorSpace: SRGBColorSpace };
    return new WebGLRenderTarget(1, 1, { ...format, depthBuffer: false, ...options });
  }

  /** The same, antialiased once it is given samples, with a depth that can be read. */
  createOpaqueTarget(): WebGLRenderTarget {
    return this.createTarget({ depthBuffer: true, depthTexture: new DepthTexture(1, 1) });
  }

  /** Whole pixels, made smaller if need be so that a target can hold them. The shape stays. */
  fit(width: number, height: number): [width: number, height: number] {
    const scale = Math.min(1, this.longestSide / Math.max(width, height));
    return [Math.max(1, Math.round(width * scale)), Math.max(1, Math.round(height * scale))];
  }

  /**
   * Call before drawing into a multisampled target whose depth is read later. Given the choice, as on a Meta Quest,
   * three.js draws through WEBGL_multisampled_render_to_texture, which throws depth away. It has no public switch.
   */
  keepDepthOf(target: WebGLRenderTarget): void {
    Object.assign(this.renderer.properties.get(target) as object, { __useRenderToTexture: false });
  }
}
