"""Geometric antialiasing, from the triangles in the visibility buffer.

Where two neighbouring pixels show different triangles, their edges tell where the boundary passes between the two
centres. The pixel that it cuts is mixed with the other by that distance, which is its coverage under a straight edge.
So edges move smoothly by fractions of a pixel, and textures are left as they are.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, as_ints, gather, load, load8, offset, store
from p3d_cpu.records import LANES
from p3d_cpu.vector import (
    Vec,
    bits,
    byte_excess,
    count_bits,
    floats,
    ints,
    iota,
    mask_of,
    maximum,
    minimum,
    mix_bytes,
    packed,
    where,
)
from p3d_software._kernels.adjacency import link_edges
from p3d_software._kernels.coverage import (
    follow,
    holds,
    shares_by_one,
    shares_in_a_crowd,
    shares_in_tile,
    shares_on_seam,
)
from p3d_software._kernels.layout import TILE, TILE_PIXELS, View
from p3d_software._kernels.readers import tile_at, view_at
from p3d_software._kernels.tile_layout import Tile

# Neighbours that differ by no more than this in every channel show no steps, and are most of a smooth mesh.
_CONTRAST = 6
# A tile with more strong pairs than this is all small shapes, where following surfaces costs much and shows little.
_CROWD = 550
# A view with no more triangles than this in its bins can afford to follow them everywhere.
_LIGHT_VIEW = 8192
# Between neighbours that differ by no more than this, a rough share is wrong by only a few levels.
_FAINT = 20
_BLOCK_ROW = 4 * TILE
# A pair is listed as the place of its first pixel, with these flags.
_SECOND_IS_NEARER, _IS_FAINT = TILE_PIXELS, 2 * TILE_PIXELS


@inline
def _contrasts(a: Vec, b: Vec, limit: int) -> Vec:
    return byte_excess(byte_excess(a, b) | byte_excess(b, a), limit * 0x01010101) != 0


@inline
def _mix(colors: Pointer, first: Vec, second: Vec, shares: Vec, live: int, spare: Pointer) -> None:
    """A pixel may be in two pairs, so the changes are added. Each is under half, so no byte overflows."""
    target = where(shares > 0, second, first)
    own, other = gather(colors, target), gather(colors, first + second - target)
    share = where(mask_of(live), minimum(maximum(shares, 0 - shares), 127), 0)
    store(spare, 0, target)
    store(spare, LANES, mix_bytes(own, other, share) - own)
    for k in range(LANES):
        colors[spare[k]] += spare[LANES + k]


@inline
def _neighbours(plane: Pointer, at: int, down: int) -> Vec:
    """The pixels below those of a block, or to their right."""
    if down:
        return where(iota() < 12, load(plane, at + 4), load(plane, at + _BLOCK_ROW - 12))
    return where(iota() & 3 < 3, load(plane, at + 1), load(plane, at + LANES - 3))


@inline
def _mixed_rows(owners: Pointer) -> int:
    """A bit for each row of blocks that has several triangles in it, or another than the row below starts with."""
    rows = 0
    for at in range(0, TILE_PIXELS, _BLOCK_ROW):
        others = ints(owners[min(at + _BLOCK_ROW, TILE_PIXELS - 1)] ^ owners[at])
        for block in range(at, at + _BLOCK_ROW, LANES):
            others |= load(owners, block) ^ owners[at]
        rows |= (bits(others != 0) != 0) << at // _BLOCK_ROW
    return rows


@inline
def _list_block(tile: Tile, at: int, live: int, down: int, count: int) -> int:
    own, other = load(tile.colors, at), _neighbours(tile.colors, at, down)
    farther = load(tile.depths, at) < _neighbours(tile.depths, at, down)
    flags = where(farther, ints(_SECOND_IS_NEARER), 0) | where(
        _contrasts(own, other, _FAINT), 0, ints(_IS_FAINT)
    )
    return _append(
        _pairs(tile, down), count, iota() + at | flags, live & bits(_contrasts(own, other, _CONTRAST)), tile
    )


@inline
def _pairs(tile: Tile, down: int) -> Pointer:
    return as_ints(tile.fragments) if down else as_ints(tile.scratch)


@inline
def _list_pairs(view: View, tile: Tile, owners: Pointer) -> tuple[int, int]:
    """Lists the pairs worth smoothing, and returns their numbers: side by side, and one below another."""
    wide, high = min(view.width - tile.left, TILE), min(view.height - tile.top, TILE)
    rows, across, down = _mixed_rows(owners), 0, 0
    for y in range(0, high, 4):
        in_rows = (1 << 4 * min(high - y, 4)) - 1
        above_last = (1 << 4 * min(high - 1 - y, 4)) - 1
        for x in range(0, wide if rows >> y // 4 & 3 else 0, 4):
            at = y * TILE + 4 * x
            own = load(owners, at)
            beside, below = bits(own != _neighbours(owners, at, 0)), bits(own != _neighbours(owners, at, 1))
            if beside | below:
                beside &= in_rows & ((1 << min(wide - 1 - x, 4)) - 1) * 0x1111
                below &= above_last & ((1 << min(wide - x, 4)) - 1) * 0x1111
                across, down = _list_block(tile, at, beside, 0, across), _list_block(tile, at, below, 1, down)
    return across, down


@inline
def _append(pairs: Pointer, count: int, values: Vec, live: int, tile: Tile) -> int:
    store(as_ints(tile.spare), 0, values)
    for half in range(2):
        chosen = live >> 8 * half & 255
        store(pairs, count, packed(load8(as_ints(tile.spare), 8 * half), chosen))
        count += count_bits(chosen)
    return count


@inline
def _pixel(tile: Tile, at: Vec) -> tuple[Vec, Vec]:
    return (at >> 2 & TILE - 4) + (at & 3) + tile.left, (at >> 8 << 2) + (at >> 2 & 3) + tile.top


@inline
def _read_pairs(pairs: Pointer, k: int, count: int, down: int) -> tuple[Vec, Vec, Vec, int]:
    """The places of 16 first and second pixels, whether the second is the nearer, and the lanes in use."""
    live = iota() < count - k
    listed = where(live, load(pairs, k), pairs[k])
    at = listed & TILE_PIXELS - 1
    step = where(at & 12 < 12, ints(4), _BLOCK_ROW - 12) if down else where(at & 3 < 3, ints(1), LANES - 3)
    return at, at + step, listed & _SECOND_IS_NEARER != 0, bits(live)


@inline
def _is_crowded(view: View, tile: Tile, beside: int, below: int) -> bool:
    """Faint pairs do not count, since one smooth mesh has many, and its outline does show."""
    binned = strong = 0
    for j in range(view.job_count):
        binned += view.jobs[j].items_needed
    for down in range(2 if binned > _LIGHT_VIEW and beside + below > _CROWD else 0):
        pairs, count = _pairs(tile, down), below if down else beside
        for k in range(0, count, LANES):
            strong += count_bits(bits((load(pairs, k) & _IS_FAINT == 0) & (iota() < count - k)))
    return strong > _CROWD


@inline
def _smooth_crowd(view: View, tile: Tile, count: int, down: int) -> int:
    """Smooths short and faint edges roughly. The other pairs stay in the list, and their number is returned."""
    pairs, left = _pairs(tile, down), 0
    for k in range(0, count, LANES):
        at, other, is_second, live = _read_pairs(pairs, k, count, down)
        nearer = where(is_second, other, at)
        x, y = _pixel(tile, nearer)
        shares, rough = shares_in_a_crowd(view, gather(tile.owners, nearer), x, y, down, is_second)
        rough |= bits(load(pairs, k) & _IS_FAINT != 0)
        _mix(tile.colors, at, other, shares, live & rough, as_ints(tile.spare))
        if live & ~rough:
            left = _append(pairs, left, load(pairs, k), live & ~rough, tile)
    return left


@inline
def _smooth(view: View, tile: Tile, owners: Pointer, count: int, down: int) -> None:
    """Most pairs need only their nearer triangle. The others are listed again, to fill the lanes of a second round."""
    pairs, again, spare, left = _pairs(tile, down), as_ints(tile.surfaces), as_ints(tile.spare), 0
    for k in range(0, count, LANES):
        at, other, is_second, live = _read_pairs(pairs, k, count, down)
        nearer = where(is_second, other, at)
        x, y = _pixel(tile, nearer)
        records = gather(owners, nearer), gather(owners, at + other - nearer)
        is_faint = load(pairs, k) & _IS_FAINT != 0
        shares, enough = shares_by_one(view, tile, records[0], records[1], x, y, down, is_second, is_faint)
        _mix(tile.colors, at, other, shares, live & enough, spare)
        left = _append(again, left, at, live & ~enough, tile)
    for k in range(0, left, LANES):
        at, other, _, live = _read_pairs(again, k, left, down)
        x, y = _pixel(tile, at)
        first, second = gather(owners, at), gather(owners, other)
        shares = shares_in_tile(
            view, tile, first, second, gather(tile.owners, where(first == 0, at, other)), x, y, down
        )
        _mix(tile.colors, at, other, shares, live, spare)


@inline
def _on_side(k: Vec, side: int) -> Vec:
    """The places of pixels along a tile's left, right, top or bottom."""
    if side >= 2:
        return (k >> 2) * LANES + (k & 3) + (side & 1) * (TILE_PIXELS - _BLOCK_ROW + 12)
    return (k >> 2) * _BLOCK_ROW + (k & 3) * 4 + side * (_BLOCK_ROW - LANES + 3)


