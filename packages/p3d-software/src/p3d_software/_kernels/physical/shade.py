"""The colour of each listed fragment, in a view that has physically based surfaces."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, call, load, offset, prefetch, store, store_where
from p3d_cpu.records import LANES
from p3d_cpu.shading import ADD, CUTOUT, OPAQUE
from p3d_cpu.triples import load_triple
from p3d_cpu.vector import bits, mask_of, vec4
from p3d_software._kernels.fragments import (
    WHOLE_BLOCK,
    alpha_test,
    block_corner,
    depth_test,
    instance_of,
    write,
)
from p3d_software._kernels.layout import BLOCKS, FORWARD, Tile, View
from p3d_software._kernels.physical.layout import WORKSPACE_AT
from p3d_software._kernels.physical.readers import varyings_at, workspace_at
from p3d_software._kernels.physical.varyings import interpolate, prepare, prepare_instance
from p3d_software._kernels.pixels import from_first_corner
from p3d_software._kernels.readers import tile_at, view_at

_AHEAD = 8


@inline
def _is_physical(view: View, tile: Tile, k: int) -> bool:
    placed = instance_of(view, view.triangles[tile.fragments[k] >> 32])
    return view.draws[placed.draw].physical.is_physical != 0


@inline
def _claim(view: View, tile: Tile, awaited: Pointer, first: int, end: int) -> None:
    """Moves the physically based fragments from `owned` to `awaited`, so that neither kind waits for the other."""
    for at in range(0, BLOCKS, LANES):
        store(awaited, at, load(tile.owned, at))
    for k in range(first, end):
        if not _is_physical(view, tile, k):
            mask = tile.fragments[k] >> 16 & WHOLE_BLOCK
            awaited[(tile.fragments[k] & 0xFFFF) // LANES] &= ~(mask << 16 | mask)
    for at in range(0, BLOCKS, LANES):
        store(tile.owned, at, load(tile.owned, at) ^ load(awaited, at))


def shade_physical(view_address: int, tile_address: int, first: int, end: int) -> None:
    view, tile = view_at(view_address), tile_at(tile_address)
    triangles, planes, k = view.triangles, tile.planes, first
    space = workspace_at(tile_address + WORKSPACE_AT)
    awaited, waiting, surface = space.awaited, varyings_at(address_of(space.waiting)), space.surface
    prepared, tint = 0, vec4(0, 0, 0, 0)
    if not triangles[tile.fragments[first] >> 32].placed & FORWARD:
        _claim(view, tile, awaited, first, end)
    while k < end:
        if not _is_physical(view, tile, k):
            start = k
            while k < end and not _is_physical(view, tile, k):
                k += 1
            call(view.shade, view_address, tile_address, start, k)
            continue
        record = tile.fragments[k] >> 32
        t = triangles[record]
        placed = instance_of(view, t)
        draw = view.draws[placed.draw]
        blend = draw.material.blend if address_of(view.pixels) else CUTOUT
        # A fragment further down the list usually belongs to the same mesh.
        prefetch(offset(draw.mesh.faces, 3 * triangles[tile.fragments[min(k + _AHEAD, end - 1)] >> 32].face))
        if address_of(placed) != prepared:
            prepared, tint = address_of(placed), prepare_instance(placed, draw, planes)
        varies = prepare(view, t, placed, draw, tint, planes)

        while k < end and tile.fragments[k] >> 32 == record:
            at, mask = tile.fragments[k] & 0xFFFF, mask_of(tile.fragments[k] >> 16)
            k += 1
            z, mask = depth_test(tile, t, record, at, mask, blend)
            if not bits(mask):
                continue
            left, top = block_corner(tile, at)
            x, y = from_first_corner(t, left, top)
            shares = blend == OPAQUE and bits(mask) != WHOLE_BLOCK
            pixels = waiting[at // LANES if shares else BLOCKS]
            interpolate(draw, planes, varies, x, y, mask, pixels)
            store_where(pixels.draw, 0, mask, placed.draw)
            if shares:
                awaited[at // LANES] &= ~bits(mask)
                if awaited[at // LANES] & WHOLE_BLOCK:
                    continue
                mask = mask_of(awaited[at // LANES] >> 16)
            call(view.read_material, view_address, address_of(pixels), address_of(surface), bits(mask))
            if blend == CUTOUT:
                mask = alpha_test(tile, record, at, mask, z, load(surface.alpha, 0))
                if not bits(mask) or not address_of(view.pixels):
                    continue
            store(surface.depth, 0, z)
            call(
                view.light_physical,
                view_address,
                tile_address,
                address_of(surface),
                left,
                top,
                bits(mask),
                blend == ADD,
            )
            write(tile, t, record, at, mask, z, load_triple(surface.color), load(surface.alpha, 0), blend)
