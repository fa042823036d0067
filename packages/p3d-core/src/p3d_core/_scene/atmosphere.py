"""Shapes that are no geometry, but set how their view looks."""

from dataclasses import dataclass

from p3d_core import checks
from p3d_core._geometry.affine import IDENTITY
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.nodes import Setting
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._scene2d.primitives import Shape2d, Shapes2d, grouped
from p3d_core._surface.color import Color, ColorLike, to_color


@dataclass(frozen=True, slots=True)
class Background:
    """What shows behind everything in a view."""

    color: Color | None
    """0..255, or `None` for transparent."""
    top: Color | None = None
    """If given, the colour at the top edge of the view. It runs evenly to `color` at the bottom edge."""


@dataclass(frozen=True, slots=True)
class Fog:
    """At a distance d from the eye, (d − start) / (end − start) of a colour is replaced by the fog's."""

    color: Color
    """0..255."""
    start: float
    end: float
    """More than `start`. Both are in world units."""


@dataclass(frozen=True, slots=True)
class BackgroundNode(Setting):
    background: Background
    name = "background"


@dataclass(frozen=True, slots=True)
class FogNode(Setting):
    fog: Fog
    name = "fog"


@dataclass(frozen=True, slots=True)
class HudNode(Setting):
    shape: Shape2d
    name = "hud"
    on_screen = True


def background(color: ColorLike | None, top: ColorLike | None = None) -> Shape3d:
    """The colour behind everything: white if there is none, and transparent for `None`. The last one wins.

    With `top`, it is a sky that runs from `color` at the bottom of the view to `top`.

    >>> sky = background("white", top="skyblue")
    """
    if color is None and top is not None:
        raise ValueError("background: a transparent background has no top: give a colour for the bottom too")
    bottom = None if color is None else to_color("background", color)
    sky = None if top is None else to_color("background", top, "top")
    return assemble(BackgroundNode(Background(bottom, sky)), IDENTITY, PLAIN)


@checks.color_first
def fog(color: ColorLike, start: float, end: float) -> Shape3d:
    """Things fade into `color` from `start` units away from the eye, and are gone at `end`. The last one wins.

    The background is not fogged, so give it the same colour.

    >>> mist = [fog("lavender", 10, 60), background("lavender")]
    """
    paint, start, end = (
        to_color("fog", color),
        checks.finite("fog", "start", start),
        checks.finite("fog", "end", end),
    )
    if end <= start:
        raise ValueError(f"fog: end must be more than start ({start:g}), got {end:g}")
    return assemble(FogNode(Fog(paint, start, end)), IDENTITY, PLAIN)


def hud(shape2d: Shapes2d) -> Shape3d:
    """2D shapes, one or in nested lists, drawn over the view in its screen coordinates.

    `move`, `rotate_z` and `scale` act on it in logical pixels, but a group around it only fades it.

    >>> score = hud(p3d.words(p3d.black, "Score: 3").move(0, 300))
    """
    if isinstance(shape2d, str):
        raise TypeError("hud: got a string: make a 2D shape of it, as in p3d.hud(p3d.words(p3d.black, 'Hi'))")
    return assemble(
        HudNode(shape2d if isinstance(shape2d, Shape2d) else grouped("hud", shape2d)), IDENTITY, PLAIN
    )
