"""The 2D shapes of the HUD. Each starts at the centre of the screen, and is measured in logical pixels."""

import math
import numbers
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from os import PathLike, fsdecode
from typing import Any, TypeAlias

from p3d_core import _hooks, checks
from p3d_core._errors import MAX_NESTING, LimitExceeded
from p3d_core._geometry.arrays import Array
from p3d_core._scene2d.forms import (
    Align,
    Form,
    Line,
    Oval,
    Picture,
    Point2d,
    Polygon,
    Rectangle,
    Typing,
    Words,
    ring,
)
from p3d_core._scene2d.shape2d import Group2d, Shape2d
from p3d_core._scene2d.wrapping import wrapped
from p3d_core._surface.color import ColorLike, parse_color, to_color
from p3d_core._surface.texture import TextureLike, to_texture

__all__ = [
    "Shape2d",
    "circle",
    "group",
    "hexagon",
    "image",
    "line",
    "octagon",
    "oval",
    "pentagon",
    "polygon",
    "rectangle",
    "square",
    "triangle",
    "typing_area",
    "words",
]

Points2d: TypeAlias = Iterable[Sequence[float] | Array]
Shapes2d: TypeAlias = "Shape2d | Iterable[Shapes2d]"

_FOR_3D = {"group": "use group3d for those", "hud": "put it in the scene as it is"}


@checks.color_first
def circle(color: ColorLike, radius: float) -> Shape2d:
    """A filled circle.

    >>> dot = circle(p3d.red, 10)
    """
    (paint, alpha), size = parse_color("circle", color), 2 * checks.length("circle", "radius", radius)
    return _leaf(alpha, Oval(paint, size, size))


@checks.color_first
def oval(color: ColorLike, w: float, h: float) -> Shape2d:
    """A filled oval, `w` wide and `h` high.

    >>> egg = oval(p3d.brown, 30, 40)
    """
    paint, alpha = parse_color("oval", color)
    return _leaf(alpha, Oval(paint, checks.length("oval", "w", w), checks.length("oval", "h", h)))


@checks.color_first
def rectangle(color: ColorLike, w: float, h: float, *, corner: float = 0) -> Shape2d:
    """A filled rectangle, `w` wide and `h` high. `corner` is the radius of round corners, up to half a side.

    >>> health_bar = rectangle(p3d.green, 200, 16).move(0, 300)
    """
    paint, alpha = parse_color("rectangle", color)
    w, h = checks.length("rectangle", "w", w), checks.length("rectangle", "h", h)
    return _leaf(
        alpha, Rectangle(paint, w, h, min(checks.length("rectangle", "corner", corner), w / 2, h / 2))
    )


@checks.color_first
def square(color: ColorLike, size: float) -> Shape2d:
    """A filled square, with sides `size` long.

    >>> diamond = square(p3d.blue, 40).rotate(45)
    """
    (paint, alpha), size = parse_color("square", color), checks.length("square", "size", size)
    return _leaf(alpha, Rectangle(paint, size, size))


@checks.color_first
def triangle(color: ColorLike, radius: float) -> Shape2d:
    """A regular triangle that points up. Its corners are `radius` from its centre."""
    return _regular("triangle", color, radius, 3)


@checks.color_first
def pentagon(color: ColorLike, radius: float) -> Shape2d:
    """A regular pentagon with a corner at the top. Its corners are `radius` from its centre."""
    return _regular("pentagon", color, radius, 5)


@checks.color_first
def hexagon(color: ColorLike, radius: float) -> Shape2d:
    """A regular hexagon with a corner at the top. Its corners are `radius` from its centre."""
    return _regular("hexagon", color, radius, 6)


@checks.color_first
def octagon(color: ColorLike, radius: float) -> Shape2d:
    """A regular octagon with a corner at the top. Its corners are `radius` from its centre."""
    return _regular("octagon", color, radius, 8)


@checks.color_first
def polygon(color: ColorLike, points: Points2d) -> Shape2d:
    """A filled polygon of 3 or more (x, y) points. It may be concave, or cross itself.

    Its position, which it turns about, is the (0, 0) of those points.

    >>> arrow = polygon(p3d.yellow, [(0, 20), (-15, -20), (0, -10), (15, -20)])
    """
    paint, alpha = parse_color("polygon", color)
    return _leaf(alpha, Polygon(paint, _points("polygon", points, 3)))


@checks.color_first
def line(color: ColorLike, points: Points2d, width: float) -> Shape2d:
    """A line through 2 or more (x, y) points, with round joins. End on the first point to close it.

    A point that is masked or NaN leaves a gap, as in a plot.

    >>> tick = line(p3d.green, [(-10, 0), (0, -10), (20, 20)], 4)
    """
    paint, alpha = parse_color("line", color)
    path, width = _points("line", points, 2), checks.length("line", "width", width)
    if math.isfinite(sum(map(sum, path))):
        return _leaf(alpha, Line(paint, path, width))
    runs = [tuple(run) for known, run in groupby(path, lambda point: math.isfinite(sum(point))) if known]
    return group(_leaf(alpha, Line(paint, run, width)) for run in runs if len(run) > 1)


