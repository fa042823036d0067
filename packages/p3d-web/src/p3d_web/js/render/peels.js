// Depth peeling, which p3d_gpu/peeling.py describes.

import { clearDepth, framebufferOf, select } from "./targets.js";
import { blankTexture } from "./textures.js";

const { most: MOST, texels: TEXELS, ends: ENDS, units: UNITS } = GPU.peeling;
// Where the number of translucent faces changes by more than this share, earlier frames say nothing about it.
const NEW_SCENE = 0.25;

/**
 * How many peels a view needs. WebGL answers an occlusion query only after the frame, so this goes by earlier frames.
 * One peel more than they needed shows whether that has become too few.
 */
export class PeelCount {
  #gl;
  #pending = [];
  #needed = MOST;
  #complexity = 0;
  #fellShort = false;

  constructor(gl) {
    this.#gl = gl;
  }

  /** Whether the last frame had too few peels, or `null` while that is not known. */
  get fellShort() {
    this.#collect();
    return this.#pending.length ? null : this.#fellShort;
  }

  /** Start a frame, and return how many peels it should blend. */
  begin(complexity) {
    this.#collect();
    if (Math.abs(complexity - this.#complexity) > NEW_SCENE * complexity) this.release();
    this.#complexity = complexity;
    this.#pending.push({ queries: [], blended: this.#needed });
    return this.#needed;
  }

  watch(drawPeel) {
    const [gl, query] = [this.#gl, this.#gl.createQuery()];
    this.#pending.at(-1).queries.push(query);
    gl.beginQuery(gl.ANY_SAMPLES_PASSED, query);
    drawPeel();
    gl.endQuery(gl.ANY_SAMPLES_PASSED);
  }

  release() {
    for (const query of this.#pending.splice(0).flatMap(({ queries }) => queries)) this.#gl.deleteQuery(query);
    this.#needed = MOST;
  }

  #collect() {
    const gl = this.#gl;
    while (this.#pending[0]?.queries.every((query) => gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE))) {
      const { queries, blended } = this.#pending.shift();
      const found = queries.filter((query) => gl.getQueryParameter(query, gl.QUERY_RESULT)).length;
      for (const query of queries) gl.deleteQuery(query);
      this.#fellShort = found > blended;
      this.#needed = this.#fellShort ? Math.min(2 * found, MOST) : Math.max(found, 1);
    }
  }
}

/** A peel's depths, or with `only`, one texel that holds it. */
function makePeel(gl, size, only) {
  const texture = blankTexture(gl, only ? gl.R32F : gl.DEPTH_COMPONENT32F, size);
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, gl.NEAREST);
  if (only) gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 1, 1, gl.RED, gl.FLOAT, Float32Array.of(only));
  gl.bindTexture(gl.TEXTURE_2D, null);
  const framebuffer = only ? null : framebufferOf(gl, gl.DEPTH_ATTACHMENT, texture);
  return { texture, framebuffer, release: () => [gl.deleteFramebuffer(framebuffer), gl.deleteTexture(texture)] };
}

function bind(gl, peels) {
  peels.forEach(({ texture }, k) => {
    gl.activeTexture(gl.TEXTURE0 + UNITS[k]);
    gl.bindTexture(gl.TEXTURE_2D, texture);
  });
  gl.activeTexture(gl.TEXTURE0);
}

/** `draw` draws all translucent faces, with the flag that it is given. With no `count`, all peels are drawn. */
export function blendPeeled(gl, held, { framebuffer, size }, rect, complexity, count, draw) {
  const most = Math.min(complexity, MOST, Math.floor(TEXELS / (size[0] * size[1])));
  const blended = Math.min(count?.begin(complexity) ?? MOST, most);
  const [first, last] = ENDS.map((end) => held.get(ENDS, end, () => makePeel(gl, [1, 1], end)));
  const peels = [first];
  for (let k = 0; k < Math.min(blended + 1, most); k++) {
    peels.push(held.get(`peel ${k} ${size}`, "", () => makePeel(gl, size)));
    select(gl, peels[k + 1].framebuffer, rect);
    clearDepth(gl);
    bind(gl, [peels[k]]);
    if (count) count.watch(() => draw("PEEL"));
    else draw("PEEL");
  }
  select(gl, framebuffer, rect);
  if (blended < 2) return draw("");
  peels[blended + 1] = last;
  for (let k = blended - 1; k >= 0; k--) {
    bind(gl, peels.slice(k, k + 3));
    draw("SLAB");
  }
}
