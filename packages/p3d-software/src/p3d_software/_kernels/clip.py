"""Sutherland-Hodgman clipping at the near plane and the guard band. It is rare, so it is scalar, in doubles."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, offset
from p3d_cpu.records import LANES
from p3d_cpu.vector import lowest_bit
from p3d_software._kernels.layout import CLIPPED, DISTANCE, GUARD, STAGED, SUBPIXELS, Draw, Stage, View
from p3d_software._kernels.readers import draw_at, stage_at, view_at

# A polygon's vertex is X, Y, DISTANCE, S, T, and which corner of the triangle it is, or −1.
_CORNER, _ROW, _MOST = 5, 6, 16


@inline
def _load_triangle(draw: Draw, stage: Stage, face: int, polygon: Pointer) -> None:
    """Transformed afresh, since float32 would misplace the near edge of a very large floor."""
    for k in range(3):
        point = offset(draw.mesh.positions, 3 * draw.mesh.faces[3 * face + k])
        for axis in range(3):
            row = offset(stage.exact, 4 * axis)
            polygon[k * _ROW + axis] = row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3]
        polygon[k * _ROW + 3], polygon[k * _ROW + 4], polygon[k * _ROW + _CORNER] = k == 1, k == 2, k


@inline
def _inside(view: View, vertex: Pointer, plane: int) -> float:
    if plane == 0:
        return vertex[DISTANCE] - view.near  # type: ignore[no-any-return]
    reach = ((view.width if plane < 3 else view.height) / 2 + GUARD) * SUBPIXELS
    w = vertex[DISTANCE] if view.perspective else 1.0
    return reach * w + (2 * (plane & 1) - 1) * vertex[(plane - 1) >> 1]  # type: ignore[no-any-return]


@inline
def _cut(view: View, source: Pointer, count: int, plane: int, target: Pointer) -> int:
    kept = 0
    for i in range(count):
        a, b = offset(source, i * _ROW), offset(source, (i + 1 if i + 1 < count else 0) * _ROW)
        here, there = _inside(view, a, plane), _inside(view, b, plane)
        if kept > _MOST - 2 or not abs(here) < 1e300:
            return 0
        if here >= 0:
            for k in range(_ROW):
                target[kept * _ROW + k] = a[k]
            kept += 1
        if (here >= 0) != (there >= 0):
            # From the nearer end, which is the more exact, and the same for both triangles on this edge.
            if abs(there) < abs(here) or (abs(there) == abs(here) and here < 0):
                a, b, here, there = b, a, there, here
            for k in range(_CORNER):
                target[kept * _ROW + k] = a[k] + here / (here - there) * (b[k] - a[k])
            target[kept * _ROW + _CORNER] = -1
            kept += 1
    return kept


def clip(view_address: int, draw_address: int, stage_address: int, live: int, unsafe: int) -> None:
    """Stage the `live` lanes of a block again, in order, with the `unsafe` ones cut to size.

    The faces of the block wait in `stage.fields`, whose first place then gets the number staged.
    """
    view, draw, stage = view_at(view_address), draw_at(draw_address), stage_at(stage_address)
    for row in range(9):
        for k in range(LANES):
            stage.unclipped[row * LANES + k] = stage.corners[(row // 3 * 5 + row % 3) * STAGED + k]
    staged = 0
    while live:
        lane = lowest_bit(live)
        live &= live - 1
        face, needs_cutting = stage.fields[lane], unsafe >> lane & 1
        polygon, spare, count = stage.polygons, offset(stage.polygons, _MOST * _ROW), 3
        _load_triangle(draw, stage, face, polygon)
        for plane in range(5 * needs_cutting):
            count = _cut(view, polygon, count, plane, spare)
            polygon, spare = spare, polygon
        for fan in range(2, min(count, 8)):
            for k in range(3):
                vertex = offset(polygon, (fan + k - 2 if k else 0) * _ROW)
                corner = int(vertex[_CORNER])
                for column in range(5):
                    # A corner that stays must land exactly where its unclipped neighbours put it.
                    stays = corner >= 0 and column < 3
                    value = stage.unclipped[(3 * corner + column) * LANES + lane] if stays else vertex[column]
                    stage.corners[(5 * k + column) * STAGED + staged] = value
            stage.faces[staged], stage.flags[staged] = face, CLIPPED * needs_cutting
            staged += 1
    stage.fields[0] = staged
