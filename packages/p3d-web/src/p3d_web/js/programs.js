// Shader programs. Each is compiled with the flags of what its batches need, and does nothing else.

const INPUTS = ["position", "normal", "uv", "uv_range", "color", "pivot", "row_x", "row_y", "row_z", "tint", "rest"];
export const LOCATION = Object.fromEntries(INPUTS.map((name, k) => [name, k]));
export const BLOCK = { View: 0, Maps: 1 };
export const SHADOW_UNIT = 1;

const STAGES = {
  surface: [
    ["blocks.glsl", "surface.vert"],
    ["blocks.glsl", "texture.glsl", "light.glsl", "surface.frag"],
  ],
  sheet: [["sheet.vert"], ["sheet.frag"]],
};

export class Programs {
  #gl;
  #made = new Map();

  constructor(gl) {
    this.#gl = gl;
  }

  /** `flags` maps names to whether they are defined. */
  get(kind, flags) {
    const defined = Object.keys(flags).filter((name) => flags[name]);
    const key = `${kind} ${defined}`;
    if (!this.#made.has(key)) this.#made.set(key, this.#compile(kind, defined));
    return this.#made.get(key);
  }

  #compile(kind, defined) {
    const gl = this.#gl;
    const program = gl.createProgram();
    const shaders = STAGES[kind].map((files, stage) => {
      const shader = gl.createShader(stage ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
      const defines = [...defined, `VARYING ${stage ? "in" : "out"}`].map((name) => `#define ${name}`);
      gl.shaderSource(shader, ["#version 300 es", ...defines, ...files.map((file) => SHADERS[file])].join("\n"));
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return shader;
    });
    for (const name of INPUTS) gl.bindAttribLocation(program, LOCATION[name], name);
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      const logs = [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(program)];
      throw new Error(`a shader does not compile: ${logs.join(" ")}`);
    }
    for (const [name, binding] of Object.entries(BLOCK)) {
      const index = gl.getUniformBlockIndex(program, name);
      if (index !== gl.INVALID_INDEX) gl.uniformBlockBinding(program, index, binding);
    }
    const names = ["draw", "cells", "levels", "shadows", "to_x", "to_y", "top", "bottom"];
    const at = Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)]));
    const current = gl.getParameter(gl.CURRENT_PROGRAM);
    gl.useProgram(program);
    gl.uniform1i(at.shadows, SHADOW_UNIT);
    gl.useProgram(current);
    return { program, at };
  }
}
