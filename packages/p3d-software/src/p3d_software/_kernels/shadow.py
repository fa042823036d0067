"""Cascaded shadow maps with a normal offset and percentage-closer filtering (PCF), as `ShadowMap` specifies."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, gather_fours, offset
from p3d_cpu.shading import Light
from p3d_cpu.triples import Triple, along, dot, repeated
from p3d_cpu.vector import Vec, absolute, bits, clamp, floats, floor, inverse_sqrt, maximum, to_int, where
from p3d_software._kernels.layout import Shadow
from p3d_software._kernels.readers import shadow_at

Four = tuple[Vec, Vec, Vec, Vec]

# Far along a light's way, the last places of a depth can be larger than the normal offset.
_ROUNDING = 2.0**-22


@inline
def _row(matrix: Pointer, row: int, point: Triple) -> Vec:
    return dot(point, repeated(offset(matrix, 4 * row))) + matrix[4 * row + 3]


@inline
def _weights(f: Vec) -> Four:
    """The four weights of a cubic B-spline."""
    g = 1 - f
    return (
        g * g * g * (1 / 6),
        2 / 3 + f * f * (0.5 * f - 1),
        2 / 3 + g * g * (0.5 * g - 1),
        f * f * f * (1 / 6),
    )


@inline
def _occluded(depths: Four, own: Vec, weights: Four) -> Vec:
    left = where(depths[0] > own, weights[0], 0) + where(depths[1] > own, weights[1], 0)
    return left + where(depths[2] > own, weights[2], 0) + where(depths[3] > own, weights[3], 0)


@inline
def _pcf(shadow: Shadow, x: Vec, y: Vec, own: Vec) -> Vec:
    """The weighted share of the nearest 4×4 texels that lie in front of the depth `own`."""
    x, y = clamp(x, 2, shadow.width - 2) - 1.5, clamp(y, 2, shadow.height - 2) - 1.5
    near = gather_fours(shadow.depths, to_int(y) * shadow.width + to_int(x), shadow.width)
    across, down = _weights(x - floor(x)), _weights(y - floor(y))
    upper = _occluded(near[:4], own, across) * down[0] + _occluded(near[4:8], own, across) * down[1]
    return upper + _occluded(near[8:12], own, across) * down[2] + _occluded(near[12:], own, across) * down[3]


@inline
def visibility(
    receiver: tuple[Triple, Triple, Vec], light: Light, _towards: Triple, _distance: Vec, lit: Vec
) -> Vec:
    """The share of a light that reaches points with these normals and depths. Cascades fade into each other."""
    point, normal, depth = receiver
    rest, seen = where(lit, floats(1), 0), floats(1)
    for k in range(light.shadow_map_count):
        shadow = shadow_at(light.shadow_maps)[k]
        weight = rest * clamp((shadow.fade_end - depth) * shadow.fade_slope, 0, 1)
        if not bits(weight > 0):
            continue
        size = _row(shadow.matrix, 2, point) * shadow.texel if shadow.perspective else floats(shadow.texel)
        cosine = dot(normal, repeated(offset(shadow.matrix, 8)))
        sine_squared = maximum(1 - cosine * cosine, 0)
        moved = along(point, normal, size * (0.3 + 1.8 * sine_squared * inverse_sqrt(sine_squared)))
        x = _row(shadow.matrix, 0, moved)
        y = _row(shadow.matrix, 1, moved)
        distance = _row(shadow.matrix, 2, moved)
        own = 0 - distance
        if shadow.perspective:
            own = 1 / distance
            x, y = x * own, y * own
        inside = (x >= 2) & (x <= shadow.width - 2) & (y >= 2) & (y <= shadow.height - 2)
        weight = where(inside & (distance >= shadow.near), weight, 0)
        if bits(weight > 0):
            own += absolute(own) * _ROUNDING
            seen -= weight * _pcf(shadow, x, y, maximum(own, shadow.empty))
            rest -= weight
    return seen
