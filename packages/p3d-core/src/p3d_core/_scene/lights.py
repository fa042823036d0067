"""Lights. They are shapes, so they move and turn with their group."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from p3d_core import checks
from p3d_core._geometry import vec
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.vec import Point, Vec3
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.nodes import Setting
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._surface.color import ColorLike, to_color
from p3d_core._surface.palette import white
from p3d_core._surface.srgb import to_linear

LightKind = Literal["sun", "point", "spot"]
Brightness = tuple[float, float, float]
"""Strength × colour / 255."""

_STRONGEST = 1e30


@dataclass(frozen=True, slots=True)
class LightNode(Setting):
    """A sun, or a lamp at the origin."""

    kind: LightKind
    color: Brightness
    strength: float
    direction: Vec3
    angle: float
    shadows: bool
    imported: bool = False
    """Whether it came with a model. Such a light adds to the implied studio, as it does in a model viewer."""
    softness: float = 0
    inverse_range: float = 0
    takes_tint = True

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.kind if self.kind == "sun" else f"{self.kind}_light"


@dataclass(frozen=True, slots=True)
class AmbientNode(Setting):
    color: Brightness
    strength: float
    name = "ambient"
    takes_tint = True


def in_linear_light(color: Sequence[float], strength: float) -> Brightness:
    """A brightness with its colour decoded from sRGB."""
    r, g, b = _decoded(*[value / (strength or 1) for value in color])
    return strength * r, strength * g, strength * b


# A frame may ask for hundreds of lamps, and numpy is slow for three numbers.
@functools.lru_cache(1024)
def _decoded(*levels: float) -> tuple[float, ...]:
    return tuple(to_linear(np.array(levels)).tolist())


def sun(
    direction: Point = (1, 1.3, 0.6), color: ColorLike = white, strength: float = 0.75, shadows: bool = True
) -> Shape3d:
    """Light from far away. `direction` points at the sun.

    A view with no sun gets this one without shadows, so `sun(strength=0)` makes it night.

    >>> evening = sun((1, 0.3, 0), "orange")
    """
    return _source("sun", "sun", color, strength, vec.direction("sun", "direction", direction), 180, shadows)


def point_light(color: ColorLike, strength: float = 1, shadows: bool = False) -> Shape3d:
    """A lamp at the origin that shines all around. At a distance d it gives `strength` / d².

    >>> bulb = p3d.group3d([point_light("gold", 9), p3d.sphere("gold", 0.1).glowing()]).move(0, 3, 0)
    """
    return _source("point_light", "point", color, strength, Vec3(0.0, -1.0, 0.0), 180, shadows)


@checks.color_first
def spot_light(
    color: ColorLike, direction: Point, angle: float = 30, strength: float = 1, shadows: bool = False
) -> Shape3d:
    """A lamp at the origin that shines along `direction`, and up to `angle` degrees away from it.

    >>> torch = spot_light(p3d.white, (0, -1, 0), angle=20, strength=25, shadows=True).move(0, 5, 0)
    """
    along = vec.direction("spot_light", "direction", direction)
    angle = checks.within("spot_light", "angle", angle, 0, 180)
    return _source("spot_light", "spot", color, strength, along, angle, shadows)


def ambient(strength: float, color: ColorLike = white) -> Shape3d:
    """Light that reaches every face alike. Several add up; a view with none gets 0.25.

    >>> moonlit = ambient(0.3, "lightsteelblue")
    """
    return assemble(AmbientNode(*_brightness("ambient", color, strength)), IDENTITY, PLAIN)


def _source(
    function: str,
    kind: LightKind,
    color: object,
    strength: object,
    direction: Vec3,
    angle: float,
    shadows: object,
) -> Shape3d:
    brightness, casts = _brightness(function, color, strength), checks.flag(function, "shadows", shadows)
    return assemble(LightNode(kind, *brightness, direction, angle, casts), IDENTITY, PLAIN)


def _brightness(function: str, color: object, strength: object) -> tuple[Brightness, float]:
    # An error about "color" adds that the colour comes first, which is true only of lamps.
    r, g, b = to_color(function, color, "color" if function.endswith("light") else "the color")
    scale = min(checks.within(function, "strength", strength, 0), _STRONGEST)
    return (r / 255 * scale, g / 255 * scale, b / 255 * scale), scale
