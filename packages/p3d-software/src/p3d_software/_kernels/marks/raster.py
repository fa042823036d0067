"""A tile's marks, 4×4 pixels at a time. A pixel is covered by its distance from the mark."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, as_floats, call, load, offset, prefetch, store_where
from p3d_cpu.records import LANES
from p3d_cpu.shading import ADD, OPAQUE
from p3d_cpu.triples import along, scaled
from p3d_cpu.vector import Vec, absolute, bits, clamp, floats, ints, iota, maximum, sqrt, to_float, where
from p3d_software._kernels.fragments import blend_into
from p3d_software._kernels.layout import TILE, View
from p3d_software._kernels.light import position, with_fog
from p3d_software._kernels.marks.layout import END_WORDS, MarkDraw, MarkPass
from p3d_software._kernels.marks.setup import pass_at
from p3d_software._kernels.pixels import unpack
from p3d_software._kernels.readers import tile_at, view_at
from p3d_software._kernels.tile_layout import Tile
from p3d_software._kernels.tiles import bin_size, take_tile
from p3d_software._kernels.translucency import insert, wanted

_SOLID = -0x1000000
_AHEAD = 12
# In the layers of translucent fragments, marks are numbered below every triangle.
_FIRST_RECORD = -(1 << 31)
# The squared distance of a pixel's corner, so that the least point covers one pixel wherever it lies.
_LEAST_SQUARE = 0.5001


@inline
def _blocks(low: float, high: float, first: int) -> tuple[int, int]:
    """Of a tile that starts at `first`: where the block of the pixel at `low` starts, and the pixel at `high`."""
    return int(min(max(low - first + 0.999, 0.0), TILE)) & -4, int(min(max(high - first + 1, 0.0), TILE)) - 1


@inline
def _splat(tile: Tile, radius: float, words: Pointer) -> None:
    """An opaque point with a sharp edge and no fog, as nearly all of a large cloud's are."""
    numbers, color, limit = as_floats(words), words[3] | _SOLID, max(radius * radius, _LEAST_SQUARE)
    (x0, x1), (y, y1) = (
        _blocks(numbers[0] - radius, numbers[0] + radius, tile.left),
        _blocks(numbers[1] - radius, numbers[1] + radius, tile.top),
    )
    across, down = (
        to_float((iota() & 3) + tile.left) - numbers[0],
        to_float((iota() >> 2) + tile.top) - numbers[1],
    )
    x, z = x0, floats(numbers[2])
    while y <= y1 and x0 <= x1:
        dx, dy, at = across + x, down + y, y * TILE + 4 * x
        won = (dx * dx + dy * dy < limit) & (maximum(absolute(dx), absolute(dy)) <= radius)
        won &= z >= load(tile.depths, at)
        store_where(tile.depths, at, won, z)
        store_where(tile.colors, at, won, color)
        x, y = (x0, y + 4) if x + 4 > x1 else (x + 4, y)


