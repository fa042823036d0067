"""A point as a `<circle>`, and a segment as a `<line>`."""

import cmath

from p3d.backend import FlatMark
from p3d_svg._markup import Definitions, colored, number, paint
from p3d_svg._polygons import corners


def mark_element(mark: FlatMark, more: str, defs: Definitions) -> str:
    """`more` is further attributes, each after a space."""
    if mark.clip is not None:
        name = defs.define(
            f'<clipPath id=""><polygon points="{corners(_widened(mark.clip, mark))}"/></clipPath>'
        )
        more += f' clip-path="url(#{name})"'
    (x1, y1), (x2, y2) = ([number(each) for each in mark.ends[k]] for k in (0, -1))
    if (x1, y1) == (x2, y2):
        return f'<circle cx="{x1}" cy="{y1}" r="{number(mark.radius)}"{colored(mark.colors[0])}{more}/>'
    ends = f'x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"'
    stroke = colored(mark.colors[0], "stroke") if len(mark.colors) == 1 else _blend(mark, ends, defs)
    return f'<line {ends}{stroke} stroke-width="{number(2 * mark.radius)}" stroke-linecap="round"{more}/>'


def _widened(clip: list[list[float]], mark: FlatMark) -> list[tuple[float, float]]:
    """Its corners on the mark's sides move out, since a smoothed clip along a smoothed edge would thin the mark."""
    start, end = (complex(*mark.ends[k]) for k in (0, -1))
    left = 1j * cmath.exp(1j * cmath.phase(end - start))
    points = [complex(*corner) for corner in clip]
    sides = [((point - start) / left).real / mark.radius for point in points]
    points = [point + left * side * (abs(side) > 0.999) for point, side in zip(points, sides, strict=True)]
    return [(point.real, point.imag) for point in points]


def _blend(mark: FlatMark, ends: str, defs: Definitions) -> str:
    stops = "".join(
        f'<stop offset="{number(k / (len(mark.colors) - 1), 3)}" stop-color="{paint(color)}"'
        + (f' stop-opacity="{number(color[3], 3)}"/>' if color[3] < 1 else "/>")
        for k, color in enumerate(mark.colors)
    )
    name = defs.define(
        f'<linearGradient id="" gradientUnits="userSpaceOnUse" {ends}>{stops}</linearGradient>'
    )
    return f' stroke="url(#{name})"'
