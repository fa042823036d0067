"""Reading a texture for a block of pixels: nearest or bilinear, and mixed between two mipmap levels."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, gather, gather_square, offset
from p3d_cpu.uploads import Level
from p3d_cpu.vector import (
    Vec,
    as_float,
    as_int,
    clamp,
    floor,
    ints,
    largest,
    maximum,
    minimum,
    mix_bytes,
    smallest,
    to_float,
    to_int,
    where,
)
from p3d_software._kernels.layout import Draw
from p3d_software._kernels.planes import UV, UV_HIGH, UV_LOW, Q, evaluate
from p3d_software._kernels.readers import level_at


@inline
def _detail(draw: Draw, planes: Pointer, u: Vec, v: Vec, w: Vec) -> Vec:
    """256 × the mipmap level: the log of how many texels one pixel spans."""
    top, uv = level_at(draw.levels), offset(planes, UV)
    wide, high = w * (top.width * draw.columns), w * (top.height * draw.rows)
    ux, vx = (uv[4] - u * planes[Q + 1]) * wide, (uv[5] - v * planes[Q + 1]) * high
    uy, vy = (uv[8] - u * planes[Q + 2]) * wide, (uv[9] - v * planes[Q + 2]) * high
    squared = as_int(maximum(ux * ux + vx * vx, uy * uy + vy * vy))
    # A float's exponent is the whole part of its log, and a parabola gives the rest to two digits.
    rest = as_float(squared & 0x7FFFFF | 0x3F800000) - 1
    log = to_float((squared >> 23) - 127) + rest * (1.3466 - 0.3466 * rest)
    return to_int(clamp(log * 128, 0, (draw.level_count - 1) * 256))


@inline
def _read(draw: Draw, level: Level, cell: Vec, u: Vec, v: Vec) -> Vec:
    """`u` and `v` run from 0 to 1 across the cell."""
    texels, pitch = offset(draw.texels, level.start), level.width + 2
    if draw.smooth:
        x, y = to_int(u * (256 * level.width) + 128.5), to_int(v * (256 * level.height) + 128.5)
        at = cell * level.cell_size + (y >> 8) * pitch + (x >> 8)
        a, b, c, d = gather_square(texels, at, pitch)
        return mix_bytes(mix_bytes(a, b, x & 255), mix_bytes(c, d, x & 255), y & 255)
    x, y = (
        minimum(to_int(u * level.width), level.width - 1),
        minimum(to_int(v * level.height), level.height - 1),
    )
    return gather(offset(texels, pitch + 1), cell * level.cell_size + y * pitch + x)


@inline
def sample(draw: Draw, planes: Pointer, x: Vec, y: Vec, w: Vec, mask: Vec) -> Vec:
    """Packed, premultiplied texels. Every lane reads inside the texture, whatever its coordinates."""
    u, v = evaluate(offset(planes, UV), 0, x, y) * w, evaluate(offset(planes, UV), 1, x, y) * w
    detail, first, last = ints(0), 0, 0
    if draw.level_count > 1:
        detail = _detail(draw, planes, u, v, w)
        last = (largest(where(mask, detail, 0)) + 255) >> 8
        first = smallest(where(mask, detail, 256 * last)) >> 8
    is_atlas, cell = draw.columns * draw.rows > 1, ints(0)
    if is_atlas:
        u, v = clamp(u, planes[UV_LOW], planes[UV_HIGH]), clamp(v, planes[UV_LOW + 1], planes[UV_HIGH + 1])
    if draw.repeat:
        u, v = u - floor(u), v - floor(v)
    u, v = clamp(u, 0, 1), clamp(v, 0, 1)
    if is_atlas:
        u, v = u * draw.columns, v * draw.rows
        column, row = minimum(floor(u), draw.columns - 1), minimum(floor(v), draw.rows - 1)
        u, v, cell = u - column, v - row, to_int(row) * draw.columns + to_int(column)
    texels = ints(0)
    for level in range(first, last + 1):
        found = _read(draw, level_at(draw.levels)[level], cell, u, v)
        texels = (
            found if level == first else mix_bytes(texels, found, clamp(detail - 256 * (level - 1), 0, 256))
        )
    return texels
