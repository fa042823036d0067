"""Marks are projected, clipped by Liang and Barsky's method, and sorted into tiles. It is scalar, in doubles."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, as_floats, offset, reader, take_ticket
from p3d_software._kernels.geometry import bin_spans
from p3d_software._kernels.layout import GEOMETRY_TICKET, TILE, Job, View
from p3d_software._kernels.marks.layout import END_WORDS, MarkDraw, MarkPass
from p3d_software._kernels.readers import view_at

pass_at = reader(MarkPass)

Place = tuple[float, float, float]
_TILE_BITS = TILE.bit_length() - 1


@inline
def _place(m: Pointer, p: Pointer) -> Place:
    return (
        m[0] * p[0] + m[1] * p[1] + m[2] * p[2] + m[3],
        m[4] * p[0] + m[5] * p[1] + m[6] * p[2] + m[7],
        m[8] * p[0] + m[9] * p[1] + m[10] * p[2] + m[11],
    )


@inline
def _color(draw: MarkDraw, first: int, second: int, share: float) -> int:
    """Between the colours of two vertices, and tinted. The instance's alpha waits, as it is finer than a byte."""
    a, b = (draw.colors[first], draw.colors[second]) if address_of(draw.colors) else (-1, -1)
    if a == b and not draw.is_tinted:
        return a
    color = 0
    for k in range(4):
        level = (a >> 8 * k & 255) * (1 - share) + (b >> 8 * k & 255) * share
        color |= (int(level * (draw.tint[k] if k < 3 else 1) + 0.5) & 255) << 8 * k
    return color


@inline
def _store_end(view: View, draw: MarkDraw, words: Pointer, place: Place, color: int) -> tuple[float, float]:
    scale = 1 / max(place[2], view.near) if view.perspective else 1.0
    x, y, numbers = place[0] * scale, place[1] * scale, as_floats(words)
    numbers[0], numbers[1], words[3] = x, y, color
    numbers[2] = scale * (1 / (1 - draw.lift)) if view.perspective else draw.lift - place[2]
    return x, y


@inline
def _span(view: View, left: float, top: float, right: float, bottom: float) -> tuple[bool, int]:
    """Whether a box reaches into the view, which one with NaN does not; and its tiles, as four bytes."""
    if not (right >= 0 and bottom >= 0 and left <= view.width - 1 and top <= view.height - 1):
        return False, 0
    x0, x1 = int(max(left, 0.0)) >> _TILE_BITS, int(min(right, view.width - 1.0)) >> _TILE_BITS
    y0, y1 = int(max(top, 0.0)) >> _TILE_BITS, int(min(bottom, view.height - 1.0)) >> _TILE_BITS
    return True, x0 | x1 << 8 | y0 << 16 | y1 << 24


@inline
def _point(view: View, draw: MarkDraw, k: int, words: Pointer) -> tuple[bool, int]:
    place, reach = _place(draw.matrix, offset(draw.positions, 3 * k)), draw.radius + 0.5 * draw.smooths
    if not view.near <= place[2] <= view.far:
        return False, 0
    x, y = _store_end(view, draw, words, place, _color(draw, k, k, 0.0))
    return _span(view, x - reach, y - reach, x + reach, y + reach)


@inline
def _height(view: View, place: Place, reach: float, plane: int) -> float:
    if plane < 2:
        return view.far - place[2] if plane else place[2] - view.near
    w = place[2] if view.perspective else 1.0
    at, side = (place[0], view.width) if plane < 4 else (place[1], view.height)
    return (side + reach) * w - at if plane & 1 else at + reach * w


@inline
def _between(a: Place, b: Place, share: float) -> Place:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


@inline
def _segment(view: View, draw: MarkDraw, k: int, words: Pointer) -> tuple[bool, int]:
    a, b = (
        _place(draw.matrix, offset(draw.positions, 6 * k)),
        _place(draw.matrix, offset(draw.positions, 6 * k + 3)),
    )
    reach, start, end = draw.radius + 0.5, 0.0, 1.0
    for plane in range(6):
        here, there = _height(view, a, reach, plane), _height(view, b, reach, plane)
        if not (here >= 0 or there >= 0):
            return False, 0
        if here < 0:
            start = max(start, here / (here - there))
        if there < 0:
            end = min(end, here / (here - there))
    ax, ay = _store_end(view, draw, words, _between(a, b, start), _color(draw, 2 * k, 2 * k + 1, start))
    last = offset(words, END_WORDS)
    bx, by = _store_end(view, draw, last, _between(a, b, end), _color(draw, 2 * k, 2 * k + 1, end))
    if not (start <= end and abs(ax) + abs(ay) + abs(bx) + abs(by) < 1e7):
        return False, 0
    return _span(view, min(ax, bx) - reach, min(ay, by) - reach, max(ax, bx) + reach, max(ay, by) + reach)


@inline
def _project_job(view: View, marks: MarkPass, job: Job) -> int:
    """Returns how many of its marks are in view."""
    number, index, word, count = job.first_block, 0, job.first_record, 0
    words, spans = marks.words, job.spans
    while number < job.end_block:
        draw = marks.draws[index]
        for k in range(number - draw.first, min(draw.end, job.end_block) - draw.first):
            ends = offset(words, word + 1)
            shows, span = _point(view, draw, k, ends) if draw.ends == 1 else _segment(view, draw, k, ends)
            if shows:
                words[word], spans[2 * count], spans[2 * count + 1] = index, word, span
                word, count = word + 1 + END_WORDS * draw.ends, count + 1
        number, index = max(number, draw.end), index + 1
    return count


def set_up_marks(view_address: int) -> None:
    view = view_at(view_address)
    marks = pass_at(view.marks)
    while True:
        ticket = take_ticket(offset(marks.tickets, GEOMETRY_TICKET))
        if ticket >= marks.job_count:
            return
        job = marks.jobs[ticket]
        job.items_needed = bin_spans(view, job, _project_job(view, marks, job))
