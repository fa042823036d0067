// Textures, with the core's own mipmap levels so that every backend shrinks them alike.

export function blankTexture(gl, format, [width, height], levels = 1) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, levels, format, width, height);
  return texture;
}

/** Each cell at half its size, for a texture that is too large and has no smaller level. */
function halved({ width, height, texels }, [columns, rows]) {
  const [w, h] = [Math.max(width >> 1, 1), Math.max(height >> 1, 1)];
  const sums = new Uint16Array(w * columns * h * rows * 4);
  const from = (n, half, whole, step) => Math.floor(n / half) * whole + Math.min(2 * (n % half) + step, whole - 1);
  for (let y = 0; y < h * rows; y++) {
    for (let x = 0; x < w * columns; x++) {
      for (let k = 0; k < 4; k++) {
        const source = 4 * (from(y, h, height, k >> 1) * width * columns + from(x, w, width, k & 1));
        for (let channel = 0; channel < 4; channel++) {
          sums[4 * (y * w * columns + x) + channel] += texels[source + channel];
        }
      }
    }
  }
  return { width: w, height: h, texels: new Uint8Array(sums.map((sum) => (sum + 2) >> 2)) };
}

/** The size of the image and the corner of each level, if it fits. An atlas is laid out as p3d_gpu/atlas.py says. */
function layOut(levels, tiles, atlas, limit) {
  const cell = [levels[0].width, levels[0].height];
  const span = atlas && levels.length > 1 ? Math.max(...cell) : 0;
  const axes = cell[0] >= cell[1] ? [0, 1] : [1, 0];
  return axes
    .map((axis) => cell.map((_, n) => (n === axis ? span : 0)))
    .map((spans) => ({
      spans,
      size: spans.map((each, n) => Math.max(cell[n], 2 * each) * tiles[n]),
      corners: levels.map((_, k) => spans.map((each, n) => (2 * each - ((2 * each) >> k)) * tiles[n])),
    }))
    .find(({ size }) => Math.max(...size) <= limit);
}

export const isAtlas = (texture) => Boolean(texture.tiles) && texture.tiles[0] * texture.tiles[1] > 1;

export function uploadTexture(gl, source) {
  const [atlas, tiles, limit] = [isAtlas(source), source.tiles, gl.getParameter(gl.MAX_TEXTURE_SIZE)];
  let { levels } = source;
  while (!layOut(levels, tiles, atlas, limit)) {
    if (levels[0].width * levels[0].height === 1) throw new Error(`an atlas has over ${limit} cells on a side`);
    levels = levels.length > 1 ? levels.slice(1) : [halved(levels[0], tiles)];
  }
  const { spans, size, corners } = layOut(levels, tiles, atlas, limit);
  const texture = blankTexture(gl, source.srgb ? gl.SRGB8_ALPHA8 : gl.RGBA8, size, atlas ? 1 : levels.length);
  levels.forEach(({ width, height, texels }, k) => {
    const sides = [width * tiles[0], height * tiles[1]];
    gl.texSubImage2D(gl.TEXTURE_2D, atlas ? 0 : k, ...corners[k], ...sides, gl.RGBA, gl.UNSIGNED_BYTE, texels);
  });
  return {
    texture,
    map: { tiles, cell_size: [levels[0].width, levels[0].height], level_span: spans, last_level: levels.length - 1 },
    release: () => gl.deleteTexture(texture),
  };
}

/** A bilinear texture that repeats only across, from the `radiance_fields` of _arrays.py. */
export function uploadRadiance(gl, { size, steps }) {
  const count = size[0] * size[1];
  const texels = new Uint32Array(count);
  for (let k = 0, texel = 0; k < count; k++) {
    const step = steps[k] | (steps[count + k] << 8) | (steps[2 * count + k] << 16) | (steps[3 * count + k] << 24);
    texel = (texel + step) | 0;
    texels[k] = texel;
  }
  const texture = blankTexture(gl, gl.RGB9_E5, size);
  gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, ...size, gl.RGB, gl.UNSIGNED_INT_5_9_9_9_REV, texels);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  return { texture, release: () => gl.deleteTexture(texture) };
}

export function makeFilter(gl, smooth, mipmaps, repeat) {
  const filter = gl.createSampler();
  const near = smooth ? gl.LINEAR : gl.NEAREST;
  const far = smooth ? gl.LINEAR_MIPMAP_LINEAR : gl.NEAREST_MIPMAP_LINEAR;
  gl.samplerParameteri(filter, gl.TEXTURE_MAG_FILTER, near);
  gl.samplerParameteri(filter, gl.TEXTURE_MIN_FILTER, mipmaps ? far : near);
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) {
    gl.samplerParameteri(filter, axis, repeat ? gl.REPEAT : gl.CLAMP_TO_EDGE);
  }
  return { filter, release: () => gl.deleteSampler(filter) };
}
