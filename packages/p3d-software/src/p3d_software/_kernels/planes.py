"""Perspective-correct interpolation of vertex attributes, as plane equations that are set up for 16 triangles at once.

An attribute at a pixel is its value at the first corner, plus x and y times its steps over q, which is the pixel's
depth over that corner's. So one that does not vary comes out exactly, whether it is interpolated or not, and a
picture does not depend on which triangles were set up together.
"""

from typing import NamedTuple

from p3d_cpu.compiler import inline
from p3d_cpu.memory import (
    Pointer,
    address_of,
    as_floats,
    as_ints,
    gather,
    gather_pairs,
    gather_quads,
    gather_triples,
    load,
    offset,
    prefetch,
    store,
    store_rows,
)
from p3d_cpu.records import LANES
from p3d_cpu.sampler import uv_bounds
from p3d_cpu.triples import Triple, along, choose, cross, scaled
from p3d_cpu.vector import (
    Vec,
    absolute,
    bits,
    floats,
    ints,
    iota,
    lane,
    lowest_bit,
    to_float,
    where,
)
from p3d_software._kernels.adjacency import WORDS, corners
from p3d_software._kernels.layout import (
    BACK,
    CLIPPED,
    FLAG_BITS,
    SMOOTH,
    SUBPIXELS,
    SWAPPED,
    Draw,
    InstanceData,
    Triangle,
    View,
)
from p3d_software._kernels.tile_layout import Planes, Tile

Color = tuple[Vec, Vec, Vec, Vec]
Weights = tuple[Triple, Triple]

PLANE = 3 * LANES

