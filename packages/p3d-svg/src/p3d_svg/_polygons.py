"""One `<polygon>`, and the paints that are laid out in the view's own pixels."""

import math
from collections.abc import Sequence
from itertools import pairwise

from p3d.backend import FlatPolygon
from p3d_svg._edges import Array
from p3d_svg._markup import Definitions, number
from p3d_svg._seams import ALL_ROUND, USUAL_WIDTH, Seam

# The attribute is SVG 1.1's word for it, and the style is the one that browsers follow.
SHARP = 'image-rendering="optimizeSpeed" style="image-rendering:pixelated"'
SMOOTH = 'style="image-rendering:smooth"'


def corners(points: Sequence[Sequence[float]]) -> str:
    return " ".join([f"{round(x * 100) / 100:g},{round(y * 100) / 100:g}" for x, y in points])


def outlines(pieces: Sequence[FlatPolygon]) -> str:
    """The `d` of one path round them all."""
    return "".join(f"M{corners(piece.points)}z" for piece in pieces)


def polygon(points: Sequence[Sequence[float]], fill: str, seam: Seam | None = None, more: str = "") -> str:
    """`more` is further attributes, each after a space."""
    if seam:
        more += f' stroke="{fill}"' + f' stroke-width="{seam.width:g}"' * (seam.width != USUAL_WIDTH)
    if seam and seam.stretches is not ALL_ROUND:
        marks = [0.0, *(round(at, 1) for stretch in seam.stretches for at in stretch)]
        steps = [number(b - a) for a, b in pairwise(marks)]
        dashes = " ".join(steps[1:] if steps[0] == "0" else ["0", *steps])
        more += f' stroke-dasharray="{dashes} 1e5"'
    return f'<polygon points="{corners(points)}" fill="{fill}"{more}/>'


def pattern_fill(points: Array, content: str, matrix: Sequence[float], defs: Definitions) -> str:
    """A paint that shows an element around `points`. `content` is the element from its name to its last attribute.

    `matrix` is SVG's, from the element to the view. The pattern is one tile on whole pixels and no larger than
    needed, so a viewer neither blurs it nor draws the rest of a large image, as it would for a clip.
    """
    x, y = (math.floor(low) - 2 for low in points.min(axis=0).tolist())
    right, bottom = (math.ceil(high) + 2 for high in points.max(axis=0).tolist())
    moved = " ".join(
        [*(f"{each:.6g}" for each in matrix[:4]), number(matrix[4] - x, 3), number(matrix[5] - y, 3)]
    )
    name = defs.define(
        f'<pattern id="" x="{x}" y="{y}" width="{right - x}" height="{bottom - y}" '
        f'patternUnits="userSpaceOnUse"><{content} transform="matrix({moved})"/></pattern>'
    )
    return f"url(#{name})"
