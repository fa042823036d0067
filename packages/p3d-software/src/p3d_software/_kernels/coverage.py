"""Where the boundary between two triangles passes between the centres of two neighbouring pixels.

The second pixel is below the first if `down`, else to its right. A share is how much of the second pixel the first
one's triangle covers, in 256ths; or, if negative, the other way round. The record 0 stands for the background.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import as_floats, as_ints, gather_quads, offset
from p3d_cpu.vector import Vec, absolute, bits, clamp, floats, maximum, minimum, to_float, to_int, where
from p3d_software._kernels.adjacency import WORDS, corner_key, corners, edge_key, triangles_with
from p3d_software._kernels.layout import FLAG_BITS, LONG_EDGE, SUBPIXELS, Triangle, View
from p3d_software._kernels.tile_layout import Tile

_DEPTH_WORD = Triangle.offsets["za"][1] // 4
_FAR = 1e30
# The most triangles that a surface is followed over between two centres.
_MOST_STEPS = 6
# In a crowd, surfaces are followed only over edges that are this many subpixels long, where a notch would show.
_PLAIN_EDGE = 26 * SUBPIXELS


@inline
def _faces_the_step(along: Vec, across: Vec, down: int) -> Vec:
    """Whether pairs in this direction smooth a boundary with this normal. The other direction takes the rest."""
    return absolute(along) * (0.9999 if down else 1.0001) > absolute(across)


@inline
def _leaves_at(u: Vec, v: Vec, next_u: Vec, next_v: Vec, down: int, sign: Vec) -> Vec:
    """Where the axis v = 0 leaves a triangle by an edge."""
    along = next_v - v
    return where(along * sign * (-1 if down else 1) < 0, (u - v * (next_u - u) / along) * sign, _FAR)


@inline
def _exit(view: View, record: Vec, x: Vec, y: Vec, down: int, sign: Vec) -> tuple[Vec, Vec, Vec, Vec, Vec]:
    """The edge by which the way from pixel (x, y) to the next leaves a triangle; to the one before if `sign` is −1.

    Gives the pixels to it, whether it is smoothed in this direction, its length in subpixels, the key of its
    reverse, and a number that the two halves of a quadrilateral share.
    """
    ax, ay, bx, by, cx, cy, face, placed = corners(view, record)
    x, y = x * SUBPIXELS, y * SUBPIXELS
    us = to_float(ax - x), to_float(bx - x), to_float(cx - x)
    vs = to_float(ay - y), to_float(by - y), to_float(cy - y)
    if down:
        us, vs = vs, us
    a = _leaves_at(us[0], vs[0], us[1], vs[1], down, sign)
    b = _leaves_at(us[1], vs[1], us[2], vs[2], down, sign)
    end = minimum(minimum(a, b), _leaves_at(us[2], vs[2], us[0], vs[0], down, sign))
    by_a, by_b = a == end, b == end
    x0, y0 = where(by_a, ax, where(by_b, bx, cx)), where(by_a, ay, where(by_b, by, cy))
    x1, y1 = where(by_a, bx, where(by_b, cx, ax)), where(by_a, by, where(by_b, cy, ay))
    wide, high = absolute(to_float(x1 - x0)), absolute(to_float(y1 - y0))
    return (
        where(record != 0, end, _FAR) * (1 / SUBPIXELS),
        _faces_the_step(wide if down else high, high if down else wide, down),
        maximum(wide, high),
        edge_key(corner_key(x1, y1, placed), corner_key(x0, y0, placed)),
        (placed >> FLAG_BITS << 16) + (face >> 1),
    )


@inline
def _least_end(end: Vec, length: Vec, has_table: bool) -> Vec:
    """A surface that may go on unseen can gain, but loses nothing. Beyond a short edge, a triangle may not be kept."""
    return where(length >= (LONG_EDGE if has_table else _PLAIN_EDGE), end, maximum(end, 0.5))


@inline
def _hedged(end: Vec) -> Vec:
    """For an edge that may be an inner one: its triangle loses only half as much of its pixel."""
    return maximum(end, end * 0.5 + 0.25)


@inline
def _is_crease(view: View, first: Vec, second: Vec) -> Vec:
    depths = offset(as_floats(view.triangles), _DEPTH_WORD)
    za, ax, ay, _ = gather_quads(depths, first * WORDS)
    _, bx, by, _ = gather_quads(depths, second * WORDS)
    noise = (absolute(ax) + absolute(ay)) * 0.1 + absolute(za) * 1e-5
    return absolute(ax - bx) + absolute(ay - by) > noise


@inline
def follow(
    view: View, tile: Tile, record: Vec, goal: Vec, x: Vec, y: Vec, down: int, sign: Vec
) -> tuple[Vec, Vec, Vec]:
    """Follows a surface from triangle to triangle, towards the next centre, which shows `goal`.

    Gives where it ends and whether that is smoothed, as `_exit` does, and the last triangle. If that is the goal,
    the end is a mean of the edges on the way, weighted by how likely the colour is to change at each.
    """
    end, smooths, length, key, face = _exit(view, record, x, y, down, sign)
    going, weights, ends, votes = end <= 1, floats(0), floats(0), floats(0)
    for _ in range(_MOST_STEPS):
        beyond = triangles_with(view, tile, key, bits(going), down, sign)
        going = beyond != 0
        if not bits(going):
            break
        beyond = where(going, beyond, record)
        later, then_smooths, length, key, next_face = _exit(view, beyond, x, y, down, sign)
        weight = where(_is_crease(view, record, beyond), floats(4), where(face != next_face, floats(1), 0.02))
        weight = where(going, weight, 0)
        weights, ends, votes = (
            weights + weight,
            ends + weight * clamp(end, 0, 1),
            votes + where(smooths, weight, 0),
        )
        record, end, smooths, face = beyond, later, then_smooths, next_face
        going = going & (end <= 1) & (record != goal)
    end = _least_end(end, where(going, 0, length), tile.chain_mask != 0)
    return (
        where(record == goal, ends / weights, end),
        where(record == goal, votes * 2 > weights, smooths),
        record,
    )


@inline
def _plane(view: View, record: Vec, x: Vec, y: Vec, down: int) -> tuple[Vec, Vec, Vec]:
    """A triangle's depth at a pixel, and its slopes along and across the pair."""
    ax, ay, _, _ = gather_quads(as_ints(view.triangles), record * WORDS)
    za, z_dx, z_dy, _ = gather_quads(offset(as_floats(view.triangles), _DEPTH_WORD), record * WORDS)
    depth = za + (to_float(x * SUBPIXELS - ax) * z_dx + to_float(y * SUBPIXELS - ay) * z_dy) * (1 / SUBPIXELS)
    return (depth, z_dy, z_dx) if down else (depth, z_dx, z_dy)


