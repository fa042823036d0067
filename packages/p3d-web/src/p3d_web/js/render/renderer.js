// Draws a frame into a render target.

import { modeOf, Passes } from "./passes.js";
import { Residency } from "./residency.js";
import { ShadowAtlas } from "./shadows.js";
import { clearDepth, select, Target } from "./targets.js";
import { uploadTexture } from "./textures.js";
import { viewBlock } from "./uniforms.js";

const WHOLE = { toX: [2, 0, -1], toY: [0, 2, -1] };

export class Renderer {
  #gl;
  #samples;
  #held = new Residency();
  #passes;
  #atlases = 0;

  constructor(gl, samples) {
    this.#gl = gl;
    this.#samples = samples > 1 ? Math.min(samples, gl.getParameter(gl.MAX_SAMPLES)) : 0;
    this.#passes = new Passes(gl, this.#held, (texture) => this.#gpuTextureOf(texture));
  }

  /** A frame has `gaps` and `views`, or else `pixels`. The result is good until the next call. */
  draw(frame) {
    const gl = this.#gl;
    this.#atlases = 0;
    try {
      const target = this.#held.get(`target ${frame.size}`, "", () => new Target(gl, frame.size, this.#samples));
      return this.#fill(target, frame);
    } finally {
      this.#held.endFrame();
    }
  }

  #gpuTextureOf(texture) {
    const gl = this.#gl;
    const drawn = () => this.#fill(new Target(gl, texture.size, this.#samples), texture);
    return this.#held.get(texture, "", texture.views ? drawn : () => uploadTexture(gl, texture));
  }

  #fill(target, { size, gaps = [], views = [], pixels }) {
    const gl = this.#gl;
    select(gl, target.framebuffer, [0, 0, ...size]);
    gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 0]);
    if (pixels) {
      const texture = { levels: [{ width: size[0], height: size[1], texels: pixels }], tiles: [1, 1] };
      this.#passes.quad({ ...WHOLE, top: [1, 1, 1, 1], texture, straight: true });
    }
    for (const gap of gaps) {
      select(gl, target.framebuffer, gap);
      gl.clearBufferfv(gl.COLOR, 0, [0, 0, 0, 1]);
    }
    for (const view of views) this.#drawView(view, target);
    target.resolve();
    return target;
  }

  #drawView(view, target) {
    const [gl, passes, { bottom, top }] = [this.#gl, this.#passes, view.environment];
    const maps = view.lights.flatMap((light) => light.maps);
    // View textures have targets of their own, so they are drawn before another is selected.
    for (const list of [view.batches, ...maps.map((map) => map.casters)]) {
      for (const { material } of list.batches) {
        for (const { texture } of material.maps) if (texture.views) this.#gpuTextureOf(texture);
      }
    }
    this.#keep(view);
    if (maps.length) {
      this.#held.get(`shadows ${this.#atlases++}`, "", () => new ShadowAtlas(gl)).prepare(view, maps, passes);
    }
    select(gl, target.framebuffer, view.rect);
    clearDepth(gl);
    if (top) passes.quad({ ...WHOLE, top: [...top, 1], bottom: [...bottom, 1] });
    else if (bottom) gl.clearBufferfv(gl.COLOR, 0, [...bottom, 1]);
    passes.run(view.batches, modeOf(view), viewBlock(view, passes.signed), view.camera.eye);
    for (const sprite of view.hud.sprites) this.#drawSprite(sprite, view);
  }

  #drawSprite({ texture, matrix, alpha }, { rect, hudScale = 1 }) {
    const [a, b, x, c, d, y] = matrix.map((each) => each * hudScale);
    const [{ width, height }] = texture.levels;
    const [across, down] = [2 / rect[2], 2 / rect[3]];
    this.#passes.quad({
      toX: [a * width * across, b * height * across, x * across - 1],
      toY: [c * width * down, d * height * down, y * down - 1],
      top: [alpha, alpha, alpha, alpha],
      texture,
      smooth: a !== 1 || d !== 1 || Boolean(b || c || x % 1 || y % 1),
    });
  }

  /** What is hidden by culling, or shown in a view texture that need not be drawn again, stays on the GPU. */
  #keep({ batches, culled, hud }) {
    for (const { mesh, instances, material } of [...batches.batches, ...culled.batches]) {
      for (const part of [mesh, instances]) this.#held.keep(part);
      for (const { texture } of material.maps) {
        this.#held.keep(texture);
        if (texture.views && this.#held.keep(texture.views)) this.#keep(texture.views[0]);
      }
    }
    for (const { texture } of hud.sprites) this.#held.keep(texture);
  }
}
