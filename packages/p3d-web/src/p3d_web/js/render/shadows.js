// The shadow maps of a view, packed into one depth texture. A map that has not changed is not drawn again.

import { modeOf } from "./passes.js";
import { clearDepth, framebufferOf, largestSide, select } from "./targets.js";
import { blankTexture } from "./textures.js";
import { casterBlock, shadowsBlock } from "./uniforms.js";

// Slots and the atlas grow in steps, so that a map that grows a little moves no other.
const [SLOT_STEP, ATLAS_STEP] = [128, 512];
const roundUp = (value, step) => Math.ceil(value / step) * step;

/** Shelf packing: a window for each map, in rows from the tallest down, and the size of the whole. */
function shelfPack(maps, limit) {
  const slots = maps.map(({ size }, k) => ({ k, sides: size.map((side) => roundUp(side, SLOT_STEP)) }));
  const area = slots.reduce((sum, { sides }) => sum + sides[0] * sides[1], 0);
  const width = Math.min(Math.max(Math.sqrt(2 * area), ...slots.map(({ sides }) => sides[0])), limit);
  const [windows, size] = [[], [0, 0]];
  let [x, y] = [0, 0];
  for (const { k, sides } of slots.sort((a, b) => b.sides[1] - a.sides[1])) {
    if (x + sides[0] > width) [x, y] = [0, size[1]];
    windows[k] = [x, y, ...maps[k].size];
    x += sides[0];
    [size[0], size[1]] = [Math.max(size[0], x), Math.max(size[1], y + sides[1])];
  }
  if (size[1] > limit) throw new Error(`shadows need over ${limit}x${limit} texels: give fewer lights shadows`);
  return { windows, size };
}

export class ShadowAtlas {
  #gl;
  #limit;
  #size = [0, 0];
  #texture = null;
  #framebuffer = null;
  #drawn = new Map();

  constructor(gl) {
    [this.#gl, this.#limit] = [gl, largestSide(gl)];
  }

  /** Draw the maps that are new, and bind all of them for the pass that follows. */
  prepare(view, maps, passes) {
    const [gl, { eye }, mode] = [this.#gl, view.camera, modeOf(view, { casting: true })];
    const { windows, size } = shelfPack(maps, this.#limit);
    if (size.some((side, k) => side > this.#size[k])) this.#grow(size);
    maps.forEach((map, k) => {
      if (this.#drawn.get(map) === windows[k].join()) return;
      select(gl, this.#framebuffer, windows[k]);
      clearDepth(gl);
      passes.run(map.casters, mode, casterBlock(map, eye, passes.signed), eye);
    });
    this.#drawn = new Map(maps.map((map, k) => [map, windows[k].join()]));
    passes.setBlock("Shadows", shadowsBlock(maps, windows, eye));
    gl.activeTexture(gl.TEXTURE0 + GPU.textureUnits.p3d_shadow_atlas);
    gl.bindTexture(gl.TEXTURE_2D, this.#texture);
    gl.activeTexture(gl.TEXTURE0);
  }

  release() {
    this.#gl.deleteFramebuffer(this.#framebuffer);
    this.#gl.deleteTexture(this.#texture);
    this.#drawn.clear();
  }

  #grow(size) {
    const gl = this.#gl;
    this.release();
    this.#size = size.map((side, k) => Math.max(roundUp(side, ATLAS_STEP), this.#size[k]));
    this.#texture = blankTexture(gl, gl.DEPTH_COMPONENT24, this.#size);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_FUNC, gl.LESS);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.bindTexture(gl.TEXTURE_2D, null);
    this.#framebuffer = framebufferOf(gl, gl.DEPTH_ATTACHMENT, this.#texture);
  }
}
