"""What is worked out once for a visible triangle: its attributes as planes over the screen.

A plane is three rows of four values: at the first corner, and the steps in x and y. Each value is multiplied
by the depth, so dividing by the plane of the depth makes it right in perspective.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, load4, offset, store
from p3d_cpu.vector import Vec, absolute, bits, inverse_sqrt, lane, maximum, minimum, vec4
from p3d_software._kernels.layout import BACK, CLIPPED, SMOOTH, SWAPPED, UNLIT, Draw, Placed, Triangle, View
from p3d_software._kernels.readers import cut_at, light_at

# Places in `Tile.planes`. Q has one row, and UV_LOW and UV_HIGH bound the triangle's texture coordinates.
Q, COLOR, NORMAL, UV, UV_LOW, UV_HIGH = 0, 4, 16, 28, 40, 44
# What varies across the triangle. For what does not, only the first row is set, and to the value itself.
TINTED, CURVED, TEXTURED = 1, 2, 4


@inline
def _barycentrics(view: View, t: Triangle) -> tuple[Vec, Vec, Vec]:
    """As (value, step in x, step in y): the depth, and depth × the weights of the face's last two corners."""
    b = vec4(0, t.ay - t.cy, t.cx - t.ax, 0) * t.inverse_area
    c = vec4(0, t.by - t.ay, t.ax - t.bx, 0) * t.inverse_area
    a = vec4(1, 0, 0, 0) - b - c
    q = vec4(1, 0, 0, 0)
    if view.perspective:
        # Only the ratios of the depths matter, and near 1 they are safe to square.
        scale = 1 / t.za
        b, c, q = b * (t.zb * scale), c * (t.zc * scale), vec4(1, t.z_dx * scale, t.z_dy * scale, 0)
    if t.placed & CLIPPED:
        cut = cut_at(address_of(t[1]))
        return q, a * cut.s[0] + b * cut.s[1] + c * cut.s[2], a * cut.t[0] + b * cut.t[1] + c * cut.t[2]
    return (q, c, b) if t.placed & SWAPPED else (q, b, c)


@inline
def _store_plane(plane: Pointer, weights: tuple[Vec, Vec, Vec], a: Vec, b: Vec, c: Vec) -> None:
    q, s, t = weights
    for row in range(3):
        store(plane, 4 * row, a * lane(q, row) + (b - a) * lane(s, row) + (c - a) * lane(t, row))


@inline
def _to_world(placed: Placed, x: float, y: float, z: float) -> Vec:
    m = placed.normal_matrix
    return load4(m, 0) * x + load4(m, 3) * y + load4(m, 6) * z


@inline
def _vertex_normal(placed: Placed, normals: Pointer, vertex: int) -> Vec:
    return _to_world(placed, normals[3 * vertex], normals[3 * vertex + 1], normals[3 * vertex + 2])


@inline
def _face_normal(placed: Placed, a: Pointer, b: Pointer, c: Pointer) -> Vec:
    ux, uy, uz = (b[0] - a[0]) * 1.0, (b[1] - a[1]) * 1.0, (b[2] - a[2]) * 1.0
    vx, vy, vz = c[0] - a[0], c[1] - a[1], c[2] - a[2]
    x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    scale = 1 / (abs(x) + abs(y) + abs(z) + 1e-300)
    return _to_world(placed, x * scale, y * scale, z * scale)


@inline
def _dot(a: Vec, b: Vec) -> Vec:
    """In every lane."""
    product = a * b
    total = lane(product, 0) + lane(product, 1) + lane(product, 2)
    return vec4(total, total, total, total)


@inline
def _uv(uvs: Pointer, vertex: int) -> Vec:
    return vec4(uvs[2 * vertex], uvs[2 * vertex + 1], 0, 0)


@inline
def prepare(view: View, t: Triangle, placed: Placed, draw: Draw, planes: Pointer) -> int:
    """Fill in the planes, and return what varies. Under a plain sun, a flat face's colour is already lit."""
    face = offset(draw.faces, 3 * t.face)
    i, j, k = face[0], face[1], face[2]
    varies = TEXTURED if address_of(draw.texels) else 0
    tint = load4(placed.tint, 0) * vec4(255, 255, 255, 1)

    na = nb = nc = vec4(0, 0, 0, 0)
    if view.shading != UNLIT and not draw.glows:
        if view.shading == SMOOTH and address_of(draw.normals):
            na, nb = _vertex_normal(placed, draw.normals, i), _vertex_normal(placed, draw.normals, j)
            nc = _vertex_normal(placed, draw.normals, k)
            varies |= CURVED if bits((na != nb) | (na != nc)) & 7 else 0
        else:
            points = draw.positions
            na = _face_normal(placed, offset(points, 3 * i), offset(points, 3 * j), offset(points, 3 * k))
        side = -1 if t.placed & BACK else 1
        na, nb, nc = na * side, nb * side, nc * side
        if not varies & CURVED:
            na *= inverse_sqrt(_dot(na, na))
            if view.plain:
                sun = light_at(view.lights)
                facing = maximum(_dot(na, load4(sun.direction, 0)), 0) * draw.diffuse
                tint *= (
                    load4(view.ambient, 0) * draw.ambient + load4(sun.color, 0) * facing + vec4(0, 0, 0, 1)
                )

    ca = cb = cc = tint
    if address_of(draw.colors):
        ca, cb, cc = (
            tint * load4(draw.colors, 4 * i),
            tint * load4(draw.colors, 4 * j),
            tint * load4(draw.colors, 4 * k),
        )
        varies |= TINTED if bits((ca != cb) | (ca != cc)) else 0
    store(planes, COLOR, ca)
    store(planes, NORMAL, na)
    if varies:
        weights = _barycentrics(view, t)
        store(planes, Q, weights[0])
        if varies & TINTED:
            _store_plane(offset(planes, COLOR), weights, ca, cb, cc)
        if varies & CURVED:
            _store_plane(offset(planes, NORMAL), weights, na, nb, nc)
        if varies & TEXTURED:
            a, b, c = _uv(draw.uvs, i), _uv(draw.uvs, j), _uv(draw.uvs, k)
            _store_plane(offset(planes, UV), weights, a, b, c)
            low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
            # Just inside, so that a coordinate on the border of an atlas cell counts for the triangle's side.
            margin = minimum((absolute(high) + 1) * 4e-6, (high - low) * 0.5)
            store(planes, UV_LOW, low + margin)
            store(planes, UV_HIGH, high - margin)
    return varies


@inline
def evaluate(plane: Pointer, column: int, x: Vec, y: Vec) -> Vec:
    return plane[column] + x * plane[column + 4] + y * plane[column + 8]
