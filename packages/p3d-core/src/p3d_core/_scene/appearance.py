"""The appearance of a shape: what its methods set beside the transform. A plain tuple, since that is cheapest."""

import struct
from typing import Any, TypeAlias

import numpy as np

from p3d_core._geometry.arrays import Doubles
from p3d_core._surface.color import Color, parse_color
from p3d_core._surface.material import UNFINISHED, Finish

Appearance: TypeAlias = tuple[bytes, float | None, Finish, tuple[object, ...]]
"""The colour as packed doubles, which join into an array fast; the alpha if set; the finish; (tag,) or ().

A group's colour multiplies those of its leaves.
"""

_RGB = struct.Struct("3d")
_MOST_REMEMBERED = 4096

WHITE = _RGB.pack(255, 255, 255)
PLAIN: Appearance = (WHITE, None, UNFINISHED, ())

_remembered: dict[Any, Appearance] = {}
"""By colour. `(1, 0, 0)` equals `(1.0, 0, 0)` but means another, so such tuples are kept with their types."""


def appearance_of(function: str, color: Any) -> Appearance:
    """The appearance of a new leaf."""
    try:
        return _remembered[color]
    except KeyError:
        typed = (type(color), *map(type, color), color) if isinstance(color, tuple) else color
        if known := _remembered.get(typed):
            return known
    except TypeError:
        typed = None
    paint, alpha = parse_color(function, color)
    look = (_RGB.pack(*paint), alpha, UNFINISHED, ())
    if typed is not None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        if isinstance(color, str) or (len(color) == 3 and not 0 < max(color) < 2):
            _remembered[color] = look
        elif max(paint) != 1 and alpha != 1 / 255:  # The others are warned of, wherever they are used.
            _remembered[typed] = look
    return look


def is_remembered(color: object) -> bool:
    """Whether every colour that equals this one has its appearance."""
    try:
        return color in _remembered
    except TypeError:
        return False


def unpack_color(packed: bytes) -> Color:
    return Color(*_RGB.unpack(packed))


def tinted(color: bytes, tint: bytes) -> bytes:
    """The product of two packed colours."""
    if tint == WHITE:
        return color
    (r, g, b), (x, y, z) = _RGB.unpack(color), _RGB.unpack(tint)
    return _RGB.pack(r * x / 255, g * y / 255, b * z / 255)


def fractions(packed: bytes) -> Doubles:
    """Red, green and blue, from 0 to 1."""
    return np.frombuffer(packed) / 255
