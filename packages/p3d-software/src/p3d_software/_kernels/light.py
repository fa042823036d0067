"""The lighting stage, for a block of 4×4 pixels. Views with one sun and no shadow or highlight skip it."""

from p3d_cpu.brdf import Surface, fog_share, fogged, lighting
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, load, store_rows
from p3d_cpu.shading import Light
from p3d_cpu.triples import Triple, along, choose, clamped, dot, load_triple, repeated, unit
from p3d_cpu.vector import (
    Vec,
    as_int,
    bits,
    clamp,
    floats,
    floor,
    inverse_sqrt,
    iota,
    lane,
    lowest_bit,
    mask_of,
    to_float,
    to_int,
)
from p3d_software._kernels.layout import CELL, SLICES, TILE, View
from p3d_software._kernels.pixels import point_at
from p3d_software._kernels.readers import cluster_at, gbuffer_at, light_at, tile_at, view_at
from p3d_software._kernels.shadow import visibility
from p3d_software._kernels.tile_layout import Cluster, Tile


@inline
def position(view: View, x: int, y: int, z: Vec) -> tuple[Triple, Vec]:
    """`point_at` for the block at (x, y)."""
    return point_at(view, to_float((iota() & 3) + x), to_float((iota() >> 2) + y), z)


@inline
def with_fog(view: View, color: Triple, point: Triple, additive: int) -> Triple:
    squared = dot(point, point)
    share = fog_share(view.fog, squared * inverse_sqrt(squared))
    return fogged(clamped(color, 255), repeated(view.fog.color), share, additive != 0)


@inline
def _slices(view: View, z: Vec) -> Vec:
    if view.perspective:
        return as_int(z) >> view.slice_shift
    return to_int(floor(clamp(z * view.slice_scale, -1e9, 1e9)))


@inline
def _cluster(view: View, tile: Tile, x: int, y: int, slice_: int, linear: int) -> Cluster:
    """It is made when a pixel first needs it, and kept for the rest of the tile."""
    slot = (y % TILE // CELL * (TILE // CELL) + x % TILE // CELL) * SLICES + (slice_ & SLICES - 1)
    cluster: Cluster = cluster_at(address_of(tile.clusters))[slot]
    if tile.has_cluster[slot] != 1 + linear or cluster.slice != slice_:
        tile.has_cluster[slot], cluster.slice = 1 + linear, slice_
        call(
            view.clusters,
            address_of(view),
            address_of(tile),
            address_of(cluster),
            x & -CELL,
            y & -CELL,
            linear,
        )
    return cluster


@inline
def next_lights(
    view: View, tile: Tile, x: int, y: int, z: Vec, lanes: int, glossy: int, linear: int
) -> tuple[int, Light, int]:
    """Some of these lanes that share a list of lights, the list, and its length."""
    lights = view.linear_lights if linear else view.lights
    if not address_of(view.lamps):
        return lanes, lights, view.light_count
    # A highlight is an image of one lamp, so glossy surfaces get every lamp as it is.
    if lanes & glossy:
        return lanes & glossy, lights, view.light_count
    slices = _slices(view, z)
    cluster = _cluster(view, tile, x, y, lane(slices, lowest_bit(lanes)), linear)
    return lanes & bits(slices == cluster.slice), light_at(address_of(cluster.lights)), cluster.count


_lit_color = lighting(visibility, white=255, exact=False)


def light(
    view_address: int, tile_address: int, gbuffer_address: int, x: int, y: int, mask: int, additive: int
) -> None:
    view, tile, pixels = view_at(view_address), tile_at(tile_address), gbuffer_at(gbuffer_address)
    point, depth = position(view, x, y, load(pixels.depth, 0))
    specular, sight = load(pixels.specular, 0), repeated(view.forward)
    if view.perspective and bits(specular > 0):
        sight = unit(point)
    surface = Surface(
        position=point,
        normal=load_triple(pixels.normal),
        sight=sight,
        color=load_triple(pixels.color),
        ambient=load(pixels.ambient, 0),
        diffuse=load(pixels.diffuse, 0),
        specular=specular,
        exponent=load(pixels.exponent, 0),
    )
    rest, receiver, color = mask & bits(surface.ambient >= 0), (point, surface.normal, depth), surface.color
    while rest:
        group, lights, count = next_lights(
            view, tile, x, y, load(pixels.depth, 0), rest, bits(specular > 0), 0
        )
        lit, rest = mask_of(group), rest & ~group
        color = choose(lit, _lit_color(surface, lit, view.ambient, lights, count, receiver), color)
    if view.panorama_lights_all:
        call(view.panorama_light, view_address, gbuffer_address)
        color = along(color, load_triple(pixels.color), floats(1))
    store_rows(pixels.color, with_fog(view, color, point, additive) if view.fog.slope else color)
