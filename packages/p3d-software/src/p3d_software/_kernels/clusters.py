"""Clustered shading: a short list of lights for a square of pixels and a slice of depth.

Most lamps have no range, so none is dropped for its distance. Those that are far and faint are merged instead, by
direction and distance, as in Lightcuts. A merged lamp stands at the mean of its members, each weighted by
brightness / distance³, which gives the same vector irradiance at the cluster's centre.
"""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import address_of, as_ints, load, load4, store
from p3d_cpu.records import LANES
from p3d_cpu.shading import Light
from p3d_cpu.triples import Triple, along, dot, load_triple, scaled
from p3d_cpu.vec4 import dot3
from p3d_cpu.vector import (
    Vec,
    absolute,
    as_float,
    bits,
    floats,
    greatest,
    ints,
    inverse_sqrt,
    iota,
    lane,
    least,
    lowest_bit,
    maximum,
    sqrt,
    to_float,
    vec4,
    where,
)
from p3d_software._kernels.layout import CELL, LAMP_BINS, Lamps, View
from p3d_software._kernels.pixels import point_at
from p3d_software._kernels.readers import cluster_at, light_at, tile_at, view_at
from p3d_software._kernels.tile_layout import Cluster

# A lamp is merged if it is so many of the cluster's radii away, and adds at most this much light.
_FAR, _FAINT = 3.0, 8 / 255
# Lamps beyond this many radii have bins of their own.
_VERY_FAR = 9.0
_TAN_22_5 = 0.4142
_LIGHT_WORDS = Light.size // 4


@inline
def _middle(values: Vec) -> Vec:
    return (floats(least(values)) + greatest(values)) * 0.5


@inline
def _bounding_sphere(view: View, left: int, top: int, slice_: int) -> tuple[Triple, Vec]:
    x, y = to_float((iota() & 1) * (CELL - 1) + left), to_float((iota() >> 1 & 1) * (CELL - 1) + top)
    ends = (iota() >> 2 & 1) + slice_
    depths = as_float(ends << view.slice_shift) if view.perspective else to_float(ends) / view.slice_scale
    corners = point_at(view, x, y, depths)[0]
    centre = _middle(corners[0]), _middle(corners[1]), _middle(corners[2])
    spokes = along(corners, centre, floats(-1))
    return centre, sqrt(floats(greatest(dot(spokes, spokes))))


@inline
def _bin_of(towards: Triple, nearness: Vec) -> Vec:
    """By a 4×4 grid on each side of a cube. No bin crosses the horizon of a floor, or of a wall along an axis."""
    x, y, z, none = absolute(towards[0]), absolute(towards[1]), absolute(towards[2]), ints(0)
    octant = where(towards[0] < 0, 1, none) | where(towards[1] < 0, 2, none) | where(towards[2] < 0, 4, none)
    longest = maximum(maximum(x, y), z)
    axis = where(x == longest, 0, where(y == longest, ints(1), 2))
    u, v, middle = where(axis == 0, y, x), where(axis == 2, y, z), longest * _TAN_22_5
    quarter = where(u > middle, 8, none) | where(v > middle, 16, none)
    return octant | quarter | where(nearness < 1 / _VERY_FAR, 32, none) | axis << 6


@inline
def _classify(lamps: Lamps, centre: Triple, radius: Vec) -> tuple[int, int, Vec, Vec]:
    """The masks of the lights to keep and to merge; and their bins and (radius / distance)³."""
    towards = along(load_triple(lamps.position), centre, floats(-1))
    inverse, brightness = inverse_sqrt(dot(towards, towards)), load(lamps.brightness, 0)
    nearness, cosine = radius * inverse, 0 - dot(scaled(towards, inverse), load_triple(lamps.direction))
    # The most that the cosine from a spot's axis differs across the cluster.
    spread = nearness * (sqrt(maximum(1 - cosine * cosine, 0)) + nearness)
    margin = cosine - load(lamps.least_cosine, 0)
    unlit = (nearness < 1 / 2) & (margin + spread < 0)
    whole = (margin > spread) | (load(lamps.least_cosine, 0) < -1)
    merged = whole & (nearness < 1 / _FAR) & (brightness * inverse * inverse < _FAINT)
    return ~bits(unlit | merged), bits(merged), _bin_of(towards, nearness), nearness * nearness * nearness


@inline
def _append(cluster: Cluster) -> Light:
    cluster.count += 1
    return light_at(address_of(cluster.lights))[cluster.count - 1]  # type: ignore[no-any-return]


def clusters(
    view_address: int, tile_address: int, cluster_address: int, left: int, top: int, linear: int
) -> None:
    """Fills in the lights of the cluster, whose slice is set and whose square starts at this pixel."""
    view, bins, cluster = view_at(view_address), tile_at(tile_address).bins, cluster_at(cluster_address)
    centre, radius = _bounding_sphere(view, left, top, cluster.slice)
    lights, table = (view.linear_lights, view.linear_lamps) if linear else (view.lights, view.lamps)
    cluster.count, one = 0, vec4(0, 0, 0, 1)
    for at in range(0, 8 * LAMP_BINS, LANES):
        store(bins, at, 0)
    for first in range(0, view.light_count, LANES):
        lamps, present = table[first // LANES], (1 << min(view.light_count - first, LANES)) - 1
        kept, merged, numbers, weights = _classify(lamps, centre, radius)
        kept, merged = kept & present, merged & present
        while kept:
            source, target = as_ints(lights[first + lowest_bit(kept)]), as_ints(_append(cluster))
            kept &= kept - 1
            store(target, 0, load(source, 0))
            store(target, _LIGHT_WORDS - 4, load4(source, _LIGHT_WORDS - 4))
        while merged:
            k = lowest_bit(merged)
            merged &= merged - 1
            light, weight, at = lights[first + k], lane(weights, k), 8 * lane(numbers, k)
            store(
                bins, at, load4(bins, at) + (load4(light.position, 0) + one) * (weight * lamps.brightness[k])
            )
            store(bins, at + 4, load4(bins, at + 4) + load4(light.color, 0) * weight)
    middle = vec4(lane(centre[0], 0), lane(centre[1], 0), lane(centre[2], 0), 0)
    for at in range(0, 8 * LAMP_BINS, 8):
        if bins[at + 3] > float32(0):
            light, position = _append(cluster), load4(bins, at) / bins[at + 3]
            away = (position - middle) / lane(radius, 0)
            radii = sqrt(vec4(1, 1, 1, 1) * dot3(away, away))
            store(light.color, 0, load4(bins, at + 4) * radii * radii * radii)
            store(light.direction, 0, vec4(0, 0, 0, 0))
            store(light.position, 0, position)
            light.is_lamp, light.least_cosine, light.shadow_map_count = 1, -2, 0
            light.softness, light.inverse_range = 0, 0
