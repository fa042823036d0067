// Compiles and keeps a program for each shader variant. The constant GPU comes from _shaders.py.

export const LOCATION = Object.fromEntries(GPU.vertexInputs.map((name, k) => [name, k]));

export class Programs {
  #gl;
  #made = new Map();

  constructor(gl) {
    this.#gl = gl;
  }

  get(kind, flags) {
    const key = `${kind} ${flags}`;
    if (!this.#made.has(key)) this.#made.set(key, this.#compile(kind, flags));
    return this.#made.get(key);
  }

  #compile(kind, flags) {
    const gl = this.#gl;
    const program = gl.createProgram();
    const shaders = GPU.shaders[kind].map((source, stage) => {
      const shader = gl.createShader(stage ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
      gl.shaderSource(shader, ["#version 300 es", ...flags.map((flag) => `#define P3D_${flag}`), source].join("\n"));
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return shader;
    });
    for (const name of GPU.vertexInputs) gl.bindAttribLocation(program, LOCATION[name], name);
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      const logs = [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(program)];
      throw new Error(`a shader does not compile: ${logs.join(" ")}`);
    }
    for (const [name, binding] of Object.entries(GPU.blockBindings)) {
      const index = gl.getUniformBlockIndex(program, `p3d_${name}`);
      if (index !== gl.INVALID_INDEX) gl.uniformBlockBinding(program, index, binding);
    }
    const names = ["p3d_draw", "to_x", "to_y", "top", "bottom", "rays", "gain", "tone_map"];
    const at = Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)]));
    const current = gl.getParameter(gl.CURRENT_PROGRAM);
    gl.useProgram(program);
    for (const [name, unit] of Object.entries(GPU.textureUnits)) {
      gl.uniform1i(gl.getUniformLocation(program, name), unit);
    }
    gl.useProgram(current);
    return { program, at };
  }
}
