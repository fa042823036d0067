// Points and lines. Their vertex shader reads them from a texture, which p3d_gpu/marks.py packs.

import { blankTexture } from "./textures.js";

const UNIT = GPU.textureUnits.p3d_marks;

function uploadMarks(gl, { size, texels }) {
  if (Math.max(...size) > gl.getParameter(gl.MAX_TEXTURE_SIZE)) {
    throw new Error(`a shape has ${size[0] * size[1]} points, which is too many for this browser`);
  }
  const [texture, vertexArray] = [blankTexture(gl, gl.RGBA32UI, size), gl.createVertexArray()];
  for (const name of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, name, gl.NEAREST);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, ...size, gl.RGBA_INTEGER, gl.UNSIGNED_INT, texels);
  return { texture, vertexArray, release: () => [gl.deleteTexture(texture), gl.deleteVertexArray(vertexArray)] };
}

/** Binds their texture, and returns their geometry, which has no attributes. */
export function useMarks(gl, held, marks) {
  gl.activeTexture(gl.TEXTURE0 + UNIT);
  const geometry = held.get(marks, "", () => uploadMarks(gl, marks));
  gl.bindTexture(gl.TEXTURE_2D, geometry.texture);
  gl.activeTexture(gl.TEXTURE0);
  return geometry;
}
