"""Perspective-correct interpolation of a triangle's vertex attributes, as plane equations over the screen.

A plane is three rows of four values: the value at the first corner, and the steps in x and y. Values are multiplied
by the depth, which is 1 / distance, and divided by the depth's own plane at each pixel. For an attribute that does
not vary across the triangle, only the first row is set, and to the value itself.
"""

from p3d_cpu.brdf import lambert
from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, load4, offset, store, store_rows
from p3d_cpu.sampler import is_atlas, uv_bounds
from p3d_cpu.uploads import Texture
from p3d_cpu.vec4 import dot3, load_uv
from p3d_cpu.vector import Vec, bits, clamp, floats, inverse_sqrt, lane, maximum, vec4
from p3d_software._kernels.layout import (
    BACK,
    CLIPPED,
    COLOR_VARIES,
    NORMAL_VARIES,
    SMOOTH,
    SWAPPED,
    TEXTURED,
    UNLIT,
    Draw,
    InstanceData,
    Triangle,
    View,
)
from p3d_software._kernels.readers import clip_weights_at

# Places in `Tile.planes`. Q has one row, and UV_LOW and UV_HIGH bound the triangle's texture coordinates.
Q, COLOR, NORMAL, UV, UV_LOW, UV_HIGH = 0, 4, 16, 28, 40, 44


@inline
def barycentrics(view: View, t: Triangle) -> tuple[Vec, Vec, Vec]:
    """As (value, step in x, step in y): the depth, and depth × the weights of the face's last two corners."""
    b = vec4(0, t.ay - t.cy, t.cx - t.ax, 0) * t.inverse_area
    c = vec4(0, t.by - t.ay, t.ax - t.bx, 0) * t.inverse_area
    a = vec4(1, 0, 0, 0) - b - c
    q = vec4(1, 0, 0, 0)
    if view.perspective:
        # Only the ratios of the depths matter, and near 1 they are safe to square.
        b, c, q = b * t.b_ratio, c * t.c_ratio, q + b * (t.b_ratio - 1) + c * (t.c_ratio - 1)
    if t.placed & CLIPPED:
        cut = clip_weights_at(address_of(t[1]))
        return q, a * cut.s[0] + b * cut.s[1] + c * cut.s[2], a * cut.t[0] + b * cut.t[1] + c * cut.t[2]
    return (q, c, b) if t.placed & SWAPPED else (q, b, c)


@inline
def store_plane(plane: Pointer, weights: tuple[Vec, Vec, Vec], a: Vec, b: Vec, c: Vec) -> None:
    q, s, t = weights
    for row in range(3):
        store(plane, 4 * row, a * lane(q, row) + (b - a) * lane(s, row) + (c - a) * lane(t, row))


@inline
def _to_world(placed: InstanceData, x: float, y: float, z: float) -> Vec:
    m = placed.normal_matrix
    return load4(m, 0) * x + load4(m, 3) * y + load4(m, 6) * z


@inline
def _vertex_normal(placed: InstanceData, normals: Pointer, vertex: int) -> Vec:
    return _to_world(placed, normals[3 * vertex], normals[3 * vertex + 1], normals[3 * vertex + 2])


@inline
def _face_normal(placed: InstanceData, a: Pointer, b: Pointer, c: Pointer) -> Vec:
    ux, uy, uz = (b[0] - a[0]) * 1.0, (b[1] - a[1]) * 1.0, (b[2] - a[2]) * 1.0
    vx, vy, vz = c[0] - a[0], c[1] - a[1], c[2] - a[2]
    x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    scale = 1 / (abs(x) + abs(y) + abs(z) + 1e-300)
    return _to_world(placed, x * scale, y * scale, z * scale)


