"""The faces, points and lines of a view, as elements in painting order."""

from collections import defaultdict
from itertools import accumulate, groupby

import numpy as np

from p3d.backend import FlatMark, FlatPolygon, FrameView, flat_drawing
from p3d_svg._gradients import vertex_colors
from p3d_svg._marks import mark_element
from p3d_svg._markup import Definitions, number, paint
from p3d_svg._polygons import outlines, polygon
from p3d_svg._seams import Seam, seamless_batches, seams
from p3d_svg._text import label_element
from p3d_svg._textures import Textures

# How far perspective may move a texel, as a share of the view's height.
_MAX_AFFINE_ERROR = 1 / 1800
# In pixels.
_SMALL = 12
_ADDITIVE = ' style="mix-blend-mode:screen"'
_CRISP = ' shape-rendering="crispEdges"'


def face_elements(view: FrameView, defs: Definitions, textures: Textures) -> list[str]:
    """In pixels from the view's top left."""
    polygons: list[FlatPolygon] = []
    # By the number of the polygon that they come before.
    marks: dict[int, list[str]] = defaultdict(list)
    for each in flat_drawing(view):
        if isinstance(each, FlatMark):
            marks[len(polygons)].append(mark_element(each, _ADDITIVE * (each.batch.blend == "add"), defs))
        else:
            polygons.append(each)
    stretches = {} if view.rendering.wireframe else seams(polygons, view.rect[2:])
    crisp = set() if view.rendering.wireframe else seamless_batches(polygons)
    elements: list[str] = []
    marks_before = list(accumulate(k in marks for k in range(len(polygons))))
    for _, run in groupby(range(len(polygons)), lambda k: (polygons[k].face, marks_before[k])):
        numbers = list(run)
        elements += marks.get(numbers[0], ())
        batch = polygons[numbers[0]].batch
        style = _CRISP * (id(batch) in crisp)
        if batch.texture is None:
            if batch.blend != "opaque" and len(numbers) > 1 and polygons[numbers[0]].detail is None:
                elements.append(_rejoined([polygons[k] for k in numbers], style))
            else:
                elements += [_untextured(polygons[k], stretches.get(k), style, defs) for k in numbers]
            continue
        if batch.texture.label is not None:
            own = [label_element([polygons[k] for k in numbers], defs, view.rect)]
        else:
            own = [
                textures.element(polygons[k], stretches.get(k), _MAX_AFFINE_ERROR * view.rect[3])
                for k in numbers
            ]
        style += _ADDITIVE * (batch.blend == "add")
        elements += [f"<g{style}>{each}</g>" for each in own] if style else own
    return elements + marks[len(polygons)]


def _untextured(face: FlatPolygon, seam: Seam | None, style: str, defs: Definitions) -> str:
    if face.detail is not None:
        spread = max([max(part) - min(part) for part in face.detail[:, 3:7].T.tolist()])
        size = max(max(axis) - min(axis) for axis in zip(*face.points, strict=True))
        # Many small faces make a smooth blend by themselves.
        if spread > (24 if size < _SMALL else 3) / 255:
            colors = face.detail[:, 3:7].copy()
            colors[:, :3] += face.detail[:, 7:]
            fill = vertex_colors(np.array(face.points), face.detail[:, 0], colors, defs)
            return polygon(face.points, fill, seam, style + _ADDITIVE * (face.batch.blend == "add"))
    return polygon(face.points, paint(face.color), seam, style + _blending(face))


def _rejoined(pieces: list[FlatPolygon], style: str) -> str:
    """Pieces of a translucent face as one path, in which the cuts between them don't show."""
    return f'<path d="{outlines(pieces)}" fill="{paint(pieces[0].color)}"{style}{_blending(pieces[0])}/>'


def _blending(face: FlatPolygon) -> str:
    if face.batch.blend in ("opaque", "cutout"):
        return ""
    return f' fill-opacity="{number(face.color[3], 3)}"' + _ADDITIVE * (face.batch.blend == "add")
