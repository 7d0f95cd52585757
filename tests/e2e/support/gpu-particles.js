// Reads back what shaders/lib/particles.glsl makes of a viewer's store, and compares it with the engine's own sprites.
import { readFileSync } from "node:fs";

const expand = (name) =>
  readFileSync(`shaders/${name}`, "utf8").replace(/^#include "(.+)"$/gm, (_, included) => expand(included));

const VERTEX = `${expand("lib/common.glsl")}${expand("lib/particles.glsl")}
out vec4 place, motion, color;
flat out uvec2 identity;
void main() {
    Sprite s;
    identity = uvec2(readParticle(gl_VertexID, s), 0u);
    identity.y = s.id;
    place = vec4(s.position, s.size);
    motion = vec4(s.velocity, s.angle);
    color = vec4(toSrgb(s.color.rgb), s.color.a) * 255.0;
}`;

/** Runs in the page. */
async function compare({ vertex, every, until }) {
  const WORDS = 14;
  const { renderer, particles } = moteViewport.renderer;
  const gl = renderer.getContext();
  const programs = new Map();
  function link(formulas) {
    const program = gl.createProgram();
    for (const [stage, source] of [
      [gl.VERTEX_SHADER, `#version 300 es\n${formulas && `#define LOOK_FORMULAS ${formulas}`}\n${vertex}`],
      [gl.FRAGMENT_SHADER, "#version 300 es\nvoid main() {}"],
    ]) {
      const shader = gl.createShader(stage);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
      gl.attachShader(program, shader);
    }
    gl.transformFeedbackVaryings(program, ["place", "motion", "color", "identity"], gl.INTERLEAVED_ATTRIBS);
    gl.linkProgram(program);
    return program;
  }
  const buffer = gl.createBuffer();

  function readBack({ first, items, uniforms, formulas }) {
    if (!programs.has(formulas)) programs.set(formulas, link(formulas));
    const program = programs.get(formulas);
    const words = new Uint32Array(items * WORDS);
    renderer.resetState();
    gl.bindVertexArray(null);
    gl.useProgram(program);
    gl.bindTexture(gl.TEXTURE_2D, renderer.properties.get(particles.store.uniform.value).__webglTexture);
    gl.uniform1i(gl.getUniformLocation(program, "uFirst"), first);
    gl.uniform1i(gl.getUniformLocation(program, "uCount"), items);
    gl.uniform4uiv(gl.getUniformLocation(program, "uBatch"), uniforms);
    gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, words.byteLength, gl.STREAM_COPY);
    gl.enable(gl.RASTERIZER_DISCARD);
    gl.beginTransformFeedback(gl.POINTS);
    gl.drawArrays(gl.POINTS, 0, items);
    gl.endTransformFeedback();
    gl.disable(gl.RASTERIZER_DISCARD);
    gl.getBufferSubData(gl.TRANSFORM_FEEDBACK_BUFFER, 0, words);
    renderer.resetState();
    const floats = new Float32Array(words.buffer);
    const shown = Array.from({ length: items }, (_, i) => i * WORDS).filter((at) => words[at + 12]);
    return new Map(shown.map((at) => [words[at + 13], floats.subarray(at, at + 12)]));
  }

  const worst = { compared: 0, unmatched: 0, coastedTicks: 0, position: 0, velocity: 0, size: 0, angle: 0, color: 0 };
  const note = (what, difference) => {
    worst[what] = Math.max(worst[what], Math.abs(difference));
  };
  let wholeAt = 0;
  for (let tick = every; tick <= until; tick += every) {
    await mote.seek(tick);
    await moteViewport.still();
    const { stored, upload } = moteViewport.picture;
    const made = stored.map((batch) => (batch.items ? readBack(batch) : new Map()));
    wholeAt = upload.isWhole ? tick : wholeAt;
    note("coastedTicks", tick - wholeAt);
    const { sprites, batches } = await mote.draw();
    const [floats, words, bytes] = [Float32Array, Uint32Array, Uint8Array].map((Type) => new Type(sprites));
    for (const [index, { first, count }] of batches.entries()) {
      worst.unmatched += Math.abs(made[index].size - count);
      for (let at = first * 12; at < (first + count) * 12; at += 12) {
        const found = made[index].get(words[at + 10]);
        worst[found ? "compared" : "unmatched"]++;
        if (!found) continue;
        const apart = (from) => Math.hypot(...[0, 1, 2].map((axis) => found[from + axis] - floats[at + from + axis]));
        note("position", apart(0));
        note("velocity", apart(4));
        note("size", found[3] - floats[at + 3]);
        note("angle", found[7] - floats[at + 9]);
        for (let c = 0; c < 4; c++) note("color", found[8 + c] - bytes[at * 4 + 28 + c]);
      }
    }
  }
  return { ...worst, translated: [...programs.keys()].filter(Boolean).length };
}

/**
 * Takes a held preset page through the ticks, and gives the worst differences. Colours are in 255ths. `coastedTicks` is
 * the longest that the store went without a whole upload, and `translated` how many programs had formulas.
 */
export function compareWithEngine(page, { every, until }) {
  return page.evaluate(compare, { vertex: VERTEX, every, until });
}