@inline
def corner_normals(view: View, t: Triangle, placed: InstanceData, draw: Draw) -> tuple[Vec, Vec, Vec, int]:
    """In the world, on the side that is seen, of any length; and NORMAL_VARIES if they differ, else 0."""
    face, side = offset(draw.mesh.faces, 3 * t.face), -1 if t.placed & BACK else 1
    i, j, k = face[0], face[1], face[2]
    if view.shading == SMOOTH and address_of(draw.mesh.normals):
        a = _vertex_normal(placed, draw.mesh.normals, i)
        b = _vertex_normal(placed, draw.mesh.normals, j)
        c = _vertex_normal(placed, draw.mesh.normals, k)
        return a * side, b * side, c * side, NORMAL_VARIES if bits((a != b) | (a != c)) & 7 else 0
    points = draw.mesh.positions
    a = _face_normal(placed, offset(points, 3 * i), offset(points, 3 * j), offset(points, 3 * k)) * side
    return a, a, a, 0


@inline
def prepare(view: View, t: Triangle, placed: InstanceData, draw: Draw, planes: Pointer) -> int:
    """Fills in the planes, and returns which attributes vary. Under a plain sun, a flat face is lit here, once."""
    face = offset(draw.mesh.faces, 3 * t.face)
    i, j, k = face[0], face[1], face[2]
    varies = TEXTURED if address_of(draw.maps.color.texels) else 0
    tint = load4(placed.tint, 0) * vec4(255, 255, 255, 1)

    na = nb = nc = vec4(0, 0, 0, 0)
    if view.shading != UNLIT and draw.material.glow <= 0:
        na, nb, nc, curved = corner_normals(view, t, placed, draw)
        varies |= curved
        if not varies & NORMAL_VARIES:
            na *= inverse_sqrt(vec4(1, 1, 1, 1) * dot3(na, na))
            if view.plain:
                sun, ambient = view.lights, load4(view.ambient, 0)
                cosine = vec4(1, 1, 1, 1) * dot3(na, load4(sun.direction, 0))
                tint *= lambert(draw.material, cosine, load4(sun.color, 0), ambient) + vec4(0, 0, 0, 1)

    ca = cb = cc = tint
    if address_of(draw.mesh.colors):
        ca = tint * load4(draw.mesh.colors, 4 * i)
        cb = tint * load4(draw.mesh.colors, 4 * j)
        cc = tint * load4(draw.mesh.colors, 4 * k)
        varies |= COLOR_VARIES if bits((ca != cb) | (ca != cc)) else 0
    store(planes, COLOR, ca)
    store(planes, NORMAL, na)
    if varies:
        weights = barycentrics(view, t)
        store(planes, Q, weights[0])
        if varies & COLOR_VARIES:
            store_plane(offset(planes, COLOR), weights, ca, cb, cc)
        if varies & NORMAL_VARIES:
            store_plane(offset(planes, NORMAL), weights, na, nb, nc)
        if varies & TEXTURED:
            a, b, c = load_uv(draw.mesh.uvs, i), load_uv(draw.mesh.uvs, j), load_uv(draw.mesh.uvs, k)
            store_plane(offset(planes, UV), weights, a, b, c)
            store_rows(offset(planes, UV_LOW), uv_bounds(a, b, c))
    return varies


@inline
def evaluate(plane: Pointer, column: int, x: Vec, y: Vec) -> Vec:
    return plane[column] + x * plane[column + 4] + y * plane[column + 8]


@inline
def footprint(texture: Texture, planes: Pointer, x: Vec, y: Vec, w: Vec) -> tuple[Vec, Vec, Vec]:
    """u and v for a block, and the texels that a pixel spans, squared, from their screen-space derivatives."""
    uv, squared_span = offset(planes, UV), floats(0)
    u, v = evaluate(uv, 0, x, y) * w, evaluate(uv, 1, x, y) * w
    if texture.level_count > 1:
        wide, high = w * (texture.levels.width * texture.columns), w * (texture.levels.height * texture.rows)
        ux, vx = (uv[4] - u * planes[Q + 1]) * wide, (uv[5] - v * planes[Q + 1]) * high
        uy, vy = (uv[8] - u * planes[Q + 2]) * wide, (uv[9] - v * planes[Q + 2]) * high
        squared_span = maximum(ux * ux + vx * vx, uy * uy + vy * vy)
    if is_atlas(texture):
        u, v = clamp(u, planes[UV_LOW], planes[UV_HIGH]), clamp(v, planes[UV_LOW + 1], planes[UV_HIGH + 1])
    return u, v, squared_span
