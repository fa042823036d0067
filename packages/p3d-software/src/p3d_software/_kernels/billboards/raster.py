"""A tile's billboards, 4×4 pixels at a time.

The tile is first laid out row by row, so that a square of pixels can start at a billboard's own corner. One of up to
four pixels is then a single step, wherever it lies.
"""

from typing import Any

from p3d_cpu.brdf import fog_share, fogged
from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, as_floats, as_ints, load, load4, offset, prefetch, store
from p3d_cpu.records import LANES
from p3d_cpu.shading import ADD
from p3d_cpu.triples import dot, repeated, scaled
from p3d_cpu.vector import (
    Vec,
    VecType,
    bits,
    constant,
    floats,
    iota,
    maximum,
    primitive,
    sqrt,
    to_float,
    transpose_quarters,
    where,
)
from p3d_software._kernels.billboards.layout import Rectangle
from p3d_software._kernels.billboards.setup import pass_at
from p3d_software._kernels.layout import TILE, TILE_PIXELS, Draw, View
from p3d_software._kernels.light import position
from p3d_software._kernels.pixels import pack, unpack
from p3d_software._kernels.readers import tile_at, view_at
from p3d_software._kernels.texels import sample_block
from p3d_software._kernels.tile_layout import Tile
from p3d_software._kernels.tiles import bin_size

_AHEAD = 8


@primitive
def _joined(a: Any, b: Any, c: Any, d: Any) -> Any:
    """Four vectors of four lanes as one."""

    def emit(builder: Any, *rows: Any) -> Any:
        halves = [builder.shuffle_vector(*rows[k : k + 2], constant(range(8))) for k in (0, 2)]
        return builder.shuffle_vector(*halves, constant(range(LANES)))

    return VecType(a.element), [a] * 4, emit


@primitive
def _quarter(v: Any, k: Any) -> Any:
    """Four lanes, from lane 4 k on. With a constant `k`, LLVM makes it one shuffle."""

    def emit(builder: Any, x: Any, k: Any) -> Any:
        result, *others = (
            builder.shuffle_vector(x, x, constant(range(n, n + 4))) for n in range(0, LANES, 4)
        )
        for number, other in enumerate(others, 1):
            result = builder.select(builder.icmp_signed("==", k, k.type(number)), other, result)
        return result

    return VecType(v.element, 4), [v, k], emit


@inline
def _square(rows: Pointer, at: int) -> Vec:
    return _joined(
        load4(rows, at), load4(rows, at + TILE), load4(rows, at + 2 * TILE), load4(rows, at + 3 * TILE)
    )


@inline
def _rearrange(blocks: Pointer, rows: Pointer, to_rows: bool) -> None:
    """Copies a tile's pixels from blocks to rows, or back."""
    for y in range(0, TILE_PIXELS, 4 * TILE):
        for x in range(0, TILE, LANES):
            in_blocks, in_rows = offset(blocks, y + 4 * x), offset(rows, y + x)
            source, step = (in_blocks, LANES) if to_rows else (in_rows, TILE)
            target, stride = (in_rows, TILE) if to_rows else (in_blocks, LANES)
            a, b, c, d = transpose_quarters(
                load(source, 0), load(source, step), load(source, 2 * step), load(source, 3 * step)
            )
            store(target, 0, a)
            store(target, stride, b)
            store(target, 2 * stride, c)
            store(target, 3 * stride, d)


@inline
def _blended(view: View, tile: Tile, own: Rectangle, adds: bool, x: int, y: int, texels: Vec) -> Vec:
    """The square of pixels at (x, y) in the tile, under these premultiplied texels."""
    r, g, b, cover = unpack(texels)
    color, cover = (r * own.tint[0], g * own.tint[1], b * own.tint[2]), cover * own.tint[3]
    if view.fog.slope and own.depth <= view.fog_free:
        point = position(view, tile.left + x, tile.top + y, floats(own.depth))[0]
        haze = scaled(repeated(view.fog.color), cover * (1 / 255))
        color = fogged(color, haze, fog_share(view.fog, sqrt(dot(point, point))), adds)
    r, g, b = color
    red, green, blue, covered = unpack(_square(tile.color_rows, y * TILE + x))
    if adds:
        return pack(r + red, g + green, b + blue, maximum(maximum(r, g), b) + covered)
    rest = 1 - cover * (1 / 255)
    return pack(r + red * rest, g + green * rest, b + blue * rest, cover + covered * rest)


@inline
def _draw(view: View, tile: Tile, own: Rectangle, draw: Draw) -> None:
    texture, left, top = draw.maps.color, own.left - tile.left, own.top - tile.top
    right, bottom = min(own.right - tile.left, TILE), min(own.bottom - tile.top, TILE)
    squared_span = maximum(
        floats(own.u_step) * (texture.levels.width * texture.columns),
        floats(own.v_step) * (texture.levels.height * texture.rows),
    )
    squared_span *= squared_span
    x, y = max(left, 0), max(top, 0)
    # One loop over all squares, since a small billboard would have two loops mispredicted.
    while y < bottom:
        columns, rows, at = (iota() & 3) + x, (iota() >> 2) + y, y * TILE + x
        mask = (columns < right) & (rows < bottom) & (_square(as_floats(tile.depth_rows), at) < own.depth)
        if bits(mask):
            u, v = to_float(columns - left) * own.u_step + own.u, to_float(rows - top) * own.v_step + own.v
            # A texel of 0 leaves its pixel as it is.
            texels = where(mask, sample_block(tile, texture, u, v, squared_span), 0)
            pixels = _blended(view, tile, own, draw.material.blend == ADD, x, y, texels)
            for row in range(4):
                store(tile.color_rows, at + row * TILE, _quarter(pixels, row))
        x, y = (max(left, 0), y + 4) if x + 4 >= right else (x + 4, y)


def blend_billboards(view_address: int, tile_address: int, number: int) -> None:
    view, tile = view_at(view_address), tile_at(tile_address)
    billboards = pass_at(view.billboards)
    if not bin_size(billboards.jobs, billboards.job_count, number):
        return
    _rearrange(as_ints(tile.depths), tile.depth_rows, True)
    _rearrange(tile.colors, tile.color_rows, True)
    for j in range(billboards.job_count):
        items, end = billboards.jobs[j].items, billboards.jobs[j].starts[number + 1]
        for k in range(billboards.jobs[j].starts[number], end):
            ahead = billboards.rectangles[items[min(k + _AHEAD, end - 1)]]
            prefetch(ahead)
            own = billboards.rectangles[items[k]]
            _draw(view, tile, own, billboards.draws[own.draw])
    _rearrange(tile.colors, tile.color_rows, False)
