/** Fits the particles' materials to a renderer that is not Mote's own. */
import { type Camera, type RawShaderMaterial, SRGBColorSpace, Vector4, type WebGLRenderer } from "three";
import ending from "../../shaders/hosted.frag" with { type: "text" };
import { setUniforms } from "../render/programs.ts";

const hosted = new WeakSet<RawShaderMaterial>();
const viewport = new Vector4();

/** `onHeight` hears the height in pixels of what is being drawn into. */
export function host(material: RawShaderMaterial, onHeight: (pixels: number) => void): void {
  if (hosted.has(material)) return;
  hosted.add(material);
  material.fragmentShader = `#define HOSTED\n#define main shade\n${material.fragmentShader}\n#undef main\n${ending}`;
  setUniforms(material.uniforms, { uOnScreen: true, uLogDepthScale: 0 });
  material.onBeforeRender = (renderer: WebGLRenderer, _scene, camera: Camera) => {
    const target = renderer.getRenderTarget() as { isXRRenderTarget?: boolean } | null;
    const { far = 0, isPerspectiveCamera } = camera as { far?: number; isPerspectiveCamera?: boolean };
    const hasLogDepth = Boolean(renderer.capabilities.logarithmicDepthBuffer && isPerspectiveCamera);
    const isReversed = Boolean(camera.reversedDepth);
    if (
      hasLogDepth !== Boolean(material.defines.LOG_DEPTH) ||
      isReversed !== Boolean(material.defines.REVERSED_DEPTH)
    ) {
      Object.assign(material.defines, { LOG_DEPTH: hasLogDepth, REVERSED_DEPTH: isReversed });
      material.needsUpdate = true;
    }
    setUniforms(material.uniforms, {
      uOnScreen: (!target || target.isXRRenderTarget === true) && renderer.outputColorSpace === SRGBColorSpace,
      uLogDepthScale: 1 / Math.log2(far + 1),
    });
    onHeight(renderer.getCurrentViewport(viewport).w);
  };
}
