"""The mipmap levels of an atlas, side by side in one image, so that a shader can keep filtering inside a cell.

They lie along one axis. With `span` the longer side of a cell, level k starts `2 * span - (2 * span >> k)` texels
along it for each column or row. `p3d_sample_cell` in maps.glsl finds them in the same way.
"""

from typing import NamedTuple


class AtlasLayout(NamedTuple):
    size: tuple[int, int]
    """The width and height of the image."""
    level_span: tuple[int, int]
    """`span` on the axis of the levels, and zero on the other."""
    corners: list[tuple[int, int]]


def atlas_layouts(tiles: tuple[int, int], cell_size: tuple[int, int], levels: int) -> list[AtlasLayout]:
    """One for each axis, the smaller first. The other may fit a driver's limit where that one does not."""
    (columns, rows), (width, height), span = tiles, cell_size, max(cell_size)
    layouts = []
    for x, y in ((span, 0), (0, span)) if width >= height else ((0, span), (span, 0)):
        corners = [((2 * x - (2 * x >> k)) * columns, (2 * y - (2 * y >> k)) * rows) for k in range(levels)]
        room = 2 if levels > 1 else 0
        layouts.append(
            AtlasLayout((max(width, room * x) * columns, max(height, room * y) * rows), (x, y), corners)
        )
    return layouts
