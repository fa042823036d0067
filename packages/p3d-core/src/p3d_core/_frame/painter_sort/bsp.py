"""Painting order by binary space partitioning (BSP), whose work is only the number of pieces times its depth."""

import numpy as np

from p3d_core._errors import MAX_FLAT_CUTS, LimitExceeded
from p3d_core._frame.painter_sort.faces import Faces, with_area
from p3d_core._frame.painter_sort.loops import Loops, join
from p3d_core._frame.painter_sort.projection import Projection
from p3d_core._geometry.arrays import Array

# The planes of so many of a cell's largest polygons are tried.
_CANDIDATES = 5
# A cell of n polygons is taken to cost n to this power. Near 1 it spares cuts, and higher it balances the tree.
_GROWTH = 1.15


def partitioned(loops: Loops, cells: Array, faces: Faces, projection: Projection) -> Loops:
    """Pieces in painting order. `cells` are painted in rising order, and each is split until it is in order too.

    All the cells of one level of the tree are split at once.
    """
    done: list[Loops] = []
    places, most = np.empty(0, int), len(loops) + MAX_FLAT_CUTS
    settled = np.zeros(len(loops), bool)
    while True:
        settled |= np.bincount(cells)[cells] == 1
        done.append(loops.take(settled))
        places = np.concatenate([places, cells[settled]])
        if settled.all():
            result = join(done)
            return result.take(np.lexsort((faces.precedence[result.origins], places)))
        if len(places) + (~settled).sum() > most:
            raise LimitExceeded(
                f"faces that cross need more than {MAX_FLAT_CUTS:,} cuts, which is the limit for a vector picture"
            )
        loops, cells = loops.take(~settled), cells[~settled]
        heights = _best_heights(loops, cells, faces, projection)
        numbered = Loops(loops.corners, loops.counts, np.arange(len(loops)))
        behind, level, ahead = (
            with_area(numbered.above(-heights), projection),
            numbered.take(~loops.total(heights != 0, np.logical_or)),
            with_area(numbered.above(heights), projection),
        )
        pieces, sides = (
            join([behind, level, ahead]),
            np.repeat([0, 1, 2], [len(behind), len(level), len(ahead)]),
        )
        loops, settled = Loops(pieces.corners, pieces.counts, loops.origins[pieces.origins]), sides == 1
        keys = np.concatenate([3 * places, 3 * cells[pieces.origins] + sides])
        places, cells = np.split((np.bincount(keys) > 0).cumsum()[keys], [len(places)])


def _best_heights(loops: Loops, cells: Array, faces: Faces, projection: Projection) -> Array:
    """Of each corner over the plane that splits its cell best, towards the eye: 0 if within rounding."""
    _, cells, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    normals = loops.normals()
    by_area = loops.origins[np.lexsort((-np.einsum("ni,ni->n", normals, normals), cells))]
    own = faces.tolerances[loops.origins]

    def trial(planes: Array, tolerances: Array) -> tuple[Array, Array]:
        heights = loops.heights(planes[cells])
        heights[np.abs(heights) <= tolerances[loops.owners]] = 0
        sides = (np.bincount(cells, loops.total(side, np.logical_or)) for side in (heights > 0, heights < 0))
        return heights, sum((side**_GROWTH for side in sides), np.zeros(len(sizes)))

    # The planes of a round solid's faces leave all of it on one side, so a plane through the middle competes.
    best, least = trial(_middle_planes(loops, cells, sizes, projection), own)
    least[least > 0.97 * sizes**_GROWTH] = np.inf
    for rank in range(_CANDIDATES):
        cutters = by_area[sizes.cumsum() - sizes + np.minimum(rank, sizes - 1)]
        # A face always lies in its own plane, so that each cell shrinks.
        tolerances = np.where(loops.origins == cutters[cells], np.inf, own + faces.tolerances[cutters][cells])
        heights, costs = trial(faces.planes[cutters], tolerances)
        best, least = np.where((costs < least)[cells][loops.owners], heights, best), np.minimum(costs, least)
    return best


def _middle_planes(loops: Loops, cells: Array, sizes: Array, projection: Projection) -> Array:
    """For each cell, a plane across the axis along which its polygons spread most, facing the eye."""
    centres = loops.mean(loops.corners[:, :3]).T
    means = np.array([np.bincount(cells, axis) for axis in centres]) / sizes
    axes = np.argmax([np.bincount(cells, axis**2) for axis in centres - means[:, cells]], axis=0)
    planes = np.column_stack([np.eye(3)[axes], -means[axes, np.arange(len(axes))]])
    return np.where(planes[:, projection.eye.argmax(), None] < 0, -planes, planes)
