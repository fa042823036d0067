"""The colour at one point of a face: the instance's × the corners' × the texture's."""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, load4, offset
from p3d_cpu.uploads import Level
from p3d_cpu.vector import (
    Vec,
    absolute,
    as_int,
    clamp,
    floor,
    lane,
    maximum,
    minimum,
    to_float,
    to_int,
    vec4,
)
from p3d_raytrace._kernels.layout import Draw, Instance
from p3d_raytrace._kernels.quads import with_last
from p3d_raytrace._kernels.readers import draw_at, instance_at, level_at, worker_at


@inline
def uv_of(draw: Draw, vertex: int) -> Vec:
    return vec4(draw.uvs[2 * vertex], draw.uvs[2 * vertex + 1], 0, 0)


@inline
def _texel(texels: Pointer, at: int) -> Vec:
    return to_float((to_int(vec4(0, 0, 0, 0)) + texels[at]) >> to_int(vec4(0, 8, 16, 24)) & 255)


@inline
def _read(draw: Draw, level: Level, cell: int, uv: Vec) -> Vec:
    """`uv` runs from 0 to 1 across the cell, which has a border of one texel."""
    texels, pitch = offset(draw.texels, level.start + cell * level.cell_size), level.width + 2
    size = vec4(level.width, level.height, 1, 1)
    place = uv * size + 0.5 if draw.smooth else minimum(floor(uv * size), size - 1) + 1
    whole = floor(place)
    at, rest = lane(to_int(whole), 1) * pitch + lane(to_int(whole), 0), place - whole
    a, b = _texel(texels, at), _texel(texels, at + 1)
    c, d = _texel(texels, at + pitch), _texel(texels, at + pitch + 1)
    above, below = a + (b - a) * lane(rest, 0), c + (d - c) * lane(rest, 0)
    return above + (below - above) * lane(rest, 1)


@inline
def _sample(draw: Draw, corners: Pointer, u: float, v: float, squared_span: float) -> Vec:
    """Premultiplied, from 0 to 255."""
    a, b, c = uv_of(draw, corners[0]), uv_of(draw, corners[1]), uv_of(draw, corners[2])
    uv, cells = a + (b - a) * u + (c - a) * v, vec4(draw.columns, draw.rows, 1, 1)
    if draw.columns * draw.rows > 1:
        # Just inside, so that a coordinate on the border of a cell counts for the triangle's side.
        low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
        margin = minimum((absolute(high) + 1) * 4e-6, (high - low) * 0.5)
        uv = clamp(uv, low + margin, high - margin)
    uv = clamp(uv - floor(uv) if draw.repeat else uv, 0, 1) * cells
    which = minimum(floor(uv), cells - 1)
    cell = lane(to_int(which), 1) * draw.columns + lane(to_int(which), 0)
    # The bits of a float are close to its logarithm.
    pattern = lane(as_int(clamp(vec4(squared_span, 0, 0, 0), 1, 1e30)), 0)
    rest = (pattern & 0x7FFFFF) * 2.0**-23
    detail = min(((pattern >> 23) - 127 + rest * (1.3466 - 0.3466 * rest)) / 2, draw.level_count - 1.0)
    found, first = vec4(0, 0, 0, 0), int(detail)
    for level in range(first, first + 1 + (detail > first)):
        found += _read(draw, level_at(draw.levels)[level], cell, uv - which) * (1 - math.fabs(detail - level))
    return found


@inline
def color_at(instance: Instance, face: int, u: float, v: float, squared_span: float) -> Vec:
    """With straight alpha. The last argument says over how many texels to average, squared."""
    draw, color = draw_at(instance.draw), load4(instance.tint, 0)
    corners = offset(draw.faces, 3 * face)
    if address_of(draw.colors):
        a, b, c = (
            load4(draw.colors, 4 * corners[0]),
            load4(draw.colors, 4 * corners[1]),
            load4(draw.colors, 4 * corners[2]),
        )
        color *= a + (b - a) * u + (c - a) * v
    if address_of(draw.texels):
        texel = _sample(draw, corners, u, v, squared_span)
        color *= with_last(texel / maximum(texel, max(lane(texel, 3), 1e-6)), lane(texel, 3) / 255)
    return color


def cover(instance_address: int, face: int, worker_address: int) -> None:
    """The alpha at the worker's `weights`."""
    weights = worker_at(worker_address).weights
    weights[2] = lane(color_at(instance_at(instance_address), face, weights[0], weights[1], 0.0), 3)
