// Render targets. Pictures are drawn upside down: row 0 is their top, as in the arrays of the core.
// Depth is reversed, 1 at the near plane and 0 at the far one, because floats are densest near 0.

import { blankTexture } from "./textures.js";

export function largestSide(gl) {
  const limits = [gl.MAX_TEXTURE_SIZE, gl.MAX_RENDERBUFFER_SIZE].map((name) => gl.getParameter(name));
  return Math.min(...limits);
}

export function framebufferOf(gl, attachment, texture) {
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  if (texture) gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, texture, 0);
  return framebuffer;
}

/** Draw and clear only this part of a framebuffer from now on. */
export function select(gl, framebuffer, rect) {
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.viewport(...rect);
  gl.scissor(...rect);
}

export function clearDepth(gl) {
  gl.depthMask(true);
  gl.clearBufferfv(gl.DEPTH, 0, [0]);
}

/** Premultiplied colour, and depth. After `resolve`, `texture` and `resolved` hold the picture. */
export class Target {
  constructor(gl, size, samples) {
    if (Math.max(...size) > largestSide(gl)) {
      throw new Error(`a picture can have at most ${largestSide(gl)} pixels a side here`);
    }
    Object.assign(this, { gl, size, map: { tiles: [1, 1], cell_size: size, last_level: 0 } });
    this.texture = blankTexture(gl, gl.RGBA8, size);
    this.resolved = framebufferOf(gl, gl.COLOR_ATTACHMENT0, this.texture);
    this.framebuffer = samples ? framebufferOf(gl) : this.resolved;
    const parts = [[gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F]];
    if (samples) parts.push([gl.COLOR_ATTACHMENT0, gl.RGBA8]);
    this.renderbuffers = parts.map(([attachment, format]) => {
      const renderbuffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
      gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, format, ...size);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, renderbuffer);
      return renderbuffer;
    });
  }

  resolve() {
    if (this.framebuffer !== this.resolved) this.#copy(this.framebuffer, this.resolved, [0, 0, ...this.size]);
  }

  /** Onto the canvas, the right way up. */
  present() {
    this.#copy(this.resolved, null, [0, this.size[1], this.size[0], 0]);
  }

  /** With straight alpha. */
  read() {
    const { gl, size } = this;
    const pixels = new Uint8ClampedArray(4 * size[0] * size[1]);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.resolved);
    gl.readPixels(0, 0, ...size, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    for (let first = 0; first < pixels.length; first += 4) {
      const alpha = pixels[first + 3];
      for (let k = 0; k < 3 && alpha < 255; k++) pixels[first + k] *= alpha && 255 / alpha;
    }
    return pixels;
  }

  release() {
    this.gl.deleteTexture(this.texture);
    for (const each of [this.framebuffer, this.resolved]) this.gl.deleteFramebuffer(each);
    for (const each of this.renderbuffers) this.gl.deleteRenderbuffer(each);
  }

  #copy(from, to, corners) {
    const { gl, size } = this;
    select(gl, to, [0, 0, ...size]);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, from);
    gl.blitFramebuffer(0, 0, ...size, ...corners, gl.COLOR_BUFFER_BIT, gl.NEAREST);
  }
}
