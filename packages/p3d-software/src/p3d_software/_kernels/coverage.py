"""Where the boundary between two triangles passes between the centres of two neighbouring pixels.

The second pixel is below the first if `down`, else to its right. A share is how much of the second pixel the first
one's triangle covers, in 256ths; or, if negative, the other way round. The record 0 stands for the background.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import as_floats, as_ints, gather_quads, offset
from p3d_cpu.vector import Vec, absolute, bits, clamp, floats, maximum, minimum, to_float, to_int, where
from p3d_software._kernels.layout import PAIRED, SUBPIXELS, Triangle, View

_WORDS, _DEPTH_WORD = Triangle.size // 4, Triangle.offsets["za"][1] // 4
_FAR = 1e30
# A triangle that is narrower than this many pixels may have the rest of its face between the two centres.
_THIN = 2.0


@inline
def _faces_the_step(along: Vec, across: Vec, down: int) -> Vec:
    """Whether pairs in this direction smooth a boundary with this normal. The other direction takes the rest."""
    return absolute(along) * (0.9999 if down else 1.0001) > absolute(across)


@inline
def _crossing(u: Vec, v: Vec, next_u: Vec, next_v: Vec, down: int, sign: Vec) -> tuple[Vec, Vec, Vec]:
    """Where the axis v = 0 enters a triangle by an edge, where it leaves by it, and `_faces_the_step`."""
    along, across = next_v - v, next_u - u
    place, inwards = (u - v * across / along) * sign, along * sign * (-1 if down else 1)
    return (
        where(inwards > 0, place, -_FAR),
        where(inwards < 0, place, _FAR),
        _faces_the_step(along, across, down),
    )


@inline
def _span(view: View, record: Vec, x: Vec, y: Vec, down: int, sign: Vec) -> tuple[Vec, Vec, Vec, Vec]:
    """On the way from pixel (x, y) to the next, or to the one before if `sign` is −1: the pixels to where a
    triangle starts and ends, whether its end is smoothed in this direction, and its other half or else itself."""
    ax, ay, bx, by = gather_quads(as_ints(view.triangles), record * _WORDS)
    cx, cy, face, flags = gather_quads(offset(as_ints(view.triangles), 4), record * _WORDS)
    x, y = x * SUBPIXELS, y * SUBPIXELS
    us = to_float(ax - x), to_float(bx - x), to_float(cx - x)
    vs = to_float(ay - y), to_float(by - y), to_float(cy - y)
    if down:
        us, vs = vs, us
    a = _crossing(us[0], vs[0], us[1], vs[1], down, sign)
    b = _crossing(us[1], vs[1], us[2], vs[2], down, sign)
    c = _crossing(us[2], vs[2], us[0], vs[0], down, sign)
    start, end = maximum(maximum(a[0], b[0]), c[0]), minimum(minimum(a[1], b[1]), c[1])
    smooths = where(a[1] == end, a[2], where(b[1] == end, b[2], c[2]))
    half = where((record != 0) & (flags & PAIRED != 0), record + 1 - 2 * (face & 1), record)
    return start * (1 / SUBPIXELS), where(record != 0, end, _FAR) * (1 / SUBPIXELS), smooths, half


@inline
def _end_of_face(view: View, record: Vec, x: Vec, y: Vec, down: int, sign: int) -> tuple[Vec, Vec]:
    """As `_span`, but a triangle's other half carries it on, if that also ends before the next centre."""
    start, end, smooths, half = _span(view, record, x, y, down, floats(sign))
    thin = (half != record) & (end <= 1) & (end - start < _THIN)
    if not bits(thin):
        return end, smooths
    start, later, then_smooths, _ = _span(view, half, x, y, down, floats(sign))
    joins = thin & (absolute(start - end) < 0.01) & (later >= end) & (later <= 1)
    return where(joins, later, end), where(joins, then_smooths, smooths)


@inline
def _plane(view: View, record: Vec, x: Vec, y: Vec, down: int) -> tuple[Vec, Vec, Vec]:
    """A triangle's depth at a pixel, and its slopes along and across the pair."""
    ax, ay, _, _ = gather_quads(as_ints(view.triangles), record * _WORDS)
    za, z_dx, z_dy, _ = gather_quads(offset(as_floats(view.triangles), _DEPTH_WORD), record * _WORDS)
    depth = za + (to_float(x * SUBPIXELS - ax) * z_dx + to_float(y * SUBPIXELS - ay) * z_dy) * (1 / SUBPIXELS)
    return (depth, z_dy, z_dx) if down else (depth, z_dx, z_dy)


@inline
def _as_share(boundary: Vec, smooths: Vec) -> Vec:
    return to_int(where(smooths, clamp(boundary, 0, 1) - 0.5, 0) * 256)


@inline
def shares_by_one(view: View, record: Vec, x: Vec, y: Vec, down: int, is_second: Vec) -> tuple[Vec, int]:
    """The shares from only the nearer triangle, whose pixel is (x, y); and the lanes in which that is enough."""
    start, end, smooths, half = _span(view, record, x, y, down, where(is_second, floats(-1), 1))
    enough = bits((end <= 1) & ((half == record) | (end - start >= _THIN)))
    return _as_share(where(is_second, 1 - end, end), smooths), enough


@inline
def shares_by_both(view: View, first: Vec, second: Vec, solid: Vec, x: Vec, y: Vec, down: int) -> Vec:
    """The shares for any two triangles. The first pixel is (x, y).

    Where one of the two is 0, `solid` is the opaque triangle in that pixel, which a translucent one may sink into.
    """
    a, a_smooths = _end_of_face(view, first, x, y, down, 1)
    b, b_smooths = _end_of_face(view, second, x + (1 - down), y + down, down, -1)
    by_a, by_b = a <= 1, b <= 1
    boundary, smooths = where(by_a, a, 1 - b), where(by_a, a_smooths, by_b & b_smooths)
    # If both end, the nearer decides. If neither does, they meet where their depths are equal.
    first, second = where(first != 0, first, solid), where(second != 0, second, solid)
    open_ = (by_a == by_b) & (first != 0) & (second != 0)
    if bits(open_):
        p, q = _plane(view, first, x, y, down), _plane(view, second, x, y, down)
        meeting, behind = (q[0] - p[0]) / (p[1] - q[1]), open_ & by_b & (q[0] + q[1] > p[0])
        meets = open_ & (a > 1) & (meeting >= 0) & (meeting <= 1)
        boundary = where(meets, meeting, where(behind, 1 - b, boundary))
        smooths = where(
            meets, _faces_the_step(p[1] - q[1], p[2] - q[2], down), where(behind, b_smooths, smooths)
        )
    return _as_share(boundary, smooths)
