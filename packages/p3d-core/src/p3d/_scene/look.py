"""The look of a shape: what its methods set beside the transform. A plain tuple, since that is cheapest."""

import struct
from typing import Any, TypeAlias

from p3d._scene.color import Color, to_color
from p3d._scene.material import UNFINISHED, Finish

Look: TypeAlias = tuple[bytes, float | None, Finish, tuple[object, ...]]
"""The colour as packed doubles, which join into an array fast; the alpha if set; the finish; (tag,) or ()."""

_RGB = struct.Struct("3d")
_MOST_REMEMBERED = 4096

PLAIN: Look = (_RGB.pack(255, 255, 255), None, UNFINISHED, ())

remembered: dict[Any, Look] = {}


def look_of(function: str, color: Any) -> Look:
    """The look of a new leaf."""
    try:
        return remembered[color]
    except KeyError:
        hashable = True
    except TypeError:
        hashable = False
    look = (_RGB.pack(*to_color(function, color)), None, UNFINISHED, ())
    if hashable:
        if len(remembered) >= _MOST_REMEMBERED:
            remembered.clear()
        remembered[color] = look
    return look


def unpack_color(packed: bytes) -> Color:
    return Color(*_RGB.unpack(packed))
