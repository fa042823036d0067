"""`flat_drawing`: faces, points and lines in painting order. A mark is sorted as the quadrilateral around it."""

from typing import NamedTuple

import numpy as np

from p3d_core._frame.batch import Batch
from p3d_core._frame.frame import FrameView
from p3d_core._frame.marks.visible import Placed, Viewport, outlines, visible_marks
from p3d_core._frame.painter_sort.faces import Faces
from p3d_core._frame.painter_sort.loops import Loops, join
from p3d_core._frame.painter_sort.polygons import FlatPolygon, painted, seen_faces, sorted_loops
from p3d_core._frame.painter_sort.projection import Projection
from p3d_core._frame.painter_sort.shading import fog_on
from p3d_core._geometry.arrays import Array, unit_rows

_CORNERS, _ENDS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]), np.array([0, -1, -1, 0])
# Colours along a line. Two would miss the bends that perspective and fog make.
_STOPS = np.linspace(0, 1, 9)[:, None]
# As a share of its line, so that one which points at the eye keeps its depth.
_LONGEST_CAP = 0.1


class FlatMark(NamedTuple):
    """A point or a line of a view, or a piece of one."""

    ends: list[list[float]]
    """x and y of a point, or of both ends of a line, in pixels from the view's top left."""
    radius: float
    """In pixels. It covers what is this near to it, so a line has round caps."""
    colors: list[list[float]]
    """Red, green, blue and alpha from 0 to 1, fogged: one, or several that are evenly spaced from end to end."""
    batch: Batch
    clip: list[list[float]] | None
    """If it passes through a face, it comes in pieces. This is then the polygon that the piece is confined to."""


def flat_drawing(view: FrameView, margin: float = 2) -> list[FlatPolygon | FlatMark]:
    """`flat_polygons` for a backend with the feature `"marks"`: the same, with the view's points and lines among them.

    Marks and faces hide each other exactly. Of very many marks, their centres decide which is on top, and of a dense
    cloud only the points that can show are listed.

    >>> flat_drawing(frame.views[0])  # doctest: +SKIP
    """
    projection = Projection.of(view)
    viewport = Viewport(view.camera, view.screen, view.rect.height / view.screen.height)
    with np.errstate(all="ignore"):
        loops, faces = seen_faces(view, projection, margin)
        first, marks = len(faces.batch), list[FlatMark]()
        for batch in view.batches:
            if batch.marks:
                placed, radius = visible_marks(batch, viewport), viewport.radius(batch.marks.size)
                quads = outlines(_sloped(placed.places, viewport, radius), viewport, radius * _CORNERS, _ENDS)
                loops, faces = _with_quads(loops, faces, batch, quads, projection)
                colors = _colors(placed, view, viewport, faces)
                seen = projection.seen(placed.places.reshape(-1, 3))[:, :2].reshape(-1, batch.marks.ends, 2)
                marks += [
                    FlatMark(ends, radius, own, batch, None)
                    for ends, own in zip(seen.tolist(), colors, strict=True)
                ]
        if not len(loops):
            return []
        loops = sorted_loops(loops, faces, view, projection)
        is_face = loops.origins < first
        polygons = iter(painted(loops.take(is_face), faces, view, projection) if is_face.any() else ())
        is_cut = np.bincount(loops.origins)[loops.origins] > 1
        pieces = loops.take(is_cut & ~is_face)
        clips = iter(np.split(projection.seen(pieces.corners)[:, :2], pieces.starts[1:]))
    return [
        next(polygons) if k < 0 else marks[k]._replace(clip=next(clips).tolist()) if cut else marks[k]
        for k, cut in zip((loops.origins - first).tolist(), is_cut.tolist(), strict=True)
    ]


def _sloped(places: Array, viewport: Viewport, radius: float) -> Array:
    """Ends of lines, moved along their rays to the depth that the line would have at the tip of its cap.

    Else the quadrilateral, which is longer than the line, would tilt, and dip into a floor that the line lies on.
    """
    if places.shape[1] == 1:
        return places
    w = viewport.w(places)
    lengths = np.linalg.norm(np.diff(places[..., :2] / w, axis=1), axis=2, keepdims=True)
    share = np.fmin(radius * viewport.pixel / lengths, _LONGEST_CAP)
    if viewport.camera.ortho:
        result: Array = places + share * (places - places[:, ::-1]) * (0, 0, 1)
    else:
        result = places / (1 + share * (1 - w / w[:, ::-1])).clip(0.5)
    return result


def _with_quads(
    loops: Loops, faces: Faces, batch: Batch, quads: Array, projection: Projection
) -> tuple[Loops, Faces]:
    numbers, centres = len(faces.batch) + np.arange(len(quads)), quads.mean(axis=1)
    corners = np.zeros((4 * len(quads), loops.corners.shape[1]))
    corners[:, :3] = quads.reshape(-1, 3)
    own = Loops(corners, np.full(len(quads), 4), numbers)
    normals = own.normals()
    units = unit_rows(normals)
    planes = np.column_stack([units, -np.einsum("ni,ni->n", units, centres)])
    planes *= np.sign(np.einsum("ni,i->n", planes, projection.eye))[:, None]
    # With no area, a mark is cut in preference to a face; and the later is on top.
    columns = (
        np.full(len(quads), len(faces.batches)),
        planes,
        np.zeros(len(quads)),
        1e-7 * np.abs(centres).max(axis=1),
        centres,
        numbers,
    )
    return join([loops, own]), Faces(
        [*faces.batches, batch], *map(np.concatenate, zip(faces[1:], columns, strict=True))
    )


def _colors(placed: Placed, view: FrameView, viewport: Viewport, faces: Faces) -> list[list[list[float]]]:
    """Of the marks that are the last of `faces`."""
    places, colors = placed
    if places.shape[1] == 2 and (view.fog or (colors[:, 0] != colors[:, 1]).any()):
        w = viewport.w(places)
        shares = _STOPS * w[:, :1] / (_STOPS * w[:, :1] + (1 - _STOPS) * w[:, 1:])
        places, colors = (each[:, :1] + shares * (each[:, 1:] - each[:, :1]) for each in placed)
    left, haze = fog_on(view, faces, np.full(places[..., 0].size, -1), places.reshape(-1, 3))
    colors = colors.astype(np.float64)
    colors[..., :3] = (colors[..., :3].reshape(-1, 3) * left + haze).reshape(places.shape)
    is_even = (np.abs(colors - colors[:, :1]) < 1 / 255).all(axis=(1, 2)).tolist()
    return [own[:1] if even else own for own, even in zip(colors.clip(0, 1).tolist(), is_even, strict=True)]