@inline
def _paint(
    view: View, tile: Tile, draw: MarkDraw, word: int, x: int, y: int, cover: Vec, z: Vec, share: Vec
) -> None:
    """`share` is how far along the mark each pixel lies, in the world."""
    marks, at = pass_at(view.marks), y * TILE + 4 * x
    mask, record = (cover > 0) & (z >= load(tile.depths, at)), _FIRST_RECORD + word
    if view.blend_marks:
        mask &= wanted(tile, at // LANES, z, record)
    if not bits(mask):
        return
    a, b = (
        unpack(ints(marks.words[word + END_WORDS])),
        unpack(ints(marks.words[word + END_WORDS * draw.ends])),
    )
    color = along(scaled(a[:3], 1 - share), b[:3], share)
    alpha = (a[3] + share * (b[3] - a[3])) * (draw.tint[3] / 255) * cover
    if view.fog.slope:
        true_z = z * (1 - draw.lift) if view.perspective else z - draw.lift
        color = with_fog(
            view, color, position(view, tile.left + x, tile.top + y, true_z)[0], marks.blend == ADD
        )
    if view.blend_marks:
        insert(tile, at // LANES, mask, z, ints(record), color, alpha)
        return
    if marks.blend == OPAQUE:
        store_where(tile.depths, at, mask & (cover >= 0.5), z)
    blend_into(tile, at, mask, color, alpha, marks.blend == ADD)


@inline
def _stroke(view: View, tile: Tile, draw: MarkDraw, word: int, words: Pointer) -> None:
    """Any mark. A point is a segment with no length."""
    a, b = as_floats(words), as_floats(offset(words, END_WORDS * (draw.ends - 1)))
    radius, step_x, step_y = draw.radius, b[0] - a[0], b[1] - a[1]
    reach, inverse = radius + 0.5 * draw.smooths, 1 / max(step_x * step_x + step_y * step_y, 1e-12)
    limit = max(radius * radius, _LEAST_SQUARE if draw.ends == 1 else 0.0)
    first, last = _blocks(min(a[1], b[1]) - reach, max(a[1], b[1]) + reach, tile.top)
    for y in range(first, last + 1, 4):
        # The stretch of the segment that comes near this row of blocks.
        start, end = 0.0, 1.0
        if abs(step_y) > 1e-3:
            start = min(max((tile.top + y - reach - a[1]) / step_y, 0.0), 1.0)
            end = min(max((tile.top + y + 3 + reach - a[1]) / step_y, 0.0), 1.0)
        start, end = a[0] + start * step_x, a[0] + end * step_x
        x0, x1 = _blocks(min(start, end) - reach, max(start, end) + reach, tile.left)
        down = to_float((iota() >> 2) + (tile.top + y)) - a[1]
        for x in range(x0, x1 + 1, 4):
            across = to_float((iota() & 3) + (tile.left + x)) - a[0]
            t = clamp((across * step_x + down * step_y) * inverse, 0, 1)
            dx, dy = across - t * step_x, down - t * step_y
            square, z = dx * dx + dy * dy, t * (b[2] - a[2]) + a[2]
            cover = where((square < limit) & (maximum(absolute(dx), absolute(dy)) <= radius), floats(1), 0)
            if draw.smooths:
                cover = clamp(reach - sqrt(square), 0, 1)
            _paint(view, tile, draw, word, x, y, cover, z, t * b[2] / z if view.perspective else t)


@inline
def _draw_bin(view: View, marks: MarkPass, tile: Tile, number: int) -> None:
    is_plain, words, draws = marks.blend == OPAQUE and not view.fog.slope, marks.words, marks.draws
    for j in range(marks.job_count):
        items, end = marks.jobs[j].items, marks.jobs[j].starts[number + 1]
        for k in range(marks.jobs[j].starts[number], end):
            prefetch(offset(words, items[min(k + _AHEAD, end - 1)] + 2))
            word = items[k]
            draw = draws[words[word]]
            if is_plain and draw.ends == 1 and not draw.smooths:
                _splat(tile, draw.radius, offset(words, word + 1))
            else:
                _stroke(view, tile, draw, word, offset(words, word + 1))


def tile_marks(view_address: int, tile_address: int, number: int) -> None:
    view = view_at(view_address)
    _draw_bin(view, pass_at(view.marks), tile_at(tile_address), number)


def draw_marks(view_address: int, tile_address: int, tile_marks_address: int) -> None:
    view, tile = view_at(view_address), tile_at(tile_address)
    marks = pass_at(view.marks)
    while True:
        number = take_tile(view, tile, marks.tickets)
        if number >= view.tile_count:
            return
        if not bin_size(marks.jobs, marks.job_count, number):
            continue
        for of_depths in range(2):
            call(view.tile_copy, view_address, tile_address, of_depths, False)
        call(tile_marks_address, view_address, tile_address, number)
        for of_depths in range(1 + (marks.blend == OPAQUE)):
            call(view.tile_copy, view_address, tile_address, of_depths, True)
