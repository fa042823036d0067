"""The attributes of one triangle at a block of pixels, from its `planes`."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import (
    Pointer,
    address_of,
    load,
    offset,
    store_where,
)
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple
from p3d_cpu.vector import (
    Vec,
    clamp,
    floats,
)
from p3d_software._kernels.layout import ATLAS, COLOR_VARIES
from p3d_software._kernels.pixels import depth_at, depth_steps
from p3d_software._kernels.planes import PLANE
from p3d_software._kernels.readers import planes_at
from p3d_software._kernels.tile_layout import Planes, Tile


@inline
def planes_of(tile: Tile, k: int) -> Planes:
    """The tile's planes, with triangle `k` in the first lane."""
    return planes_at(address_of(tile.planes) + 4 * k)  # type: ignore[no-any-return]


@inline
def pixels_of(tile: Tile, planes: Planes, at: int) -> tuple[Vec, Vec]:
    """The pixels of the block that starts at this place in the tile, measured from the first corner."""
    return load(tile.columns, at & 0xF0) + planes.corner[0], load(tile.rows, at >> 4 & 0xF0) + planes.corner[
        LANES
    ]


@inline
def depths_of(tile: Tile, planes: Planes, at: int) -> Vec:
    x, y = (
        floats(tile.columns[at & 0xF0]) + planes.corner[0],
        floats(tile.rows[at >> 4 & 0xF0]) + planes.corner[LANES],
    )
    return depth_at(planes.depth, x, y) + depth_steps(planes.depth[LANES], planes.depth[2 * LANES])


@inline
def inverse_q(planes: Planes, x: Vec, y: Vec) -> Vec:
    return 1 / (x * planes.q[0] + 1 + y * planes.q[LANES])


@inline
def gain(rows: Pointer, column: int, x: Vec, y: Vec) -> Vec:
    """From the first corner to these pixels, times q."""
    return x * rows[PLANE * column + LANES] + y * rows[PLANE * column + 2 * LANES]


@inline
def evaluate(rows: Pointer, column: int, x: Vec, y: Vec, w: Vec) -> Vec:
    """`w` is `inverse_q`."""
    return rows[PLANE * column] + gain(rows, column, x, y) * w


@inline
def store_colors_where(
    planes: Planes, varies: int, x: Vec, y: Vec, mask: Vec, has_alpha: bool, rows: Pointer
) -> None:
    """Red, green, blue and alpha at these pixels."""
    if varies & COLOR_VARIES:
        w = clamp(inverse_q(planes, x, y), -1e30, 1e30)
        for column in range(4):
            store_where(rows, LANES * column, mask, evaluate(planes.color, column, x, y, w))
        return
    for column in range(3):
        store_where(rows, LANES * column, mask, planes.color[PLANE * column])
    if has_alpha:
        store_where(rows, 3 * LANES, mask, planes.color[3 * PLANE])


@inline
def normals_of(planes: Planes, x: Vec, y: Vec) -> Triple:
    n = planes.normal
    return (
        x * n[LANES] + n[0] + y * n[2 * LANES],
        x * n[PLANE + LANES] + n[PLANE] + y * n[PLANE + 2 * LANES],
        x * n[2 * PLANE + LANES] + n[2 * PLANE] + y * n[2 * PLANE + 2 * LANES],
    )


@inline
def derivatives(planes: Planes, column: int, x: Vec, y: Vec, w: Vec) -> tuple[Vec, Vec]:
    """Of a texture coordinate, on the screen."""
    change, plane = gain(planes.uvs, column, x, y) * w, offset(planes.uvs, PLANE * column)
    return (plane[LANES] - change * planes.q[0]) * w, (plane[2 * LANES] - change * planes.q[LANES]) * w


@inline
def coordinates(planes: Planes, uv_set: int, x: Vec, y: Vec, w: Vec, varies: int) -> tuple[Vec, Vec]:
    u, v = evaluate(planes.uvs, 2 * uv_set, x, y, w), evaluate(planes.uvs, 2 * uv_set + 1, x, y, w)
    if varies & ATLAS:
        bounds = offset(planes.uv_bounds, 4 * LANES * uv_set)
        return clamp(u, bounds[0], bounds[LANES]), clamp(v, bounds[2 * LANES], bounds[3 * LANES])
    return u, v
