"""The vertex attributes of a physically based triangle, as planes and then at each pixel."""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import srgb_to_linear
from p3d_cpu.memory import Pointer, address_of, load4, offset, store, store_rows, store_where
from p3d_cpu.records import LANES
from p3d_cpu.sampler import uv_bounds
from p3d_cpu.triples import repeated, store_triple_where
from p3d_cpu.vec4 import cross3, dot3, load_point, load_uv, transform, with_w
from p3d_cpu.vector import Vec, absolute, bits, clamp, greatest, lane, maximum, to_float, vec4
from p3d_software._kernels.interpolants import (
    COLOR,
    NORMAL,
    UV,
    UV_HIGH,
    UV_LOW,
    Q,
    barycentrics,
    corner_normals,
    evaluate,
    store_plane,
)
from p3d_software._kernels.layout import (
    ATLAS,
    BACK,
    COLOR_VARIES,
    NORMAL_VARIES,
    SECOND_UVS,
    TEXTURED,
    Draw,
    InstanceData,
    Triangle,
    View,
)
from p3d_software._kernels.physical.layout import Varyings

# Further places in `Tile.planes`. The plane UV holds both sets. The tangent's last value is its handedness.
_TANGENT, _WORLD = 48, 52


@inline
def _decoded(color: Vec) -> Vec:
    return with_w(srgb_to_linear(color), lane(color, 3))


@inline
def _world_row(draw: Draw, inner: Pointer, row: int) -> Vec:
    outer = offset(draw.transform, 4 * row)
    return to_float(outer[0] * load4(inner, 0) + outer[1] * load4(inner, 4) + outer[2] * load4(inner, 8))


@inline
def prepare_instance(placed: InstanceData, draw: Draw, planes: Pointer) -> Vec:
    """Keeps the matrix that takes its tangents to the world, and returns its colour in linear light."""
    if address_of(draw.maps.normal):
        inner = offset(draw.matrices, 12 * placed.instance)
        x, y, z = _world_row(draw, inner, 0), _world_row(draw, inner, 1), _world_row(draw, inner, 2)
        scale = 1 / greatest(with_w(maximum(maximum(absolute(x), absolute(y)), absolute(z)), 1e-30))
        for k in range(3):
            store(planes, _WORLD + 4 * k, vec4(lane(x, k), lane(y, k), lane(z, k), 0) * scale)
    return _decoded(load4(placed.tint, 0))


@inline
def _both_uvs(draw: Draw, vertex: int) -> Vec:
    first = load_uv(draw.mesh.uvs, vertex) if draw.reads & TEXTURED else vec4(0, 0, 0, 0)
    if draw.reads & SECOND_UVS:
        return first + vec4(0, 0, draw.mesh.uvs2[2 * vertex], draw.mesh.uvs2[2 * vertex + 1])
    return first


@inline
def _tangent(t: Triangle, draw: Draw, planes: Pointer, normal: Vec, p: Vec, q: Vec) -> Vec:
    """Where the normal map's u grows. `p` and `q` are how the coordinates change along the first two edges.

    From behind, the whole frame is reversed, so a bump in a sheet is a dent on its other side.
    """
    face, points = offset(draw.mesh.faces, 3 * t.face), draw.mesh.positions
    m, u = draw.maps.normal.uv_matrix, 2 * draw.maps.normal.uv_set
    pu, pv = m[0] * lane(p, u) + m[1] * lane(p, u + 1), m[3] * lane(p, u) + m[4] * lane(p, u + 1)
    qu, qv = m[0] * lane(q, u) + m[1] * lane(q, u + 1), m[3] * lane(q, u) + m[4] * lane(q, u + 1)
    area, first = pu * qv - pv * qu, load_point(points, face[0])
    if area == 0:
        return vec4(0, 0, 0, 1)
    e = transform(offset(planes, _WORLD), load_point(points, face[1]) - first)
    f = transform(offset(planes, _WORLD), load_point(points, face[2]) - first)
    tangent = (e * qv - f * pv) * (-1 if (area < 0) != (t.placed & BACK != 0) else 1)
    return with_w(tangent, -1 if (area < 0) == (dot3(normal, cross3(e, f)) < 0) else 1)


