/** Fits the particles' materials to a renderer that is not Mote's own. */
import { type Camera, type RawShaderMaterial, SRGBColorSpace, Vector4, type WebGLRenderer } from "three";
import ending from "../../shaders/hosted.frag" with { type: "text" };
import { setUniforms } from "../render/programs.ts";
import { provokeFirstVertex } from "../render/provoking-vertex.ts";

const hosted = new WeakSet<RawShaderMaterial>();
const viewport = new Vector4();

/** Chooses the program that writes the depth which this renderer and camera expect. */
export function fitDepth(material: RawShaderMaterial, renderer: WebGLRenderer, camera: Camera): void {
  const hasLogDepth = Boolean(renderer.capabilities.logarithmicDepthBuffer && "isPerspectiveCamera" in camera);
  const isReversed = Boolean(camera.reversedDepth);
  if (hasLogDepth === Boolean(material.defines.LOG_DEPTH) && isReversed === Boolean(material.defines.REVERSED_DEPTH))
    return;
  Object.assign(material.defines, { LOG_DEPTH: hasLogDepth, REVERSED_DEPTH: isReversed });
  material.needsUpdate = true;
}

/** `onHeight` hears the height in pixels of what is being drawn into. */
export function host(material: RawShaderMaterial, onHeight: (pixels: number) => void): void {
  if (hosted.has(material)) return;
  hosted.add(material);
  material.fragmentShader = `#define HOSTED\n#define main shade\n${material.fragmentShader}\n#undef main\n${ending}`;
  setUniforms(material.uniforms, { uOnScreen: true, uLogDepthScale: 0 });
  material.onBeforeRender = (renderer: WebGLRenderer, _scene, camera: Camera, _geometry, mesh) => {
    mesh.onAfterRender = provokeFirstVertex(renderer);
    const target = renderer.getRenderTarget() as { isXRRenderTarget?: boolean } | null;
    const { far = 0 } = camera as { far?: number };
    fitDepth(material, renderer, camera);
    setUniforms(material.uniforms, {
      uOnScreen: (!target || target.isXRRenderTarget === true) && renderer.outputColorSpace === SRGBColorSpace,
      uLogDepthScale: 1 / Math.log2(far + 1),
    });
    onHeight(renderer.getCurrentViewport(viewport).w);
  };
}