@inline
def _as_share(boundary: Vec, smooths: Vec) -> Vec:
    return to_int(where(smooths, clamp(boundary, 0, 1) - 0.5, 0) * 256)


@inline
def shares_in_a_crowd(view: View, nearer: Vec, x: Vec, y: Vec, down: int, is_second: Vec) -> tuple[Vec, int]:
    """As `shares_by_one`, without a table."""
    end, smooths, length, _, _ = _exit(view, nearer, x, y, down, where(is_second, floats(-1), 1))
    hedged = _hedged(_least_end(end, length, True))
    return _as_share(where(is_second, 1 - hedged, hedged), smooths & (end <= 1)), bits(length < _PLAIN_EDGE)


@inline
def holds(view: View, record: Vec, x: Vec, y: Vec) -> Vec:
    """Whether a triangle holds the centre of pixel (x, y)."""
    ax, ay, bx, by, cx, cy, _, _ = corners(view, record)
    x, y = x * SUBPIXELS, y * SUBPIXELS
    au, av, bu, bv = to_float(ax - x), to_float(ay - y), to_float(bx - x), to_float(by - y)
    cu, cv = to_float(cx - x), to_float(cy - y)
    return minimum(minimum(av * bu - au * bv, bv * cu - bu * cv), cv * au - cu * av) > 0


