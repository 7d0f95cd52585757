// Runs in the browser: makes a WebGL 2 context behave as another device's would.

const [FIRST_VERTEX, LAST_VERTEX, PROVOKING_VERTEX, COMPLETION_STATUS] = [0x8e4d, 0x8e4e, 0x8e4f, 0x91b1];

/**
 * Call before a renderer takes the context. `hide` lists extensions that the device lacks, and `largest` is its longest
 * texture side. `tiled` is a Meta Quest's GPU, and `desktop` adds the extensions of Metal and Direct3D. The result
 * records each draw, the shaders' sources, and how often a program was asked about before it had linked.
 */
export function emulate(gl, { hide = [], largest, tiled, desktop }) {
  const seen = { draws: [], sources: [], waits: 0, provoking: "last" };
  const wrap = (name, replacement) => {
    const real = gl[name].bind(gl);
    gl[name] = (...args) => replacement(real, ...args);
  };
  const added = {};
  const parameters = new Map();
  wrap("getExtension", (real, name) => (hide.includes(name) ? null : (added[name] ?? real(name))));
  wrap("getParameter", (real, name) => parameters.get(name) ?? real(name));
  wrap("shaderSource", (real, shader, source) => real(shader, source, seen.sources.push(source)));
  for (const name of ["drawElements", "drawElementsInstanced"]) {
    wrap(name, (real, ...args) => real(...args, seen.draws.push(seen.provoking)));
  }

  if (largest) {
    parameters.set(gl.MAX_TEXTURE_SIZE, largest);
    wrap("texStorage2D", (real, target, levels, format, ...size) =>
      real(target, levels, format, ...size.map((side) => (side > largest ? -1 : side))),
    );
    wrap("texImage2D", (real, ...args) => (args[3] > largest || args[4] > largest ? undefined : real(...args)));
  }

  if (tiled) {
    // What is invalidated is really lost.
    wrap("invalidateFramebuffer", () => {
      const drawing = gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING);
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, gl.getParameter(gl.READ_FRAMEBUFFER_BINDING));
      gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, drawing);
    });
    if (tiled === "implicit") {
      // Depth stays on the chip, and never reaches its texture.
      added.WEBGL_multisampled_render_to_texture = {
        framebufferTexture2DMultisampleEXT: (target, attachment, ...rest) =>
          attachment === gl.DEPTH_ATTACHMENT || gl.framebufferTexture2D(target, attachment, ...rest),
        renderbufferStorageMultisampleEXT: (target, _samples, ...rest) => gl.renderbufferStorage(target, ...rest),
      };
    }
  }

  if (desktop) {
    parameters.set(PROVOKING_VERTEX, LAST_VERTEX);
    added.WEBGL_provoking_vertex = {
      FIRST_VERTEX_CONVENTION_WEBGL: FIRST_VERTEX,
      PROVOKING_VERTEX_WEBGL: PROVOKING_VERTEX,
      provokingVertexWEBGL(convention) {
        parameters.set(PROVOKING_VERTEX, convention);
        seen.provoking = { [FIRST_VERTEX]: "first", [LAST_VERTEX]: "last" }[convention];
      },
    };
    // A program has linked by the second time that it is polled.
    added.KHR_parallel_shader_compile = { COMPLETION_STATUS_KHR: COMPLETION_STATUS };
    const polls = new Map();
    wrap("getProgramParameter", (real, program, name) => {
      const count = polls.get(program) ?? 0;
      if (name === COMPLETION_STATUS) return polls.set(program, count + 1) && count > 0;
      if (name === gl.ACTIVE_UNIFORMS && count < 2) seen.waits++;
      return real(program, name);
    });
  }
  return seen;
}