@inline
def prepare(view: View, t: Triangle, placed: InstanceData, draw: Draw, tint: Vec, planes: Pointer) -> int:
    """Fills in the planes, and returns which attributes vary."""
    face, weights = offset(draw.mesh.faces, 3 * t.face), barycentrics(view, t)
    i, j, k = face[0], face[1], face[2]
    na, nb, nc, varies = corner_normals(view, t, placed, draw)
    store(planes, Q, weights[0])
    store(planes, NORMAL, na)
    if varies:
        store_plane(offset(planes, NORMAL), weights, na, nb, nc)
    store(planes, COLOR, tint)
    if address_of(draw.mesh.colors):
        colors = draw.mesh.colors
        a, b, c = load4(colors, 4 * i), load4(colors, 4 * j), load4(colors, 4 * k)
        first = tint * _decoded(a)
        store(planes, COLOR, first)
        if bits((a != b) | (a != c)):
            store_plane(offset(planes, COLOR), weights, first, tint * _decoded(b), tint * _decoded(c))
            varies |= COLOR_VARIES
    if draw.reads:
        a, b, c = _both_uvs(draw, i), _both_uvs(draw, j), _both_uvs(draw, k)
        store_plane(offset(planes, UV), weights, a, b, c)
        if draw.reads & ATLAS:
            store_rows(offset(planes, UV_LOW), uv_bounds(a, b, c))
        if address_of(draw.maps.normal):
            store(planes, _TANGENT, _tangent(t, draw, planes, na + nb + nc, b - a, c - a))
    return varies | draw.reads


@inline
def _coordinate(
    planes: Pointer, varies: int, column: int, x: Vec, y: Vec, w: Vec, mask: Vec, rows: Pointer
) -> None:
    uv = offset(planes, UV)
    value = evaluate(uv, column, x, y) * w
    store_where(rows, 2 * LANES, mask, (uv[column + 4] - value * planes[Q + 1]) * w)
    store_where(rows, 4 * LANES, mask, (uv[column + 8] - value * planes[Q + 2]) * w)
    if varies & ATLAS:
        value = clamp(value, planes[UV_LOW + column], planes[UV_HIGH + column])
    store_where(rows, 0, mask, value)


@inline
def interpolate(draw: Draw, planes: Pointer, varies: int, x: Vec, y: Vec, mask: Vec, out: Varyings) -> None:
    """Sets the lanes of the mask, but for their `draw`. `x` and `y` are measured from the first corner."""
    plane = offset(planes, NORMAL)
    normal = repeated(plane)
    if varies & NORMAL_VARIES:
        normal = evaluate(plane, 0, x, y), evaluate(plane, 1, x, y), evaluate(plane, 2, x, y)
    store_triple_where(out.normal, mask, normal)
    plane, w = offset(planes, COLOR), 1 / (planes[Q] + x * planes[Q + 1] + y * planes[Q + 2])
    if varies & COLOR_VARIES:
        color = evaluate(plane, 0, x, y) * w, evaluate(plane, 1, x, y) * w, evaluate(plane, 2, x, y) * w
        store_triple_where(out.color, mask, color)
        store(out.alpha, 0, evaluate(plane, 3, x, y) * w)
    else:
        store_triple_where(out.color, mask, repeated(plane))
        store(out.alpha, 0, plane[3])
    if varies & TEXTURED:
        _coordinate(planes, varies, 0, x, y, w, mask, out.uvs)
        _coordinate(planes, varies, 1, x, y, w, mask, offset(out.uvs, LANES))
    if varies & SECOND_UVS:
        _coordinate(planes, varies, 2, x, y, w, mask, offset(out.uvs, 6 * LANES))
        _coordinate(planes, varies, 3, x, y, w, mask, offset(out.uvs, 7 * LANES))
    if address_of(draw.maps.normal):
        store_triple_where(out.tangent, mask, repeated(offset(planes, _TANGENT)))
        store_where(out.handedness, 0, mask, planes[_TANGENT + 3])
