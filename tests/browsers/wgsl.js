// node tests/browsers/wgsl.js FOLDER: builds a pipeline in Chromium's WebGPU from each pair that scripts/wgsl.js wrote.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchBrowser, openPage } from "../e2e/support/browser.js";

const folder = process.argv[2];
const FLAGS = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

/** Runs in the browser, on a device with WebGPU's default limits. Gives what is wrong, or nothing. */
async function build([vertex, fragment]) {
  window.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  const modules = [vertex, fragment].map((code) => device.createShaderModule({ code }));
  for (const module of modules) {
    const error = (await module.getCompilationInfo()).messages.find(({ type }) => type === "error");
    if (error)
      return `line ${error.lineNum} of the ${module === modules[0] ? "vertex" : "fragment"} stage: ${error.message}`;
  }
  const inputs = vertex.match(/fn main\((.*)\) ->/)[1].matchAll(/@location\((\d+)u?\)[^:]*: (?:vec\d<)?([fiu])32/g);
  const attributes = [...inputs].map(([, location, kind]) => ({
    shaderLocation: Number(location),
    offset: 0,
    format: { f: "float32x4", i: "sint32x4", u: "uint32x4" }[kind],
  }));
  const format = /var<private> result : vec4<u32>/.test(fragment) ? "rgba32uint" : "rgba16float";
  const pipeline = device.createRenderPipelineAsync({
    layout: "auto",
    vertex: { module: modules[0], buffers: [{ arrayStride: 16, attributes }] },
    fragment: { module: modules[1], targets: [{ format }] },
    depthStencil: { format: "depth24plus", depthWriteEnabled: true, depthCompare: "less" },
  });
  return pipeline.then(
    () => undefined,
    ({ message }) => message,
  );
}

const variants = readdirSync(folder).flatMap((file) => file.match(/^(.+)\.vert\.wgsl$/)?.[1] ?? []);
const browser = await launchBrowser(FLAGS);
let built = 0;
try {
  // WebGPU needs a secure context, which a file is.
  const page = await openPage(browser, pathToFileURL(`${folder}/`).href);
  for (const variant of variants) {
    const stages = ["vert", "frag"].map((stage) => readFileSync(join(folder, `${variant}.${stage}.wgsl`), "utf8"));
    const fault = await page.evaluate(build, stages);
    if (fault) console.error(`${variant}: ${fault}`);
    else built++;
  }
} finally {
  await browser.close();
}
console.log(`Chromium's WebGPU built ${built} of ${variants.length} pipelines.`);
if (built === 0 || built < variants.length) process.exitCode = 1;