@inline
def shares_by_one(
    view: View,
    tile: Tile,
    nearer: Vec,
    farther: Vec,
    x: Vec,
    y: Vec,
    down: int,
    is_second: Vec,
    is_faint: Vec,
) -> tuple[Vec, int]:
    """The shares from only the nearer triangle, whose pixel is (x, y); and the lanes in which that is enough."""
    sign = where(is_second, floats(-1), 1)
    end, smooths, length, key, _ = _exit(view, nearer, x, y, down, sign)
    beyond = triangles_with(view, tile, key, bits(end <= 1), down, sign)
    is_last, end = (beyond == 0) | (beyond == farther), _least_end(end, length, tile.chain_mask != 0)
    end = where(is_last, end, _hedged(end))
    return _as_share(where(is_second, 1 - end, end), smooths), bits((end <= 1) & (is_last | is_faint))


@inline
def shares_in_tile(
    view: View, tile: Tile, first: Vec, second: Vec, solid: Vec, x: Vec, y: Vec, down: int
) -> Vec:
    """The shares for any two triangles. The first pixel is (x, y).

    Where one of the two is 0, `solid` is the opaque triangle in that pixel, which a translucent one may sink into.
    """
    a, a_smooths, last = follow(view, tile, first, second, x, y, down, floats(1))
    joined = last == second
    if not bits(last != second):
        return _as_share(a, a_smooths)
    b, b_smooths, _ = follow(
        view, tile, where(joined, 0, second), first, x + (1 - down), y + down, down, floats(-1)
    )
    shares = _shares(view, first, second, solid, x, y, down, (a, a_smooths), (b, b_smooths))
    return where(joined, _as_share(a, a_smooths), shares)


@inline
def shares_on_seam(view: View, first: Vec, second: Vec, solid: Vec, x: Vec, y: Vec, down: int) -> Vec:
    """As `shares_in_tile`, for surfaces that have been followed to their last triangles."""
    a, a_smooths, a_length, _, _ = _exit(view, first, x, y, down, floats(1))
    b, b_smooths, b_length, _, _ = _exit(view, second, x + (1 - down), y + down, down, floats(-1))
    a, b = _least_end(a, a_length, True), _least_end(b, b_length, True)
    return _shares(view, first, second, solid, x, y, down, (a, a_smooths), (b, b_smooths))


@inline
def _shares(
    view: View,
    first: Vec,
    second: Vec,
    solid: Vec,
    x: Vec,
    y: Vec,
    down: int,
    one: tuple[Vec, Vec],
    other: tuple[Vec, Vec],
) -> Vec:
    """`one` and `other` say how far each surface reaches from its own pixel, and whether that end is smoothed."""
    (a, a_smooths), (b, b_smooths) = one, other
    by_a, by_b = a <= 1, b <= 1
    boundary, smooths = where(by_a, a, 1 - b), where(by_a, a_smooths, by_b & b_smooths)
    first, second = where(first != 0, first, solid), where(second != 0, second, solid)
    both = (first != 0) & (second != 0)
    if bits(both):
        p, q = _plane(view, first, x, y, down), _plane(view, second, x, y, down)
        lead, gain, low, high = p[0] - q[0], q[1] - p[1], maximum(1 - b, 0), minimum(a, 1)
        # Where the two overlap, the nearer decides, or they meet where their depths are equal.
        behind, meeting = both & by_a & by_b & (lead < gain * (low + high) * 0.5), lead / gain
        meets = both & (gain > 0) & (meeting >= low) & (meeting <= high)
        boundary = where(meets, meeting, where(behind, 1 - b, boundary))
        smooths = where(meets, _faces_the_step(gain, p[2] - q[2], down), where(behind, b_smooths, smooths))
    # Something unknown lies in a gap between them, so each gains only what it is sure to cover.
    return _as_share(where(a < 1 - b, clamp(floats(0.5), a, 1 - b), boundary), smooths)
