"""`flat_polygons`: all that a vector backend needs to draw a view's shapes."""

from typing import NamedTuple

import numpy as np

from p3d_core._frame.batch import Batch
from p3d_core._frame.frame import FrameView
from p3d_core._frame.painter_sort.faces import TINT, UV, Faces, clipped, faces_of
from p3d_core._frame.painter_sort.loops import Loops, join
from p3d_core._frame.painter_sort.order import far_to_near, in_order
from p3d_core._frame.painter_sort.projection import Projection
from p3d_core._frame.painter_sort.shading import fog_on, light_on
from p3d_core._geometry.arrays import Array, Doubles


class FlatPolygon(NamedTuple):
    """A face, or a piece of one, lit as a whole."""

    points: list[list[float]]
    """x and y of each corner, in pixels from the view's top left. It may be concave."""
    color: list[float]
    """Red, green, blue and alpha from 0 to 1: lit and fogged, with the mean of its texture and vertex colours."""
    batch: Batch
    face: int
    """The same for the pieces of one face."""
    detail: Doubles | None
    """Given if it has a texture or vertex colours that differ. float64 (corners, 10): 1 / w; u and v; an RGBA
    factor; and an RGB to add. A point shows texel × factor + that. Each of the last nine, divided by w, runs
    evenly across the screen."""


def flat_polygons(view: FrameView, margin: float = 2) -> list[FlatPolygon]:
    """The faces of a view, such that painting them in this order hides exactly what a depth buffer would.

    They are clipped at the near and far planes, and `margin` pixels outside the view. Otherwise a face is cut
    only if it passes through another, or faces cover each other in a ring; in a dense tangle, its neighbours
    are cut too. Of two in one plane, that of the higher `Batch.depth_layer` is on top, or else the smaller. There
    are no shadows. The ribbons of a wireframe are sorted by distance, and never cut.

    >>> flat_polygons(frame.views[0])  # doctest: +SKIP
    """
    projection = Projection.of(view)
    # What overflows is dropped for not being finite.
    with np.errstate(all="ignore"):
        loops, faces = seen_faces(view, projection, margin)
        if not len(loops):
            return []
        return painted(sorted_loops(loops, faces, view, projection), faces, view, projection)


def seen_faces(view: FrameView, projection: Projection, margin: float) -> tuple[Loops, Faces]:
    loops, faces = faces_of(view, projection)
    whole, parts = clipped(loops, projection, margin)
    # A ground that reaches the horizon takes the light and fog of the part that fills the picture.
    faces.centres[parts.origins] = _seen_centres(parts, projection)
    return join([whole, parts]), faces


def sorted_loops(loops: Loops, faces: Faces, view: FrameView, projection: Projection) -> Loops:
    return loops.take(far_to_near(loops)) if view.rendering.wireframe else in_order(loops, faces, projection)


def _seen_centres(loops: Loops, projection: Projection) -> Array:
    """The points that show at their centres on the screen, near enough."""
    nearness = projection.seen(loops.corners)[:, 2:]
    result: Array = loops.total(loops.corners[:, :3] * nearness) / loops.total(nearness)
    return result


def painted(loops: Loops, faces: Faces, view: FrameView, projection: Projection) -> list[FlatPolygon]:
    which, seen, tints = loops.origins, projection.seen(loops.corners), loops.corners[:, TINT]
    left, haze = fog_on(view, faces, which, faces.centres[which])
    batch = faces.batch[which]
    texels = np.array([(1, 1, 1, 1) if b.texture is None else b.texture.bitmap.mean for b in faces.batches])
    colors = loops.mean(tints) * texels[batch]
    light, highlight = light_on(view, faces, which, faces.centres[which], colors)
    colors *= light
    colors[:, :3] = (colors[:, :3] + highlight).clip(0, 1) * left + haze

    uneven = (loops.total(tints, np.maximum) - loops.total(tints, np.minimum)).max(axis=1) > 1e-6
    detailed = uneven | np.array([b.texture is not None for b in faces.batches])[batch]
    factors = tints * np.column_stack([light[:, :3] * left, light[:, 3]])[loops.owners]
    details = np.column_stack(
        [seen[:, 2], loops.corners[:, UV], factors, (highlight * left + haze)[loops.owners]]
    )

    points, columns = (
        seen[:, :2].tolist(),
        (loops.starts, loops.starts + loops.counts, colors.clip(0, 1), batch, which, detailed),
    )
    return [
        FlatPolygon(
            points[start:end], color, faces.batches[k], face, details[start:end] if has_detail else None
        )
        for start, end, color, k, face, has_detail in zip(*(each.tolist() for each in columns), strict=True)
    ]
