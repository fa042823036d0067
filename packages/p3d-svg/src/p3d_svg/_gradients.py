"""Paints for faces whose corners differ in colour."""

import numpy as np

from p3d.backend import Bitmap
from p3d_svg._edges import Array
from p3d_svg._markup import Definitions, number, paint
from p3d_svg._polygons import SMOOTH, pattern_fill

_TOLERANCE = 1.5 / 255
_MOST_SAMPLES = 96


def vertex_colors(points: Array, inverse_w: Array, colors: Array, defs: Definitions) -> str:
    """A paint with these RGBA colours at the points, interpolated in perspective.

    It is a gradient where one will do. SVG has none that mixes three colours, so those are a small image.
    """
    centre = points.mean(axis=0)
    places = np.column_stack([points - centre, np.ones(len(points))])
    inverse = np.linalg.pinv(places)
    planes = inverse @ np.column_stack([colors * inverse_w[:, None], inverse_w])

    def at(offsets: Array) -> Array:
        values = offsets @ planes[:2] + planes[2]
        result: Array = values[..., :4] / np.maximum(values[..., 4:], inverse_w.min() / 4)
        return result.clip(0, 1)

    probes = (places[:, None, :2] + places[:, :2]).reshape(-1, 2) / 2
    wanted = at(probes)
    direction = np.linalg.svd((inverse @ colors)[:2])[0][:, 0]
    # Its sign is the library's choice, and must not reach the file.
    direction = direction * np.sign(direction @ (1, 0.123))
    along = probes @ direction
    spread = along - along.mean()
    slope = spread @ wanted / max(spread @ spread, 1e-12)
    fitted = wanted.mean(axis=0) + spread[:, None] * slope
    size = np.ptp(points, axis=0)
    if size.max() < 6 or np.abs(fitted - wanted).max() <= _TOLERANCE:
        ends = [along.argmin(), along.argmax()]
        return _gradient(centre + along[ends, None] * direction, fitted[ends].clip(0, 1), defs)

    counts = np.ceil(size).clip(2, _MOST_SAMPLES).astype(int)
    step, origin = (size + 4) / counts, points.min(axis=0) - 2
    grid = np.stack(np.meshgrid(*map(np.arange, counts)), axis=-1)
    image = defs.image(Bitmap.of(np.rint(255 * at(origin - centre + (grid + 0.5) * step)).astype(np.uint8)))
    return pattern_fill(
        points, f'use xlink:href="#{image}" {SMOOTH}', (step[0], 0, 0, step[1], *origin), defs
    )


def _gradient(ends: Array, colors: Array, defs: Definitions) -> str:
    x1, y1, x2, y2 = map(number, ends.ravel().tolist())
    stops = "".join(
        f'<stop offset="{k}" stop-color="{paint(color)}"'
        + (f' stop-opacity="{number(color[3], 3)}"/>' if color[3] < 0.999 else "/>")
        for k, color in enumerate(colors.tolist())
    )
    name = defs.define(
        f'<linearGradient id="" gradientUnits="userSpaceOnUse" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}">'
        f"{stops}</linearGradient>"
    )
    return f"url(#{name})"
