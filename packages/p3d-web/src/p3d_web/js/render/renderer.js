// Draws a frame into a render target.

import { modeOf, Passes } from "./passes.js";
import { blendPeeled, PeelCount } from "./peels.js";
import { Residency } from "./residency.js";
import { ShadowAtlas } from "./shadows.js";
import { clearDepth, select, Target } from "./targets.js";
import { uploadTexture } from "./textures.js";
import { lampsBlock, linearLampsBlock, skyUniforms, viewBlock } from "./uniforms.js";

const WHOLE = { toX: [2, 0, -1], toY: [0, 2, -1] };

export class Renderer {
  #gl;
  #samples;
  #held = new Residency();
  #passes;
  #atlases = 0;
  #peelCounts = [];

  constructor(gl, samples) {
    this.#gl = gl;
    this.#samples = samples > 1 ? Math.min(samples, gl.getParameter(gl.MAX_SAMPLES)) : 0;
    this.#passes = new Passes(gl, this.#held, (texture) => this.#gpuTextureOf(texture));
  }

  /**
   * A frame has `gaps` and `views`, or else `pixels`. The result is good until the next call. With `guesses`, it
   * takes only as many depth peels as earlier frames needed.
   */
  draw(frame, guesses = false) {
    const gl = this.#gl;
    [this.#atlases, this.#peelCounts] = [0, []];
    try {
      const target = this.#held.get(`target ${frame.size}`, "", () => new Target(gl, frame.size, this.#samples));
      return this.#fill(target, frame, guesses);
    } finally {
      this.#held.endFrame();
    }
  }

  /** Whether the last frame guessed too few peels, or `null` while that is not known. */
  get guessedWrong() {
    const answers = this.#peelCounts.map((count) => count.fellShort);
    return answers.includes(null) ? null : answers.includes(true);
  }

  #gpuTextureOf(texture) {
    const gl = this.#gl;
    const drawn = () => this.#fill(new Target(gl, texture.size, this.#samples), texture);
    return this.#held.get(texture, "", texture.views ? drawn : () => uploadTexture(gl, texture));
  }

  #fill(target, { size, gaps = [], views = [], pixels }, guesses = false) {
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
    for (const view of views) this.#drawView(view, target, guesses);
    target.resolve();
    return target;
  }

  #drawView(view, target, guesses) {
    const [gl, passes, { bottom, top, sky, reflections }] = [this.#gl, this.#passes, view.environment];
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
    if (reflections) passes.useRadiance(GPU.textureUnits.p3d_reflections, reflections);
    if (sky) passes.sky(sky, skyUniforms(view));
    else if (top) passes.quad({ ...WHOLE, top: [...top, 1], bottom: [...bottom, 1] });
    else if (bottom) gl.clearBufferfv(gl.COLOR, 0, [...bottom, 1]);
    this.#drawBatches(view, target, guesses);
    for (const sprite of view.hud.sprites) this.#drawSprite(sprite, view);
  }

  #drawBatches(view, target, guesses) {
    const [gl, passes, { eye, ortho, near, far }] = [this.#gl, this.#passes, view.camera];
    const fragDepth = passes.signed && !ortho && far > GPU.depth.widestSignedRange * near;
    const block = viewBlock(view, passes.signed && !fragDepth, passes.layerSlope);
    const run = (list, peeling = "") => passes.run(list, modeOf(view, { fragDepth, peeling }), block, eye);
    if (view.lamps) {
      passes.setBlock("Lamps", lampsBlock(view.lamps, eye));
      passes.setBlock("LinearLamps", linearLampsBlock(view.lamps));
    }
    const having = (...blends) => view.batches.batches.filter(({ material }) => blends.includes(material.blend));
    const batches = view.sorted ? [] : having("blend");
    const complexity = batches.reduce((sum, batch) => sum + batch.complexity, 0);
    if (complexity < 2) return run(view.batches);
    run({ batches: having("opaque", "cutout") });
    const count = guesses ? this.#held.get(`peels ${this.#peelCounts.length}`, "", () => new PeelCount(gl)) : null;
    if (count) this.#peelCounts.push(count);
    blendPeeled(gl, this.#held, target, view.rect, complexity, count, (flag) => run({ batches }, flag));
    run({ batches: having("add") });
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
  #keep({ batches, culled, hud, environment }) {
    for (const part of [environment.sky, environment.reflections]) this.#held.keep(part);
    for (const { mesh, marks, instances, material } of [...batches.batches, ...culled.batches]) {
      for (const part of [mesh, mesh.rest, marks, instances]) this.#held.keep(part);
      for (const { texture } of material.maps) {
        this.#held.keep(texture);
        if (texture.views && this.#held.keep(texture.views)) this.#keep(texture.views[0]);
      }
    }
    for (const { texture } of hud.sprites) this.#held.keep(texture);
  }
}
