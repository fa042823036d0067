"""The vertex attributes of physically based triangles, as planes and then at each pixel."""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import srgb_to_linear
from p3d_cpu.memory import (
    Pointer,
    address_of,
    gather_pairs,
    gather_quads,
    load4,
    offset,
    store,
    store_rows,
    store_where,
)
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple, along, choose, cross, dot, scaled, store_triple_where
from p3d_cpu.vec4 import with_w
from p3d_cpu.vector import (
    Vec,
    absolute,
    bits,
    difference,
    floats,
    greatest,
    lane,
    lowest_bit,
    maximum,
    to_float,
    where,
)
from p3d_software._kernels.interpolants import (
    coordinates,
    derivatives,
    inverse_q,
    normals_of,
    store_colors_where,
)
from p3d_software._kernels.layout import BACK, COLOR_VARIES, FLAG_BITS, SECOND_UVS, TEXTURED, Draw, View
from p3d_software._kernels.physical.layout import Varyings
from p3d_software._kernels.planes import (
    Color,
    Group,
    barycentrics,
    colors_differ,
    corner_normals,
    face_edges,
    store_color_planes,
    store_colors,
    store_normals,
    store_uvs,
    tints,
)
from p3d_software._kernels.readers import instance_at
from p3d_software._kernels.tile_layout import Planes, Tile


@inline
def _decoded(color: Color) -> Color:
    return srgb_to_linear(color[0]), srgb_to_linear(color[1]), srgb_to_linear(color[2]), color[3]


@inline
def _world_row(draw: Draw, inner: Pointer, row: int) -> Vec:
    outer = offset(draw.transform, 4 * row)
    return to_float(outer[0] * load4(inner, 0) + outer[1] * load4(inner, 4) + outer[2] * load4(inner, 8))


@inline
def _times(row: Vec, v: Triple) -> Vec:
    return v[0] * lane(row, 0) + v[1] * lane(row, 1) + v[2] * lane(row, 2)


@inline
def _edges_in_world(view: View, group: Group, draw: Draw) -> tuple[Triple, Triple]:
    """`face_edges`, turned by each lane's instance, at any scale."""
    (e, f), instances, rest = face_edges(draw, group), group.placed >> FLAG_BITS, (1 << group.size) - 1
    while rest:
        record = lane(instances, lowest_bit(rest))
        inner = offset(draw.matrices, 12 * instance_at(address_of(view.triangles[record])).instance)
        x, y, z = _world_row(draw, inner, 0), _world_row(draw, inner, 1), _world_row(draw, inner, 2)
        scale = 1 / greatest(with_w(maximum(maximum(absolute(x), absolute(y)), absolute(z)), 1e-30))
        x, y, z, own = x * scale, y * scale, z * scale, instances == record
        e = choose(own, (_times(x, e), _times(y, e), _times(z, e)), e)
        f = choose(own, (_times(x, f), _times(y, f), _times(z, f)), f)
        rest &= ~bits(own)
    return e, f


@inline
def _store_tangents(view: View, planes: Planes, group: Group, draw: Draw, normal: Triple) -> None:
    """Where the normal map's u grows.

    From behind, the whole frame is reversed, so a bump in a sheet is a dent on its other side.
    """
    m, (i, j, k) = draw.maps.normal.uv_matrix, group.vertices
    uvs = draw.mesh.uvs2 if draw.maps.normal.uv_set else draw.mesh.uvs
    a, b, c = gather_pairs(uvs, 2 * i), gather_pairs(uvs, 2 * j), gather_pairs(uvs, 2 * k)
    p, q = (b[0] - a[0], b[1] - a[1]), (c[0] - a[0], c[1] - a[1])
    pu, pv = p[0] * m[0] + p[1] * m[1], p[0] * m[3] + p[1] * m[4]
    qu, qv = q[0] * m[0] + q[1] * m[1], q[0] * m[3] + q[1] * m[4]
    area, (e, f) = difference(pu * qv, pv * qu), _edges_in_world(view, group, draw)
    sign = where(area == 0, 0, where((area < 0) != (group.placed & BACK != 0), floats(-1), 1))
    store_rows(planes.tangent, along(scaled(e, qv * sign), f, 0 - pv * sign))
    store(planes.handedness, 0, where((area < 0) == (dot(normal, cross(e, f)) < 0), floats(-1), 1))


@inline
def prepare(view: View, tile: Tile, group: Group, draw: Draw) -> int:
    """Fills in the planes, and returns which attributes vary, but for the normal."""
    planes, weights, tint, varies = (
        tile.planes,
        barycentrics(view, tile, group),
        _decoded(tints(view, group)),
        draw.reads,
    )
    na, nb, nc, curved = corner_normals(view, group, draw)
    store_normals(planes, weights, na, nb, nc, curved)
    if address_of(draw.mesh.colors):
        colors, (i, j, k) = draw.mesh.colors, group.vertices
        a, b, c = gather_quads(colors, 4 * i), gather_quads(colors, 4 * j), gather_quads(colors, 4 * k)
        store_color_planes(planes, weights, tint, _decoded(a), _decoded(b), _decoded(c))
        varies |= COLOR_VARIES if colors_differ(group, a, b, c) else 0
    else:
        store_colors(planes, tint, (floats(1), floats(1), floats(1), floats(1)))
    for uv_set in range(2):
        if draw.reads & (SECOND_UVS if uv_set else TEXTURED):
            store_uvs(planes, uv_set, weights, draw.mesh.uvs2 if uv_set else draw.mesh.uvs, group)
    if draw.reads and address_of(draw.maps.normal):
        _store_tangents(view, planes, group, draw, along(along(na, nb, floats(1)), nc, floats(1)))
    return varies


@inline
def _store_coordinates(
    planes: Planes, varies: int, uv_set: int, x: Vec, y: Vec, w: Vec, mask: Vec, out: Varyings
) -> None:
    (u, v), rows = coordinates(planes, uv_set, x, y, w, varies), offset(out.uvs, 6 * LANES * uv_set)
    (ux, uy), (vx, vy) = (
        derivatives(planes, 2 * uv_set, x, y, w),
        derivatives(planes, 2 * uv_set + 1, x, y, w),
    )
    store_triple_where(rows, mask, (u, v, ux))
    store_triple_where(offset(rows, 3 * LANES), mask, (vx, uy, vy))


@inline
def interpolate(draw: Draw, planes: Planes, varies: int, x: Vec, y: Vec, mask: Vec, out: Varyings) -> None:
    """Sets the lanes of the mask, but for their `draw`. `x` and `y` are measured from the first corner."""
    store_triple_where(out.normal, mask, normals_of(planes, x, y))
    w = inverse_q(planes, x, y)
    store_colors_where(planes, varies, x, y, mask, True, out.color)
    if varies & TEXTURED:
        _store_coordinates(planes, varies, 0, x, y, w, mask, out)
    if varies & SECOND_UVS:
        _store_coordinates(planes, varies, 1, x, y, w, mask, out)
    if address_of(draw.maps.normal):
        t = planes.tangent
        store_triple_where(out.tangent, mask, (floats(t[0]), floats(t[LANES]), floats(t[2 * LANES])))
        store_where(out.handedness, 0, mask, planes.handedness[0])
