"""How far a 2D leaf reaches on the screen."""

import math
from itertools import pairwise

from p3d_core import _hooks
from p3d_core._scene2d.forms import (
    ALIGN,
    LINE_SPACING,
    OUTLINE,
    Form,
    Line,
    Oval,
    Placed,
    Polygon,
    Rectangle,
    Words,
    cos_sin,
)

# Left, bottom, right and top.
Extent = tuple[float, float, float, float]
# A centre and a radius.
_Disc = tuple[float, float, float]


def extent(leaf: Placed) -> Extent | None:
    """The least upright box around a leaf, or `None` for one that is not finite."""
    form, x, y, angle, scale, _ = leaf
    cos, sin = (scale * each for each in cos_sin(angle))
    if isinstance(form, Oval):
        a, b = form.width / 2, form.height / 2
        across, up = math.hypot(a * cos, b * sin), math.hypot(a * sin, b * cos)
        xs, ys = [-across, across], [-up, up]
    else:
        discs = _discs(form)
        xs = [cos * u - sin * v + side * r for u, v, r in discs for side in (-scale, scale)]
        ys = [sin * u + cos * v + side * r for u, v, r in discs for side in (-scale, scale)]
    if not (xs and math.isfinite(x + y + sum(xs) + sum(ys))):
        return None
    return x + min(xs), y + min(ys), x + max(xs), y + max(ys)


def _discs(form: Form) -> list[_Disc]:
    """Discs that have the same convex hull as the form."""
    if isinstance(form, Polygon):
        return [(x, y, 0) for x, y in form.points]
    if isinstance(form, Line):
        return _stroke(form)
    if isinstance(form, Words):
        width = form.size * max(map(_hooks.text_measure(form.font), form.lines), default=0)
        left, top = -ALIGN[form.align] * width, form.size * LINE_SPACING * len(form.lines) / 2
        rim = 0 if form.outline is None else OUTLINE * form.size
        return [(x, y, rim) for x in (left, left + width) for y in (-top, top)]
    radius = form.corner if isinstance(form, Rectangle) else 0
    right, top = form.width / 2 - radius, form.height / 2 - radius
    return [(x, y, radius) for x in (-right, right) for y in (-top, top)]


def _stroke(line: Line) -> list[_Disc]:
    points, radius = line.points, line.width / 2
    discs = [(x, y, radius) for x, y in points[points[0] != points[-1] : -1]]
    for (x0, y0), (x1, y1) in pairwise(points):
        if length := math.hypot(x1 - x0, y1 - y0):
            dx, dy = (y0 - y1) * radius / length, (x1 - x0) * radius / length
            discs += [(x + side * dx, y + side * dy, 0) for x, y in ((x0, y0), (x1, y1)) for side in (-1, 1)]
    return discs