_FACE_WORD, _DEPTH_WORD, _RATIOS_WORD = (Triangle.offsets[name][1] // 4 for name in ("face", "za", "b_ratio"))
_TINT_WORD, _DRAW_WORD = (InstanceData.offsets[name][1] // 4 for name in ("tint", "draw"))


class Group(NamedTuple):
    """Listed triangles of one draw, in the first `size` lanes. The other lanes are safe to read with."""

    size: int
    draw: int
    records: Vec
    placed: Vec
    vertices: Triple


@inline
def next_group(view: View, tile: Tile, first: int, end: int) -> Group:
    words, records = (
        as_ints(view.triangles),
        where(iota() < end - first, load(tile.listed, first), tile.listed[first]),
    )
    faces, placed = gather_pairs(offset(words, _FACE_WORD), records * WORDS)
    draws = gather(offset(words, _DRAW_WORD), (placed >> FLAG_BITS) * WORDS)
    same, draw = draws == lane(draws, 0), lane(draws, 0) + 0
    vertices = gather_triples(view.draws[draw].mesh.faces, 3 * where(same, faces, lane(faces, 0)))
    for k in range(first + LANES, min(first + 2 * LANES, end)):
        # The next group most often belongs to the same mesh.
        t = view.triangles[tile.listed[k]]
        prefetch(view.triangles[t.placed >> FLAG_BITS])
        prefetch(offset(view.draws[draw].mesh.faces, 3 * t.face))
    return Group(min(lowest_bit(~bits(same)), end - first), draw, records, placed, vertices)


@inline
def tints(view: View, group: Group) -> Color:
    return gather_quads(offset(as_floats(view.triangles), _TINT_WORD), (group.placed >> FLAG_BITS) * WORDS)  # type: ignore[no-any-return]


@inline
def _differ(a: Triple, b: Triple, c: Triple) -> Vec:
    """The lanes in which the three corners are not all the same."""
    return (a[0] != b[0]) | (a[1] != b[1]) | (a[2] != b[2]) | (a[0] != c[0]) | (a[1] != c[1]) | (a[2] != c[2])


@inline
def colors_differ(group: Group, a: Color, b: Color, c: Color) -> bool:
    """Whether they do across any of the triangles."""
    return bits(_differ(a[:3], b[:3], c[:3]) | (a[3] != b[3]) | (a[3] != c[3])) & (1 << group.size) - 1 != 0


@inline
def _shrunk(v: Triple) -> Triple:
    """To a length near 1, whatever the mesh's scale."""
    return scaled(v, 1 / (absolute(v[0]) + absolute(v[1]) + absolute(v[2]) + 1e-37))


@inline
def face_edges(draw: Draw, group: Group) -> tuple[Triple, Triple]:
    """From each face's first corner to the other two, in the mesh."""
    points, (i, j, k) = draw.mesh.positions, group.vertices
    first = gather_triples(points, 3 * i)
    return (
        along(gather_triples(points, 3 * j), first, floats(-1)),
        along(gather_triples(points, 3 * k), first, floats(-1)),
    )


@inline
def _turned(columns: tuple[Triple, Triple, Triple], v: Triple) -> Triple:
    return along(along(scaled(columns[0], v[0]), columns[1], v[1]), columns[2], v[2])


@inline
def corner_normals(view: View, group: Group, draw: Draw) -> tuple[Triple, Triple, Triple, Vec]:
    """In the world, on the side that is seen, of any length; and the lanes in which they differ."""
    words, at = as_floats(view.triangles), (group.placed >> FLAG_BITS) * WORDS
    side = where(group.placed & BACK != 0, floats(-1), 1)
    matrix = (
        scaled(gather_quads(words, at)[:3], side),
        scaled(gather_quads(offset(words, 3), at)[:3], side),
        scaled(gather_quads(offset(words, 6), at)[:3], side),
    )
    if view.shading == SMOOTH and address_of(draw.mesh.normals):
        normals, (i, j, k) = draw.mesh.normals, group.vertices
        a, b, c = (
            gather_triples(normals, 3 * i),
            gather_triples(normals, 3 * j),
            gather_triples(normals, 3 * k),
        )
        return _turned(matrix, a), _turned(matrix, b), _turned(matrix, c), _differ(a, b, c)
    e, f = face_edges(draw, group)
    a = _turned(matrix, _shrunk(cross(_shrunk(e), _shrunk(f))))
    return a, a, a, ints(0) != 0


@inline
def barycentrics(view: View, tile: Tile, group: Group) -> tuple[Triple, Triple]:
    """The planes of the weights of each face's last two corners. It also fills in the planes that are no attribute."""
    ax, ay, bx, by, cx, cy, _, placed = corners(view, group.records)
    words, at, planes = as_floats(view.triangles), group.records * WORDS, tile.planes
    za, z_dx, z_dy, inverse_area = gather_quads(offset(words, _DEPTH_WORD), at)
    across, down = to_float(tile.left * SUBPIXELS - ax), to_float(tile.top * SUBPIXELS - ay)
    store_rows(planes.corner, (across * (1 / SUBPIXELS), down * (1 / SUBPIXELS)))
    store_rows(planes.depth, (za, z_dx, z_dy))
    store(planes.record, 0, group.records)
    b = scaled((floats(0), to_float(ay - cy), to_float(cx - ax)), inverse_area)
    c = scaled((floats(0), to_float(by - ay), to_float(ax - bx)), inverse_area)
    b_ratio = c_ratio = floats(1)
    if view.perspective:
        b_ratio, c_ratio = gather_pairs(offset(words, _RATIOS_WORD), at)
    store_rows(planes.q, along(scaled(b, b_ratio - 1), c, c_ratio - 1)[1:])
    b, c = (floats(0), b[1] * b_ratio, b[2] * b_ratio), (floats(0), c[1] * c_ratio, c[2] * c_ratio)
    swapped, clipped = placed & SWAPPED != 0, placed & CLIPPED != 0
    s, t = choose(swapped, c, b), choose(swapped, b, c)
    if bits(clipped):
        cuts = where(clipped, at + WORDS, at)
        s = choose(clipped, _plane((b, c), gather_quads(words, cuts)[:3]), s)
        t = choose(clipped, _plane((b, c), gather_quads(offset(words, 3), cuts)[:3]), t)
    return s, t


@inline
def _plane(weights: Weights, values: Triple) -> Triple:
    first, dx, dy = along(scaled(weights[0], values[1] - values[0]), weights[1], values[2] - values[0])
    return values[0] + first, dx, dy


@inline
def store_colors(planes: Planes, tint: Color, color: Color) -> None:
    """For triangles that each have one colour."""
    store(planes.color, 0, color[0] * tint[0])
    store(planes.color, PLANE, color[1] * tint[1])
    store(planes.color, 2 * PLANE, color[2] * tint[2])
    store(planes.color, 3 * PLANE, color[3] * tint[3])


@inline
def store_color_planes(planes: Planes, weights: Weights, tint: Color, a: Color, b: Color, c: Color) -> None:
    red = scaled(_plane(weights, (a[0], b[0], c[0])), tint[0])
    green = scaled(_plane(weights, (a[1], b[1], c[1])), tint[1])
    blue = scaled(_plane(weights, (a[2], b[2], c[2])), tint[2])
    store_rows(planes.color, red + green + blue + scaled(_plane(weights, (a[3], b[3], c[3])), tint[3]))


@inline
def _times_q(planes: Planes, weights: Weights, values: Triple, curved: Vec) -> Triple:
    first, dx, dy = _plane(weights, values)
    plane = first, dx + first * load(planes.q, 0), dy + first * load(planes.q, LANES)
    return choose(curved, plane, (values[0], floats(0), floats(0)))


@inline
def store_normals(planes: Planes, weights: Weights, a: Triple, b: Triple, c: Triple, curved: Vec) -> None:
    """Times q, since their length does not matter, and so no pixel divides."""
    store_rows(planes.normal, _times_q(planes, weights, (a[0], b[0], c[0]), curved))
    store_rows(offset(planes.normal, PLANE), _times_q(planes, weights, (a[1], b[1], c[1]), curved))
    store_rows(offset(planes.normal, 2 * PLANE), _times_q(planes, weights, (a[2], b[2], c[2]), curved))


@inline
def store_uvs(planes: Planes, uv_set: int, weights: Weights, uvs: Pointer, group: Group) -> None:
    i, j, k = group.vertices
    a, b, c = gather_pairs(uvs, 2 * i), gather_pairs(uvs, 2 * j), gather_pairs(uvs, 2 * k)
    u, v = _plane(weights, (a[0], b[0], c[0])), _plane(weights, (a[1], b[1], c[1]))
    store_rows(offset(planes.uvs, 2 * PLANE * uv_set), u + v)
    store_rows(
        offset(planes.uv_bounds, 4 * LANES * uv_set),
        uv_bounds(a[0], b[0], c[0]) + uv_bounds(a[1], b[1], c[1]),
    )