@checks.color_first
def words(
    color: ColorLike,
    text: str,
    *,
    size: float = 20,
    align: Align = "center",
    font: str | PathLike[str] | None = None,
    width: float | None = None,
    outline: ColorLike | None = None,
) -> Shape2d:
    """Text of one or more lines, in a font `size` pixels high.

    With `align="left"` each line starts at the shape's position, and with `"right"` it ends there. `font` is
    the path of a font file. Characters that it lacks come from the built-in fonts, and then from the system's.
    Lines that are longer than `width` pixels wrap. `outline` is the colour of a rim around the letters.

    >>> score = words(p3d.black, f"Score: {12}", size=32, align="left").move(-480, 320)
    """
    paint, alpha = parse_color("words", color)
    lines = text_lines("words", text)
    if not isinstance(align, str) or align not in ("left", "center", "right"):
        raise ValueError(f"words: align must be 'left', 'center' or 'right', got {checks.describe(align)}")
    if font is not None:
        if not isinstance(font, str | PathLike):
            raise TypeError(f"words: font must be the path of a font file, got {checks.describe(font)}")
        font = _hooks.absolute_path(fsdecode(font))
    size = checks.length("words", "size", size)
    if width is not None and (width := checks.length("words", "width", width)) < math.inf and size > 0:
        lines = wrapped(lines, width / size, _hooks.text_measure(font))
    rim = None if outline is None else to_color("words", outline, "outline")
    return _leaf(alpha, Words(paint, lines, size, align, font, rim))


def typing_area(w: float, h: float, *, active: bool = True, selected: str = "", copied: str = "") -> Shape2d:
    """Draws nothing, but tells the window that the player can type here. A `TextField` of the kits has one.

    A tap on it brings up a phone's keyboard. While it is `active`, an input method opens beside it, pasted
    text arrives as typed, and copying puts `selected` on the clipboard. `copied` is what the program itself
    found selected at the last copy or cut, and it goes there in turn, since a frame may be out of date.

    >>> prompt = p3d.hud([words(p3d.black, "Name: Ada"), typing_area(200, 30)])
    """
    w, h = checks.length("typing_area", "w", w), checks.length("typing_area", "h", h)
    checks.instance("typing_area", "selected", selected, str, "a string")
    checks.instance("typing_area", "copied", copied, str, "a string")
    return Shape2d(Typing(w, h, checks.flag("typing_area", "active", active), selected, copied))


def image(w: float, h: float, src: TextureLike) -> Shape2d:
    """A picture, stretched to be `w` wide and `h` high. `src` is anything that a texture can be made from.

    >>> flag = image(80, 60, p3d.checker(p3d.black, p3d.white))
    """
    if isinstance(src, numbers.Real) and not isinstance(w, numbers.Real):
        raise TypeError(f"image: w must be a number, got {checks.describe(w)}: the order is image(w, h, src)")
    w, h = checks.length("image", "w", w), checks.length("image", "h", h)
    return Shape2d(Picture(to_texture("image", src), w, h))


def group(shapes: Shapes2d) -> Shape2d:
    """2D shapes that are moved and changed as one. Later ones are drawn over earlier ones.

    >>> button = group([rectangle(p3d.blue, 120, 40), words(p3d.white, "Play")]).move(0, -100)
    """
    return grouped("group", shapes)


def grouped(function: str, shapes: object) -> Shape2d:
    """A user's 2D shape, or nested iterables of them, as a group."""
    members: list[Shape2d] = []
    stack: list[Any] = [iter((shapes,))]
    while stack:
        for item in stack[-1]:
            if isinstance(item, Shape2d):
                members.append(item)
                continue
            if isinstance(item, str | bytes) or not isinstance(item, Iterable):
                raise _not_2d(function, item)
            if len(stack) > MAX_NESTING:
                raise LimitExceeded(
                    f"{function}: lists are nested past the limit of {MAX_NESTING:,}, or in a loop"
                )
            stack.append(iter(item))
            break
        else:
            stack.pop()
    return Shape2d(Group2d(tuple(members)))


def text_lines(function: str, text: object) -> tuple[str, ...]:
    if isinstance(text, checks.Omitted):
        raise TypeError(f"{function}: text must be a string, got {checks.describe(text)}")
    if not isinstance(text, str):
        fix = 'use str(value), or an f-string such as f"Score: {score}"'
        if isinstance(text, tuple | list):
            fix = 'the colour comes first, and "\\n".join(lines) makes one text of many lines'
        raise TypeError(f"{function}: text must be a string, got {checks.describe(text)}: {fix}")
    return tuple(unicodedata.normalize("NFC", text).expandtabs(4).splitlines())


def _leaf(alpha: float | None, form: Form) -> Shape2d:
    return Shape2d(form) if alpha is None else Shape2d(form).fade(alpha)


def _not_2d(function: str, item: object) -> TypeError:
    # By name, since the 3D shapes import this module.
    if any(kind.__name__ == "Shape3d" for kind in type(item).__mro__):
        return TypeError(f"{function}: shapes must be 2D shapes, got a 3D shape: {_FOR_3D[function]}")
    got = checks.describe(item) + checks.scene_hint(item)
    return TypeError(f"{function}: shapes must be 2D shapes, such as p3d.circle(p3d.red, 10), got {got}")


def _regular(function: str, color: object, radius: object, corners: int) -> Shape2d:
    (paint, alpha), size = parse_color(function, color), checks.length(function, "radius", radius)
    return _leaf(alpha, Polygon(paint, ring(corners, size, size)))


def _points(function: str, points: object, least: int) -> tuple[Point2d, ...]:
    table = checks.table(function, "points", points, 2)
    if len(table) < least:
        raise ValueError(f"{function} needs at least {least} points, got {len(table)}")
    return tuple([(x, y) for x, y in table.astype(float).tolist()])
