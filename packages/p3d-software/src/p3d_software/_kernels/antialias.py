"""Geometric antialiasing, from the triangles in the visibility buffer.

Where two neighbouring pixels show different triangles, their edges tell where the boundary passes between the two
centres. The pixel that it cuts is mixed with the other by that distance, which is its coverage under a straight edge.
So edges move smoothly by fractions of a pixel, and textures are left as they are.
"""

from typing import Any

from llvmlite import ir

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, as_ints, gather, load, load8, offset, store
from p3d_cpu.records import LANES
from p3d_cpu.vector import (
    Vec,
    bits,
    call_llvm,
    count_bits,
    ints,
    iota,
    lowest_bit,
    maximum,
    minimum,
    packed,
    primitive,
    where,
)
from p3d_software._kernels.coverage import shares_by_both, shares_by_one
from p3d_software._kernels.layout import TILE, TILE_PIXELS, Tile, View
from p3d_software._kernels.readers import tile_at, view_at

# Neighbours that differ by no more than this in every channel show no steps, and are most of a smooth mesh.
_CONTRAST = 6
_BLOCK_ROW = 4 * TILE


@primitive
def _excess(x: Any, y: Any) -> Any:
    """For each of the four bytes in each lane, how much `x` exceeds `y`, or 0."""

    def emit(b: Any, *values: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), 4 * LANES)
        result = call_llvm(
            b, f"llvm.usub.sat.v{kind.count}i8", kind, *(b.bitcast(each, kind) for each in values)
        )
        return b.bitcast(result, x.llvm)

    return x, [x, x], emit


@inline
def _contrasts(a: Vec, b: Vec) -> Vec:
    return _excess(_excess(a, b) | _excess(b, a), _CONTRAST * 0x01010101) != 0


@inline
def _mix(colors: Pointer, first: Vec, second: Vec, shares: Vec, live: int, spare: Pointer) -> None:
    """One pair after another, since a pixel may be in two."""
    store(spare, 0, where(shares > 0, second, first))
    store(spare, LANES, where(shares > 0, first, second))
    store(spare, 2 * LANES, maximum(shares, 0 - shares))
    live &= bits(shares != 0)
    while live:
        k = lowest_bit(live)
        live &= live - 1
        own, other, share = _spread(colors[spare[k]]), _spread(colors[spare[LANES + k]]), spare[2 * LANES + k]
        mixed = (own << 8) + (other - own) * share + 0x80008000800080 >> 8 & 0xFF00FF00FF00FF
        colors[spare[k]] = mixed | mixed >> 24


@inline
def _spread(pixel: int) -> int:
    """Each of its bytes in 16 bits of its own."""
    return pixel & 0xFF00FF | (pixel & 0xFF00FF00) << 24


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
def _list_pairs(view: View, tile: Tile, owners: Pointer, rows: int, down: int, pairs: Pointer) -> int:
    """Lists the pairs with an edge worth smoothing, and returns their number.

    Each is its first pixel, plus TILE_PIXELS if the second is the nearer.
    """
    wide, high = min(view.width - tile.left, TILE) - (1 - down), min(view.height - tile.top, TILE) - down
    count = 0
    for y in range(0, high, 4):
        inside = bits((iota() >> 2) < high - y)
        for x in range(0, wide if rows >> y // 4 & (3 if down else 1) else 0, 4):
            at = y * TILE + 4 * x
            live = bits(load(owners, at) != _neighbours(owners, at, down)) & inside
            if live:
                live &= bits((iota() & 3) < wide - x)
                live &= bits(_contrasts(load(tile.colors, at), _neighbours(tile.colors, at, down)))
                farther = load(tile.depths, at) < _neighbours(tile.depths, at, down)
                count = _append(pairs, count, iota() + at + where(farther, ints(TILE_PIXELS), 0), live, tile)
    return count


@inline
def _append(pairs: Pointer, count: int, values: Vec, live: int, tile: Tile) -> int:
    store(as_ints(tile.planes), 0, values)
    for half in range(2):
        chosen = live >> 8 * half & 255
        store(pairs, count, packed(load8(as_ints(tile.planes), 8 * half), chosen))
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
    return at, at + step, listed >= TILE_PIXELS, bits(live)


@inline
def _smooth(view: View, tile: Tile, owners: Pointer, rows: int, down: int) -> None:
    """Most pairs need only their nearer triangle. The others are listed again, to fill the lanes of a second round."""
    pairs, again, spare, left = as_ints(tile.unread), as_ints(tile.surfaces), as_ints(tile.planes), 0
    count = _list_pairs(view, tile, owners, rows, down, pairs)
    for k in range(0, count, LANES):
        at, other, is_second, live = _read_pairs(pairs, k, count, down)
        nearer = where(is_second, other, at)
        x, y = _pixel(tile, nearer)
        shares, enough = shares_by_one(view, gather(owners, nearer), x, y, down, is_second)
        _mix(tile.colors, at, other, shares, live & enough, spare)
        left = _append(again, left, at, live & ~enough, tile)
    for k in range(0, left, LANES):
        at, other, _, live = _read_pairs(again, k, left, down)
        x, y = _pixel(tile, at)
        first, second = gather(owners, at), gather(owners, other)
        shares = shares_by_both(
            view, first, second, gather(tile.owners, where(first == 0, at, other)), x, y, down
        )
        _mix(tile.colors, at, other, shares, live, spare)


@inline
def _keep_border(owners: Pointer, border: Pointer) -> None:
    for first in range(0, TILE, LANES):
        k = iota() + first
        column, row = (k >> 2) * _BLOCK_ROW + (k & 3) * 4, (k >> 2) * LANES + (k & 3)
        store(border, first, gather(owners, column))
        store(border, TILE + first, gather(owners, column + (_BLOCK_ROW - LANES + 3)))
        store(border, 2 * TILE + first, gather(owners, row))
        store(border, 3 * TILE + first, gather(owners, row + (TILE_PIXELS - _BLOCK_ROW + 12)))


def antialias(view_address: int, tile_address: int, number: int) -> None:
    """Smooths the edges inside a finished tile, and keeps its border for `antialias_seams`."""
    view, tile = view_at(view_address), tile_at(tile_address)
    for veiled in range(1 + tile.is_veiled):
        owners = tile.veils if veiled else tile.owners
        _keep_border(owners, offset(view.borders[number].owners, 4 * TILE * veiled))
        rows = _mixed_rows(owners)
        for down in range(2 if rows else 0):
            _smooth(view, tile, owners, rows, down)


def antialias_seams(view_address: int, tile_address: int) -> None:
    """Smooths the edges between tiles, in the finished image. The tile is only scratch space."""
    view, spare = view_at(view_address), as_ints(tile_at(tile_address).planes)
    for number in range(view.tile_count):
        left, top = number % view.tiles_across * TILE, number // view.tiles_across * TILE
        for side in range(4):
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
                live &= bits(_contrasts(gather(pixels, at), gather(pixels, other)))
                if live:
                    solid = where(first == 0, load(near, k - veiled), load(far, k - veiled))
                    shares = shares_by_both(view, first, second, solid, x + left, y + top, down)
                    _mix(pixels, at, other, shares, live, spare)
