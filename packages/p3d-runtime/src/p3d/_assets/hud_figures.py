"""`hud_figures`: the HUD as outlines, images and text, for vector backends."""

from typing import Literal, NamedTuple

from p3d._text.vector_text import Text
from p3d_core._frame.bitmap import Sampler
from p3d_core._frame.frame import FrameView, Leaf
from p3d_core._scene2d.forms import OUTLINE, Line, Oval, Picture, Point2d, Rectangle, Typing, Words, corners
from p3d_core._surface.color import Color


class Figure(NamedTuple):
    """One leaf of the HUD, in pixels about its own (0, 0), with Y down."""

    kind: Literal["rectangle", "oval", "polygon", "line", "image", "words"]
    """A rectangle with round corners is a polygon."""
    matrix: tuple[float, float, float, float, float, float]
    """A turn and a move that put it in the view, written as `Sprite.matrix` is."""
    color: tuple[float, float, float, float]
    """Red, green, blue and alpha from 0 to 1. An image is white."""
    size: tuple[float, float] = (0, 0)
    """The width and height of a rectangle, oval or image, which is centred on (0, 0)."""
    points: tuple[Point2d, ...] = ()
    """Of a polygon, which is filled by the nonzero rule, or of a line."""
    width: float = 0
    """Of a line. Its joins are round, and its ends are cut square at their points, unless they meet."""
    image: Sampler | None = None
    text: Text | None = None
    outline: tuple[float, float, float, float] | None = None
    """Of words: the colour of a stroke of `width` along the edges of their glyphs, which lies under them."""


def hud_figures(view: FrameView) -> list[Figure]:
    """What each of a view's sprites shows, in the same order and at the same place.

    >>> hud_figures(frame.views[0])  # doctest: +SKIP
    """
    return [_figure(sprite._leaf, sprite.alpha) for sprite in view.sprites if sprite._leaf is not None]


def _figure(leaf: Leaf, alpha: float) -> Figure:
    form, x, y, cos, sin, scale, image = leaf
    matrix = (cos, sin, x, -sin, cos, y)
    if isinstance(form, Picture):
        assert image is not None
        width, height = (max((side * scale + 0.5) // 1, 1) for side in (form.width, form.height))
        return Figure("image", matrix, (1, 1, 1, alpha), (width, height), image=image)
    assert not isinstance(form, Typing)
    color = _rgba(form.color, alpha)
    if isinstance(form, Words):
        text = Text.of(form.lines, form.size * scale, form.align, form.font)
        if form.outline is None:
            return Figure("words", matrix, color, text=text)
        width, outline = 2 * OUTLINE * text.size, _rgba(form.outline, alpha)
        return Figure("words", matrix, color, width=width, text=text, outline=outline)
    if isinstance(form, Oval) or (isinstance(form, Rectangle) and not form.corner):
        size = (form.width * scale, form.height * scale)
        return Figure("oval" if isinstance(form, Oval) else "rectangle", matrix, color, size)
    path = form.points if isinstance(form, Line) else corners(form, scale)
    points = tuple([(u * scale, -v * scale) for u, v in path])
    if isinstance(form, Line):
        return Figure("line", matrix, color, points=points, width=form.width * scale)
    return Figure("polygon", matrix, color, points=points)


def _rgba(color: Color, alpha: float) -> tuple[float, float, float, float]:
    red, green, blue = color
    return red / 255, green / 255, blue / 255, alpha
