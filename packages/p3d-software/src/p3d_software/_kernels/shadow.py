"""Reading shadow maps, as `p3d.backend.ShadowMap` lays down."""

from p3d.backend.simd.compiler import inline
from p3d.backend.simd.memory import Pointer, gather_threes, offset
from p3d.backend.simd.vector import Vec, bits, clamp, floats, floor, inverse_sqrt, maximum, to_int, where
from p3d_software._kernels.layout import Light, Shadow
from p3d_software._kernels.readers import shadow_at
from p3d_software._kernels.triples import Triple, along, dot, repeated


@inline
def _row(matrix: Pointer, row: int, point: Triple) -> Vec:
    return dot(point, repeated(offset(matrix, 4 * row))) + matrix[4 * row + 3]


@inline
def _weights(f: Vec) -> Triple:
    return 0.5 * (1 - f) * (1 - f), 0.5 + f - f * f, 0.5 * f * f


@inline
def _hidden(depths: Triple, own: Vec, weights: Triple) -> Vec:
    first, second = where(depths[0] > own, weights[0], 0), where(depths[1] > own, weights[1], 0)
    return first + second + where(depths[2] > own, weights[2], 0)


@inline
def _filtered(shadow: Shadow, x: Vec, y: Vec, own: Vec) -> Vec:
    x, y = clamp(x, 1, shadow.width - 2), clamp(y, 1, shadow.height - 2)
    near = gather_threes(shadow.depths, (to_int(y) - 1) * shadow.width + to_int(x) - 1, shadow.width)
    across = _weights(x - floor(x))
    rows = _hidden(near[:3], own, across), _hidden(near[3:6], own, across), _hidden(near[6:], own, across)
    return dot(rows, _weights(y - floor(y)))


@inline
def visibility(source: Light, point: Triple, normal: Triple, facing: Vec, depth: Vec, lit: Vec) -> Vec:
    """The share of a light that reaches the `lit` lanes. `depth` is their distance ahead of the camera."""
    sine_squared = maximum(1 - facing * facing, 0)
    lift = 0.3 + 1.8 * sine_squared * inverse_sqrt(sine_squared)
    rest, seen = where(lit, floats(1), 0), floats(1)
    for k in range(source.map_count):
        shadow = shadow_at(source.maps)[k]
        say = rest * clamp((shadow.fade_end - depth) * shadow.fade_slope, 0, 1)
        if not bits(say > 0):
            continue
        size = _row(shadow.matrix, 2, point) * shadow.texel if shadow.perspective else floats(shadow.texel)
        moved = along(point, normal, size * lift)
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
