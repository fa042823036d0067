"""Shapes made of shapes."""

import numpy as np
from numpy.typing import ArrayLike

from p3d_core import checks
from p3d_core._geometry.affine import IDENTITY, placements
from p3d_core._geometry.aligned import FEWEST_ALIGNED, Aligned, aligned_of
from p3d_core._geometry.arrays import Array, Doubles, sealed
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.nodes import Cached, Copies, Group, check_size
from p3d_core._scene.shape3d import Shape3d, Shapes, assemble, shape_tuple
from p3d_core._surface.color import color_table


def group3d(shapes: Shapes) -> Shape3d:
    """Shapes that are moved and changed as one.

    >>> tree = group3d([p3d.cylinder(p3d.brown, 0.2, 1), p3d.sphere(p3d.green, 0.8).move_y(1)])
    """
    return assemble(Group(shape_tuple("group3d", shapes)), IDENTITY, PLAIN)


def cached3d(shapes: Shapes) -> Shape3d:
    """A group that is prepared once, and then costs almost no Python time however many shapes it has.

    Make it outside `view`, and keep it. Moving it keeps the cache.

    >>> forest = cached3d(p3d.cone(p3d.green, 1, 3).move(x, 0, z) for x in range(50) for z in range(50))
    """
    return assemble(Cached(shape_tuple("cached3d", shapes)), IDENTITY, PLAIN)


def instances(
    shape: Shapes,
    positions: ArrayLike,
    *,
    rotations: ArrayLike | None = None,
    scales: ArrayLike | None = None,
    colors: ArrayLike | None = None,
) -> Shape3d:
    """Copies of a shape at (N, 3) positions, with no Python work for each.

    Each is scaled ((N,) or (N, 3)), turned ((N, 3) degrees), then moved. `colors` ((N, 3) or (N, 4))
    replaces the shape's colour, and tints a texture. A copy with a masked value is left out.

    >>> row = instances(p3d.cube(p3d.red, 0.5), [(x, 0, 0) for x in range(100)])
    """
    children = shape_tuple("instances", shape)
    places = checks.table("instances", "positions", positions, 3)
    count = len(places)
    check_size(count, 0)
    turns, sizes = _rows("rotations", rotations, count, 3), _rows("scales", scales, count, 0, 3)
    tints, unpainted = (None, None) if colors is None else color_table("instances", colors, count, "position")
    missing = checks.masked_rows(count, positions, rotations, scales)
    if unpainted is not None:
        missing |= unpainted
    if not np.count_nonzero(missing):
        return assemble(Copies(children, _transforms(places, turns, sizes), tints, None), IDENTITY, PLAIN)
    matrices = sealed(np.where(missing[:, None, None], np.nan, placements(places, turns, sizes)), np.float64)
    return assemble(Copies(children, matrices, tints, missing), IDENTITY, PLAIN)


def _transforms(places: Array, turns: Array | None, sizes: Array | None) -> Doubles | Aligned:
    if turns is not None or len(places) < FEWEST_ALIGNED:
        return placements(places, turns, sizes)
    scales = np.ones((1, len(places))) if sizes is None else np.array(sizes.T, np.float64, order="C", ndmin=2)
    return aligned_of(np.eye(3), scales, np.array(places.T, np.float64, order="C"))


def _rows(name: str, value: object, count: int, *widths: int) -> Array | None:
    return None if value is None else checks.rows("instances", name, value, count, "position", *widths)
