"""Scan conversion, in three steps that each fill their lanes with something smaller.

Sixteen triangles are set up at once. Then a triangle is tried on a patch of 16 blocks, against its edges and the
hierarchical depth buffer. Only the blocks that pass have their 16 pixels tested.
"""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.memory import (
    Pointer,
    address_of,
    as_floats,
    gather_quads,
    load,
    offset,
    store,
    store_rows,
    store_where,
)
from p3d_cpu.records import LANES
from p3d_cpu.vector import (
    Vec,
    absolute,
    as_float,
    as_int,
    bits,
    clamp,
    count_bits,
    floats,
    floor,
    fma,
    greatest,
    ints,
    iota,
    lane,
    least,
    lowest_bit,
    maximum,
    minimum,
    to_double,
    to_float,
    to_int,
    where,
)
from p3d_software._kernels.adjacency import WORDS, corners
from p3d_software._kernels.fragments import WHOLE_BLOCK
from p3d_software._kernels.layout import BLOCKS, FORWARD, SUBPIXELS, TILE, UNSORTED, Triangle, View
from p3d_software._kernels.pixels import depth_at, depth_steps, far_depth, in_block
from p3d_software._kernels.readers import patch_at, setups_at
from p3d_software._kernels.tile_layout import Patch, Setups, Tile

_BOX_WORD = Triangle.offsets["low"][1] // 4
_DEPTH_WORD = Triangle.offsets["za"][1] // 4
_PATCH = 16
# Bringing the hierarchical depths up to date costs as much as drawing 40 blocks, so it waits for this many.
_STALE = 256
_BLOCKS_ACROSS = TILE // 4


@inline
def _edge(
    start: tuple[Vec, Vec], end: tuple[Vec, Vec], x: Vec, y: Vec, wide: Vec, high: Vec, rows: Pointer
) -> tuple[Vec, Vec]:
    """Stores the edge function at a box's first pixel. Returns its most in that box, and its least in a whole tile.

    Inside is 0 or more; top and left edges win ties. Doubles hold it exactly. Steps are whole pixels, so the low
    8 bits can go; and clamped, it stays exact in int32 across a tile.
    """
    dx, dy = end[1] - start[1], start[0] - end[0]
    tie = to_double(where(2 * dx + where(dy > 0, ints(1), 0) > 0, ints(0), -1))
    value = to_double(dx) * to_double(x * SUBPIXELS - start[0]) + tie
    value += to_double(dy) * to_double(y * SUBPIXELS - start[1])
    first = to_int(floor(clamp(value * (1 / SUBPIXELS), -(1 << 30), 1 << 30)))
    right, below = maximum(dx, 0), maximum(dy, 0)
    store_rows(rows, (first, dx, dy, 3 * (right + below)))
    return first + right * wide + below * high, first + (dx - right + dy - below) * (TILE - 1)


