"""What the traversals share: the slab test on a BVH node, the stack, and the watertight triangle test."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, as_ints, load8, offset
from p3d_cpu.triples import Triple
from p3d_cpu.vector import (
    Vec,
    absolute,
    as_int,
    bits,
    clamp,
    difference,
    lane,
    lowest_bit,
    maximum,
    minimum,
    vec4,
)
from p3d_raytrace._kernels.bvh_layout import LINE, LINKS, WIDTH

Slabs = tuple[Vec, Vec, Vec, Vec, int, int, int]
"""A plane is entered at its place × the first − the second, and left by the next two; then the rows to enter by."""

Corner = tuple[Vec, Vec]
"""In a sheared space where the ray runs through (0, 0)."""

NOWHERE = -1
SLACK = 2.0**-21


@inline
def linked(tree: Pointer, link: int) -> Pointer:
    """The node or leaf."""
    return offset(tree, (link >> 3) * LINE)


@inline
def inverse_of(direction: Vec) -> Vec:
    return clamp(1 / direction, -1e18, 1e18)


@inline
def slabs(first: Vec, slowest: Vec, last: Vec, fastest: Vec) -> Slabs:
    """For rays that start between two points, and whose inverse directions lie between two others.

    Rounding always errs towards a hit, so no box is missed whose triangle would be hit.
    """
    entering, leaving = slowest * (1 - SLACK), fastest * (1 + SLACK)
    before, after, backwards = first * entering, last * leaving, bits(slowest < 0)
    return (
        entering,
        before + absolute(before) * SLACK,
        leaving,
        after - absolute(after) * SLACK,
        WIDTH * (backwards & 1),
        WIDTH * (2 + (backwards >> 1 & 1)),
        WIDTH * (4 + (backwards >> 2 & 1)),
    )


@inline
def descend(
    node: Pointer, by: Slabs, near: float, far: float, stack: Pointer, top: int, ordered: bool
) -> tuple[int, int]:
    """The link to follow, or `NOWHERE`; and the new top of the stack, which takes the other children that are hit.

    An entry of the stack is the bits of a distance, above a link.
    """
    a, b, c, d, x, y, z = by
    enters = maximum(
        maximum(load8(node, x) * lane(a, 0) - lane(b, 0), load8(node, y) * lane(a, 1) - lane(b, 1)),
        maximum(load8(node, z) * lane(a, 2) - lane(b, 2), near),
    )
    leaves = minimum(
        minimum(
            load8(node, x ^ WIDTH) * lane(c, 0) - lane(d, 0), load8(node, y ^ WIDTH) * lane(c, 1) - lane(d, 1)
        ),
        minimum(load8(node, z ^ WIDTH) * lane(c, 2) - lane(d, 2), far),
    )
    hits, links = bits(enters <= leaves), as_ints(node)
    if not hits:
        return NOWHERE, top
    child = lowest_bit(hits)
    hits &= hits - 1
    if not hits:
        return links[LINKS + child], top
    distances, bottom = as_int(enters), top
    nearest = lane(distances, child) << 32 | links[LINKS + child]
    while hits:
        child = lowest_bit(hits)
        hits &= hits - 1
        entry, slot = lane(distances, child) << 32 | links[LINKS + child], top
        if ordered:
            nearest, entry = min(nearest, entry), max(nearest, entry)
            while slot > bottom and stack[slot - 1] < entry:
                stack[slot] = stack[slot - 1]
                slot -= 1
        stack[slot] = entry
        top += 1
    return nearest & 0x7FFFFFFF, top


@inline
def resume(stack: Pointer, top: int, far: float) -> tuple[int, int]:
    """The next link on the stack that is not beyond `far`, or `NOWHERE`."""
    beyond = lane(as_int(vec4(far, 0, 0, 0)), 0)
    while top:
        top -= 1
        if stack[top] >> 32 <= beyond:
            return stack[top] & 0x7FFFFFFF, top
    return NOWHERE, 0


@inline
def axes_of(direction: Vec) -> tuple[int, int, int]:
    """The last is the one that the direction runs along most."""
    size = absolute(direction)
    second = lane(size, 1) > lane(size, 0)
    z = 2 if lane(maximum(size, lane(size, 1)), 0) < lane(size, 2) else int(second)
    return 0x09 >> 2 * z & 3, 0x12 >> 2 * z & 3, z


@inline
def _edge(a: Corner, b: Corner) -> Vec:
    return difference(a[0] * b[1], a[1] * b[0])


@inline
def edges(a: Corner, b: Corner, c: Corner) -> Triple:
    """Three numbers in the ratio of the corners' weights, whose signs tell on which side of each edge the ray passes.

    Neighbours get exact opposites, so no ray slips between them.
    """
    return _edge(b, c), _edge(c, a), _edge(a, b)


@inline
def covers(shares: Triple) -> Vec:
    """Whether the ray passes through a triangle with these `edges`, or along its border."""
    p, q, r = shares
    return (minimum(minimum(p, q), r) >= 0) ^ (maximum(maximum(p, q), r) <= 0)


@inline
def weights(a: Corner, b: Corner, c: Corner) -> tuple[Vec, Vec]:
    """The barycentric coordinates of the point (0, 0): the weights of the second and third corners."""
    ex, ey, fx, fy = b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]
    scale = 1 / (ex * fy - ey * fx)
    return clamp((fx * a[1] - fy * a[0]) * scale, 0, 1), clamp((ey * a[0] - ex * a[1]) * scale, 0, 1)
