"""Reading shadow maps, as `p3d.backend.ShadowMap` lays down."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, gather_fours, offset
from p3d_cpu.triples import Triple, along, dot, repeated
from p3d_cpu.vector import Vec, bits, clamp, floats, floor, inverse_sqrt, maximum, to_int, where
from p3d_software._kernels.layout import Light, Shadow
from p3d_software._kernels.readers import shadow_at

Four = tuple[Vec, Vec, Vec, Vec]


@inline
def _row(matrix: Pointer, row: int, point: Triple) -> Vec:
    return dot(point, repeated(offset(matrix, 4 * row))) + matrix[4 * row + 3]


@inline
def _weights(f: Vec) -> Four:
    """Those of a cubic B-spline."""
    g = 1 - f
    return (
        g * g * g * (1 / 6),
        2 / 3 + f * f * (0.5 * f - 1),
        2 / 3 + g * g * (0.5 * g - 1),
        f * f * f * (1 / 6),
    )


@inline
def _hidden(depths: Four, own: Vec, weights: Four) -> Vec:
    left = where(depths[0] > own, weights[0], 0) + where(depths[1] > own, weights[1], 0)
    return left + where(depths[2] > own, weights[2], 0) + where(depths[3] > own, weights[3], 0)


@inline
def _filtered(shadow: Shadow, x: Vec, y: Vec, own: Vec) -> Vec:
    x, y = clamp(x, 2, shadow.width - 2) - 1.5, clamp(y, 2, shadow.height - 2) - 1.5
    near = gather_fours(shadow.depths, to_int(y) * shadow.width + to_int(x), shadow.width)
    across, down = _weights(x - floor(x)), _weights(y - floor(y))
    upper = _hidden(near[:4], own, across) * down[0] + _hidden(near[4:8], own, across) * down[1]
    return upper + _hidden(near[8:12], own, across) * down[2] + _hidden(near[12:], own, across) * down[3]


@inline
def visibility(source: Light, point: Triple, normal: Triple, depth: Vec, lit: Vec) -> Vec:
    """The share of a light that reaches the `lit` lanes. `depth` is their distance ahead of the camera."""
    rest, seen = where(lit, floats(1), 0), floats(1)
    for k in range(source.map_count):
        shadow = shadow_at(source.maps)[k]
        say = rest * clamp((shadow.fade_end - depth) * shadow.fade_slope, 0, 1)
        if not bits(say > 0):
            continue
        size = _row(shadow.matrix, 2, point) * shadow.texel if shadow.perspective else floats(shadow.texel)
        cosine = dot(normal, repeated(offset(shadow.matrix, 8)))
        sine_squared = maximum(1 - cosine * cosine, 0)
        moved = along(point, normal, size * (0.3 + 1.8 * sine_squared * inverse_sqrt(sine_squared)))
        x, y, distance = (
            _row(shadow.matrix, 0, moved),
            _row(shadow.matrix, 1, moved),
            _row(shadow.matrix, 2, moved),
        )
        own = 0 - distance
        if shadow.perspective:
            own = 1 / distance
            x, y = x * own, y * own
        inside = (x >= 2) & (x <= shadow.width - 2) & (y >= 2) & (y <= shadow.height - 2)
        say = where(inside & (distance >= shadow.near), say, 0)
        if bits(say > 0):
            seen -= say * _filtered(shadow, x, y, maximum(own, shadow.empty))
            rest -= say
    return seen