@inline
def _set_up(view: View, tile: Tile, items: Pointer, waiting: int) -> tuple[int, int, int]:
    """Takes up to 16 triangles of one kind, and returns how many.

    Also gives the masks of those that may show in the tile, and of those that are opaque and fill it.
    """
    records, out = where(iota() < waiting, load(items, 0), items[0]), tile.setups
    ax, ay, bx, by, cx, cy, _, placed = corners(view, records)
    kinds = placed & (FORWARD | UNSORTED)
    taken = min(lowest_bit(~bits(kinds == lane(kinds, 0))), waiting)
    low, high, _, _ = gather_quads(offset(as_floats(view.triangles), _BOX_WORD), records * WORDS)
    x, y = maximum(as_int(low) & 0xFFFC, tile.left), maximum(as_int(low) >> 16 & 0xFFFC, tile.top)
    wide = minimum(as_int(high) & 0xFFFF, tile.left + TILE - 1) - x
    tall = minimum(as_int(high) >> 16, tile.top + TILE - 1) - y
    store(out.wide, 0, wide)
    store(out.high, 0, tall)
    store(out.at, 0, (y - tile.top) * TILE + (x - tile.left) * 4)
    store(out.record, 0, records)
    # A sign bit says that the box misses the tile, as one kept for smoothing may, or lies outside an edge.
    a = _edge((ax, ay), (bx, by), x, y, wide, tall, out.edges)
    b = _edge((bx, by), (cx, cy), x, y, wide, tall, offset(out.edges, 4 * LANES))
    c = _edge((cx, cy), (ax, ay), x, y, wide, tall, offset(out.edges, 8 * LANES))
    misses, leaves_room = wide | tall | a[0] | b[0] | c[0], wide + tall - 2 * (TILE - 1) | a[1] | b[1] | c[1]

    za, z_dx, z_dy, _ = gather_quads(offset(as_floats(view.triangles), _DEPTH_WORD), records * WORDS)
    across = to_float(x * SUBPIXELS - ax) * (1 / SUBPIXELS)
    down = to_float(y * SUBPIXELS - ay) * (1 / SUBPIXELS)
    store_rows(out.depth, (za, z_dx, z_dy))
    store(out.lead, 0, fma(maximum(z_dx, 0), 3, maximum(z_dy, 0) * 3))
    store(out.across, 0, across)
    store(out.down, 0, down)
    farthest, nearest = _depth_range(
        za, across * z_dx, down * z_dy, to_float(wide) * z_dx, to_float(tall) * z_dy
    )
    # An opaque face that fills the tile hides whatever lies wholly behind it, even what is listed before it.
    fills = (leaves_room >= 0) & (iota() < taken) & (kinds == 0) & (farthest > far_depth(view))
    tile.hidden = greatest(maximum(where(fills, farthest, -math.inf), tile.hidden))
    return taken, bits((misses >= 0) & (nearest >= tile.hidden)) & (1 << taken) - 1, bits(fills)


@inline
def _depth_range(za: Vec, across: Vec, down: Vec, right: Vec, below: Vec) -> tuple[Vec, Vec]:
    """The farthest and the nearest in a box, with room for rounding, from the depth's gains to it and across it."""
    slack = (absolute(za) + absolute(across) + absolute(down) + absolute(right) + absolute(below)) * 2e-6
    first = za + across + down
    return (
        first + minimum(right, 0) + minimum(below, 0) - slack,
        first + maximum(right, 0) + maximum(below, 0) + slack,
    )


@inline
def _first_of(tile: Tile, lanes: int) -> Setups:
    """The tile's setups, with the first of these lanes in the first lane."""
    return setups_at(address_of(tile.setups) + 4 * lowest_bit(lanes))  # type: ignore[no-any-return]


@inline
def _farthest_in_patch(tile: Tile, block: int) -> Vec:
    rows, skip = offset(tile.farthest, block), _BLOCKS_ACROSS - 4
    upper = where(iota() < 4, load(rows, 0), load(rows, skip))
    return where(iota() < 8, upper, where(iota() < 12, load(rows, 2 * skip), load(rows, 3 * skip)))


@inline
def _try_patch(tile: Tile, t: Setups, x: int, y: int, patch: Patch) -> None:
    across, down = in_block()
    across, down, at = across * 4 + x, down * 4 + y, t.at[0] + y * TILE + 4 * x
    misses = (t.wide[0] - across) | (t.high[0] - down)
    for k in range(3):
        edge = offset(t.edges, 4 * LANES * k)
        values = across * edge[LANES] + edge[0] + down * edge[2 * LANES]
        store(patch.edges, LANES * k, values)
        misses |= values + edge[3 * LANES]
    z = depth_at(t.depth, to_float(across) + t.across[0], to_float(down) + t.down[0])
    store(patch.depth, 0, z)
    patch.blocks = bits(_inside(z + t.lead[0], misses) >= _farthest_in_patch(tile, at >> 4))
    patch.z_dx, patch.z_dy, patch.at, patch.record = t.depth[LANES], t.depth[2 * LANES], at, t.record[0]


@inline
def _inside(z: Vec, misses: Vec) -> Vec:
    """NaN where `misses` is negative. Without mask registers, combining two masks would cost far more."""
    return as_float(as_int(z) | misses >> 31)


