"""The colour of each listed fragment, in a view that has physically based surfaces."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, call, load, store, store_where
from p3d_cpu.records import LANES
from p3d_cpu.shading import ADD, CUTOUT, OPAQUE
from p3d_cpu.triples import load_triple
from p3d_cpu.vector import bits, ints
from p3d_software._kernels.fragments import (
    WHOLE_BLOCK,
    alpha_test,
    blend_of,
    block_corner,
    in_front,
    write,
)
from p3d_software._kernels.interpolants import depths_of, pixels_of, planes_of
from p3d_software._kernels.layout import BLOCKS, FLAG_BITS, FORWARD, View
from p3d_software._kernels.physical.layout import WORKSPACE_AT
from p3d_software._kernels.physical.readers import varyings_at, workspace_at
from p3d_software._kernels.physical.varyings import interpolate, prepare
from p3d_software._kernels.pixels import lanes_of
from p3d_software._kernels.planes import next_group
from p3d_software._kernels.readers import instance_at, tile_at, view_at
from p3d_software._kernels.tile_layout import Planes, Tile


@inline
def _is_physical(view: View, tile: Tile, k: int) -> bool:
    """Of the `k`-th listed triangle."""
    placed = instance_at(address_of(view.triangles[view.triangles[tile.listed[k]].placed >> FLAG_BITS]))
    return view.draws[placed.draw].physical.is_physical != 0


@inline
def _claim(view: View, tile: Tile, awaited: Pointer, first: int, end: int) -> None:
    """Moves the physically based fragments from `owned` to `awaited`, so that neither kind waits for the other."""
    for at in range(0, BLOCKS, LANES):
        store(awaited, at, load(tile.owned, at))
    for triangle in range(first, end):
        if not _is_physical(view, tile, triangle):
            for k in range(tile.firsts[triangle], tile.firsts[triangle + 1]):
                mask = tile.fragments[k] >> 16 & WHOLE_BLOCK
                awaited[(tile.fragments[k] & 0xFFFF) // LANES] &= ~(mask << 16 | mask)
    for at in range(0, BLOCKS, LANES):
        store(tile.owned, at, load(tile.owned, at) ^ load(awaited, at))


@inline
def _shade_fragment(view: View, tile: Tile, index: int, planes: Planes, varies: int, fragment: int) -> None:
    """It belongs to the draw with this index."""
    space, draw = workspace_at(address_of(tile) + WORKSPACE_AT), view.draws[index]
    (blend, is_unsorted), awaited, surface = blend_of(view, draw), space.awaited, space.surface
    record, lanes, at = fragment >> 32, fragment >> 16 & WHOLE_BLOCK, fragment & 0xFFFF
    z = load(tile.depths, at)
    if blend != OPAQUE:
        z = depths_of(tile, planes, at)
        lanes &= in_front(tile, at, z, record, is_unsorted)
        if not lanes:
            return
    shares = blend == OPAQUE and lanes != WHOLE_BLOCK
    pixels = varyings_at(address_of(space.waiting))[at // LANES if shares else BLOCKS]
    x, y = pixels_of(tile, planes, at)
    interpolate(draw, planes, varies, x, y, lanes_of(lanes), pixels)
    store_where(pixels.draw, 0, lanes_of(lanes), index)
    if shares:
        awaited[at // LANES] &= ~lanes
        if awaited[at // LANES] & WHOLE_BLOCK:
            return
        lanes = awaited[at // LANES] >> 16 & WHOLE_BLOCK
    call(view.read_material, address_of(view), address_of(pixels), address_of(surface), lanes)
    if blend == CUTOUT:
        lanes = bits(alpha_test(tile, ints(record), at, lanes_of(lanes), z, load(surface.alpha, 0)))
        if not lanes or not address_of(view.pixels):
            return
    store(surface.depth, 0, z)
    left, top = block_corner(tile, at)
    call(
        view.light_physical,
        address_of(view),
        address_of(tile),
        address_of(surface),
        left,
        top,
        lanes,
        blend == ADD,
    )
    color, alpha = load_triple(surface.color), load(surface.alpha, 0)
    write(tile, ints(record), at, lanes_of(lanes), z, color, alpha, blend, is_unsorted)


def shade_physical(view_address: int, tile_address: int, first: int, end: int) -> None:
    """Shades the listed triangles from `first` to `end`."""
    view, tile = view_at(view_address), tile_at(tile_address)
    if not view.triangles[tile.listed[first]].placed & FORWARD:
        _claim(view, tile, workspace_at(tile_address + WORKSPACE_AT).awaited, first, end)
    while first < end:
        start = first
        while first < end and not _is_physical(view, tile, first):
            first += 1
        if first > start:
            call(view.shade, view_address, tile_address, start, first)
            continue
        group = next_group(view, tile, first, end)
        varies, first = prepare(view, tile, group, view.draws[group.draw]), first + group.size
        triangle = -1
        for k in range(tile.firsts[start], tile.firsts[first]):
            triangle += k == tile.firsts[start + triangle + 1]
            _shade_fragment(view, tile, group.draw, planes_of(tile, triangle), varies, tile.fragments[k])
