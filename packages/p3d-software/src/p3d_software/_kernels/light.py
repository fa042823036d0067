"""The lighting stage, for a block of 4×4 pixels. Views with one sun and no shadow or highlight skip it."""

from p3d_cpu.brdf import Surface, fog_share, fogged, lighting
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, load, store_rows
from p3d_cpu.triples import Triple, choose, clamped, dot, load_triple, repeated, unit
from p3d_cpu.vector import (
    Vec,
    as_int,
    bits,
    clamp,
    floor,
    inverse_sqrt,
    iota,
    lane,
    lowest_bit,
    mask_of,
    to_float,
    to_int,
)
from p3d_software._kernels.layout import CELL, SLICES, TILE, Cluster, Tile, View
from p3d_software._kernels.pixels import point_at
from p3d_software._kernels.readers import cluster_at, gbuffer_at, light_at, tile_at, view_at
from p3d_software._kernels.shadow import visibility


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
def _cluster(view: View, tile: Tile, x: int, y: int, slice_: int) -> Cluster:
    """It is made when a pixel first needs it, and kept for the rest of the tile."""
    slot = (y % TILE // CELL * (TILE // CELL) + x % TILE // CELL) * SLICES + (slice_ & SLICES - 1)
    cluster: Cluster = cluster_at(address_of(tile.clusters))[slot]
    if not tile.has_cluster[slot] or cluster.slice != slice_:
        tile.has_cluster[slot], cluster.slice = 1, slice_
        call(view.clusters, address_of(view), address_of(tile), address_of(cluster), x & -CELL, y & -CELL)
    return cluster


_lit_color = lighting(visibility, white=255, exact=False)


def light(
    view_address: int, tile_address: int, gbuffer_address: int, x: int, y: int, mask: int, additive: int
) -> None:
    view, pixels = view_at(view_address), gbuffer_at(gbuffer_address)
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
        group, lights, count = rest, view.lights, view.light_count
        if address_of(view.lamps):
            # A highlight is an image of one lamp, so glossy surfaces get every lamp as it is.
            group = rest & bits(specular > 0)
            if not group:
                slices = _slices(view, load(pixels.depth, 0))
                cluster = _cluster(view, tile_at(tile_address), x, y, lane(slices, lowest_bit(rest)))
                group = rest & bits(slices == cluster.slice)
                lights, count = light_at(address_of(cluster.lights)), cluster.count
        lit, rest = mask_of(group), rest & ~group
        color = choose(lit, _lit_color(surface, lit, view.ambient, lights, count, receiver), color)
    store_rows(pixels.color, with_fog(view, color, point, additive) if view.fog.slope else color)