@inline
def _keep_border(view: View, tile: Tile, owners: Pointer, border: Pointer) -> None:
    """A surface that ends before the next tile's pixel is kept as its last triangle, while the table is at hand."""
    waiting = as_ints(tile.surfaces)
    for side in range(4):
        down, sign, count = side >> 1, 2 * (side & 1) - 1, 0
        for first in range(0, TILE, LANES):
            at = _on_side(iota() + first, side)
            records = gather(owners, at)
            store(border, side * TILE + first, records)
            if tile.chain_mask and bits(records != 0):
                x, y = _pixel(tile, at)
                held = holds(view, records, x + sign * (1 - down), y + sign * down)
                count = _append(waiting, count, iota() + first, bits(records != 0) & ~bits(held), tile)
        for first in range(0, count, LANES):
            at = _on_side(where(iota() < count - first, load(waiting, first), waiting[first]), side)
            x, y = _pixel(tile, at)
            records = gather(owners, at)
            end, _, last = follow(view, tile, records, ints(-1), x, y, down, floats(sign))
            store(as_ints(tile.spare), 0, where(end <= 1, last, records))
            for k in range(min(count - first, LANES)):
                border[side * TILE + waiting[first + k]] = as_ints(tile.spare)[k]


def antialias(view_address: int, tile_address: int, number: int) -> None:
    """Smooths the edges inside a finished tile, and keeps its border for `antialias_seams`."""
    view, tile = view_at(view_address), tile_at(tile_address)
    tile.chain_mask = 0
    for veiled in range(1 + tile.is_veiled):
        owners = tile.veils if veiled else tile.owners
        beside, below = _list_pairs(view, tile, owners)
        is_crowded = not veiled and _is_crowded(view, tile, beside, below)
        if is_crowded:
            beside, below = _smooth_crowd(view, tile, beside, 0), _smooth_crowd(view, tile, below, 1)
        if not tile.chain_mask and (beside + below or not is_crowded):
            link_edges(view, tile, number)
        _keep_border(view, tile, owners, offset(view.borders[number].owners, 4 * TILE * veiled))
        for down in range(2):
            _smooth(view, tile, owners, below if down else beside, down)


