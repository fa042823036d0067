"""Texture sampling: nearest or bilinear within a mipmap level, and linear between two levels.

The rasterizer reads one texture for 16 pixels, in fixed point, at `levels_of_block` and `cells_of_block`.
`sample_point` reads it for one ray, in floats, since neighbouring rays may hit different textures. Texels are
premultiplied, and no read lies outside the texture.
A `linear` texture was decoded from sRGB when it was uploaded, so it is filtered in linear light.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.uploads import Level, Map, Texture
from p3d_cpu.vector import (
    Vec,
    absolute,
    as_float,
    as_int,
    clamp,
    floor,
    ints,
    lane,
    largest,
    maximum,
    minimum,
    smallest,
    to_float,
    to_int,
    vec4,
    where,
)


@inline
def uv_bounds(a: Vec, b: Vec, c: Vec) -> tuple[Vec, Vec]:
    """Just inside a triangle's coordinates. Clamping to this keeps its edges out of the next cell of an atlas."""
    low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
    margin = minimum((absolute(high) + 1) * 4e-6, (high - low) * 0.5)
    return low + margin, high - margin


@inline
def is_atlas(texture: Texture) -> bool:
    return texture.columns * texture.rows > 1


@inline
def map_uv(map_: Map, u: Vec, v: Vec, w: float) -> tuple[Vec, Vec]:
    """Where a map is read, given the mesh's coordinates, with `w` 1. With `w` 0, it transforms their differences."""
    m = map_.uv_matrix
    return u * m[0] + v * m[1] + m[2] * w, u * m[3] + v * m[4] + m[5] * w


@inline
def _wrapped(texture: Texture, t: Vec) -> Vec:
    """From 0 to 1, even for NaN."""
    return minimum(t - floor(t), 1) if texture.repeat else clamp(t, 0, 1)


@inline
def _in_cell(t: Vec, cells: Vec) -> tuple[Vec, Vec]:
    """The coordinate within a cell of the atlas, and that cell's column or row."""
    index = minimum(floor(t * cells), cells - 1)
    return t * cells - index, to_int(index)


@inline
def _level_of_detail(texture: Texture, squared_span: Vec) -> Vec:
    """The mipmap level for a pixel that spans so many texels, squared."""
    # A float's exponent is the whole part of its log2, and a parabola gives the rest to two digits.
    rest = as_float(as_int(squared_span) & 0x7FFFFF | 0x3F800000) - 1
    log = to_float((as_int(squared_span) >> 23) - 127) + rest * (1.3466 - 0.3466 * rest)
    return clamp(log * 0.5, 0, texture.level_count - 1)


@inline
def levels_of_block(texture: Texture, squared_span: Vec, mask: Vec) -> tuple[Vec, int, int]:
    """Each lane's level in 256ths, and the first and the last level that any needs."""
    detail, first, last = ints(0), 0, 0
    if texture.level_count > 1:
        detail = to_int(_level_of_detail(texture, squared_span) * 256)
        last = (largest(where(mask, detail, 0)) + 255) >> 8
        first = smallest(where(mask, detail, 256 * last)) >> 8
    return detail, first, last


@inline
def cells_of_block(texture: Texture, u: Vec, v: Vec) -> tuple[Vec, Vec, Vec]:
    """The coordinates within each lane's cell of the atlas, and that cell's number."""
    u, v, cell = _wrapped(texture, u), _wrapped(texture, v), ints(0)
    if is_atlas(texture):
        (u, column), (v, row) = _in_cell(u, texture.columns), _in_cell(v, texture.rows)
        cell = row * texture.columns + column
    return u, v, cell


@inline
def _texel(texture: Texture, at: int) -> Vec:
    texels, none = texture.texels, to_int(vec4(0, 0, 0, 0))
    if texture.linear:
        words = where(vec4(1, 1, 0, 0) > 0, none + texels[2 * at], none + texels[2 * at + 1])
        return to_float(words >> to_int(vec4(0, 16, 0, 16)) & 65535) * (1 / 257)
    return to_float((none + texels[at]) >> to_int(vec4(0, 8, 16, 24)) & 255)


@inline
def _filter_point(texture: Texture, level: Level, cell: int, uv: Vec) -> Vec:
    """`uv` runs from 0 to 1 across the cell, which has a border of one texel."""
    start, pitch = level.start + cell * level.cell_size, level.width + 2
    size = vec4(level.width, level.height, 1, 1)
    place = uv * size + 0.5 if texture.smooth else minimum(floor(uv * size), size - 1) + 1
    whole = floor(place)
    at, rest = start + lane(to_int(whole), 1) * pitch + lane(to_int(whole), 0), place - whole
    a, b = _texel(texture, at), _texel(texture, at + 1)
    c, d = _texel(texture, at + pitch), _texel(texture, at + pitch + 1)
    above, below = a + (b - a) * lane(rest, 0), c + (d - c) * lane(rest, 0)
    return above + (below - above) * lane(rest, 1)


@inline
def sample_point(texture: Texture, uv: Vec, squared_span: float) -> Vec:
    """RGBA in four lanes, from 0 to 255. The colour is linear light if the texture is `linear`."""
    uv, index = _in_cell(_wrapped(texture, uv), vec4(texture.columns, texture.rows, 1, 1))
    cell = lane(index, 1) * texture.columns + lane(index, 0)
    detail = lane(_level_of_detail(texture, clamp(vec4(squared_span, 0, 0, 0), 1, 1e30)), 0)
    found, first = vec4(0, 0, 0, 0), int(detail)
    for level in range(first, first + 1 + (detail > first)):
        found += _filter_point(texture, texture.levels[level], cell, uv) * (1 - abs(detail - level))
    return found


@inline
def _texel_index(texture: Texture, t: Vec, cells: int, size: int, level: Vec) -> Vec:
    """The column or row, within its cell, of the texel that holds a coordinate. `size` is that of level 0."""
    count = to_float(maximum(size >> level, 1))
    return minimum(floor(_in_cell(_wrapped(texture, t), cells)[0] * count), count - 1)


@inline
def cutout_threshold(texture: Texture, u: Vec, v: Vec, squared_span: Vec) -> Vec:
    """The least alpha, from 0 to 1, at which a cut-out is drawn: the hashed test of `p3d.backend.Sampler`.

    The arguments may have any number of lanes. The texture must have texels.
    """
    detail, top = _level_of_detail(texture, squared_span), texture.levels
    i = _texel_index(texture, u, texture.columns, top.width, to_int(detail))
    j = _texel_index(texture, v, texture.rows, top.height, to_int(detail))
    noise = 0.5 + 0.7548777 * i + 0.5698403 * j
    return 0.5 + 0.99 * (noise - floor(noise) - 0.5) * minimum(detail, 1)