@inline
def _draw_patch(tile: Tile, patch: Patch, is_opaque: bool, is_shaded: bool, count: int) -> int:
    """Appends a fragment for each block in which the triangle is the nearest so far."""
    a, b, c = patch.edges, offset(patch.edges, LANES), offset(patch.edges, 2 * LANES)
    # Pixels lie in a block as blocks do in a patch, four times as close.
    to_a, to_b, to_c = load(a, 0) - a[0] >> 2, load(b, 0) - b[0] >> 2, load(c, 0) - c[0] >> 2
    to_z, blocks, first, record = depth_steps(patch.z_dx, patch.z_dy), patch.blocks, patch.at, patch.record
    while blocks:
        k = lowest_bit(blocks)
        at, blocks = first + (k & 12) * TILE + (k & 3) * LANES, blocks & blocks - 1
        z = _inside(to_z + patch.depth[k], (to_a + a[k]) | (to_b + b[k]) | (to_c + c[k]))
        won = z > load(tile.depths, at)
        if is_opaque:
            store_where(tile.depths, at, won, z)
        if is_opaque and is_shaded:
            store_where(tile.owners, at, won, record)
        if is_shaded:
            tile.fragments[count] = record << 32 | bits(won) << 16 | at
            count += bits(won) != 0
    return count


@inline
def _cover(tile: Tile, t: Setups, count: int) -> int:
    """Draws an opaque triangle that fills a bare tile, as a floor or a wall may. It needs no test at all."""
    to_z, record = depth_steps(t.depth[LANES], t.depth[2 * LANES]), t.record[0] + 0
    for y in range(0, TILE, 4):
        # This is `depth_at`, with the part for the row taken out of the loop.
        across, z_dx = floats(t.across[0]), t.depth[LANES]
        row = fma(floats(y) + t.down[0], t.depth[2 * LANES], t.depth[0])
        for at in range(y * TILE, (y + 4) * TILE, LANES):
            store(tile.depths, at, fma(across, z_dx, row) + to_z)
            store(tile.owners, at, record)
            tile.fragments[count + at // LANES], across = record << 32 | WHOLE_BLOCK << 16 | at, across + 4
    return count + BLOCKS


@inline
def _find_patches(tile: Tile, live: int) -> int:
    """Lists those in which these triangles may show, and returns how many."""
    patches, used = patch_at(address_of(tile.patches)), 0
    while live:
        t, live, x, y = _first_of(tile, live), live & live - 1, 0, 0
        while y <= t.high[0]:
            _try_patch(tile, t, x, y, patches[used])
            used += patches[used].blocks != 0
            x, y = (0, y + _PATCH) if x + _PATCH > t.wide[0] else (x + _PATCH, y)
    return used


@inline
def scan(view: View, tile: Tile, items: Pointer, waiting: int, count: int) -> tuple[int, int]:
    """Draws the first triangles of those `waiting`. Returns how many, and the new count of fragments."""
    (taken, live, fills), is_shaded = _set_up(view, tile, items, waiting), address_of(view.pixels) != 0
    if tile.is_bare and live & -live & fills:
        count, tile.stale = _cover(tile, _first_of(tile, live), count) * is_shaded, BLOCKS
        live, tile.is_bare = live & live - 1, False
    if not live:
        return taken, count
    if tile.stale >= _STALE:
        tile.stale = 0
        for block in range(BLOCKS):
            tile.farthest[block] = least(load(tile.depths, block * LANES))
    patches, is_opaque = patch_at(address_of(tile.patches)), not view.triangles[items[0]].placed & FORWARD
    tile.is_bare = False
    for k in range(_find_patches(tile, live)):
        patch = patches[k]
        # With constants, each call becomes a loop that has no branch.
        if not is_opaque:
            count = _draw_patch(tile, patch, False, True, count)
        elif is_shaded:
            count = _draw_patch(tile, patch, True, True, count)
        else:
            _draw_patch(tile, patch, True, False, count)
        tile.stale += count_bits(patch.blocks) * is_opaque
    return taken, count