def antialias_seams(view_address: int, tile_address: int) -> None:
    """Smooths the edges between tiles, in the finished image. The tile is only scratch space."""
    view, spare = view_at(view_address), as_ints(tile_at(tile_address).spare)
    for number in range(view.tile_count):
        left, top = number % view.tiles_across * TILE, number // view.tiles_across * TILE
        for side in range(4 if view.unsorted else 2):
            down, veiled = side & 1, (side >> 1) * 4 * TILE
            if (top + TILE >= view.height) if down else (left + TILE >= view.width):
                continue
            near = offset(view.borders[number].owners, (2 * side + 1) * TILE)
            far = offset(view.borders[number + (view.tiles_across if down else 1)].owners, 2 * side * TILE)
            # Offsets are from the tile's corner, since the whole image may have more pixels than int32 counts.
            pixels = offset(view.pixels, top * view.pitch + left)
            length = min(view.width - left if down else view.height - top, TILE)
            for k in range(0, length, LANES):
                first, second = load(near, k), load(far, k)
                live = bits((first != second) & (iota() < length - k))
                if not live:
                    continue
                places, last = minimum(iota() + k, length - 1), ints(TILE - 1)
                x, y = (places, last) if down else (last, places)
                at = y * view.pitch + x
                other = at + (view.pitch if down else 1)
                live &= bits(_contrasts(gather(pixels, at), gather(pixels, other), _CONTRAST))
                if live:
                    solid = where(first == 0, load(near, k - veiled), load(far, k - veiled))
                    shares = shares_on_seam(view, first, second, solid, x + left, y + top, down)
                    _mix(pixels, at, other, shares, live, spare)
