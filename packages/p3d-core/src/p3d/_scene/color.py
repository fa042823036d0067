"""Colours: numbers, CSS names and arrays."""

import functools
import warnings
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from p3d import _checks
from p3d._errors import P3dWarning
from p3d._geometry.arrays import Array, Floats


class Color(NamedTuple):
    """Red, green and blue, each from 0 to 255."""

    r: float
    g: float
    b: float


ColorLike: TypeAlias = Sequence[float] | Array | str

# What arithmetic on colours may overshoot 0..255 by.
_ROUNDING = 1e-3


def rgb(r: float, g: float, b: float) -> Color:
    """A colour from red, green and blue, each from 0 to 255. Fractions are kept.

    >>> sky = rgb(135, 206, 235)
    """
    return _checked("rgb", r, g, b)


def to_color(function: str, value: object, name: str = "color") -> Color:
    """A user's colour, in any of its forms."""
    if isinstance(value, str):
        return _from_css(function, name, value)
    if isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim == 1):
        if len(value) == 3 and not isinstance(value[0], tuple | list):
            return _checked(function, value[0], value[1], value[2], f"{name}'s ")
        if len(value) == 4 and np.isscalar(value[0]):
            raise ValueError(
                f"{function}: {name} must be (r, g, b), got 4 numbers: use .fade(alpha) for alpha"
            )
    raise TypeError(
        f"{function}: {name} must be a colour, such as p3d.red, (204, 0, 0) or 'thistle', "
        f"got {_checks.describe(value)}" + (": the colour comes first" if name == "color" else "")
    )


def color_table(function: str, value: object, count: int, per: str) -> Floats:
    """A user's (count, 3) or (count, 4) array of 0..255, as a new one of 0..1."""
    if isinstance(value, list | tuple) and any(isinstance(item, str) for item in value):
        value = [to_color(function, item, "each of colors") for item in value]
    table = _checks.rows(function, "colors", value, count, per, 3, 4)
    low, high = (table.min(), table.max()) if count else (0, 0)
    if not (low >= -_ROUNDING and high <= 255 + _ROUNDING):
        raise ValueError(f"{function}: colors must be from 0 to 255, got {low:g} to {high:g}")
    if table.dtype.kind == "f" and 0 < high <= 1:
        message = f"{function}: colors are all 1 or less, so nearly black: multiply 0..1 colours by 255"
        warnings.warn(message, P3dWarning, stacklevel=3)
    result: Floats = table.astype(np.float32) / np.float32(255)
    return result.clip(0, 1, out=result)


def _checked(function: str, r: object, g: object, b: object, owner: str = "") -> Color:
    channels = []
    for name, value in (("r", r), ("g", g), ("b", b)):
        level = (
            value
            if type(value) is int and 0 <= value <= 255
            else _checks.number(function, owner + name, value)
        )
        if not 0 <= level <= 255:
            if not -_ROUNDING <= level <= 255 + _ROUNDING:
                raise ValueError(f"{function}: {owner}{name} must be from 0 to 255, got {level:g}")
            level = round(level)
        channels.append(level)
    return Color._make(channels)


@functools.lru_cache(1024)
def _from_css(function: str, name: str, text: str) -> Color:
    from PIL import ImageColor

    try:
        r, g, b, *alpha = ImageColor.getrgb(text.strip())
    except ValueError:
        mend = _checks.suggestion(text.lower(), ImageColor.colormap)
        mend = mend or ": use a CSS name such as 'thistle', '#c00' or p3d.rgb(204, 0, 0)"
        raise ValueError(f"{function}: {name} {_checks.describe(text)} is not a colour{mend}") from None
    if alpha and alpha[0] != 255:
        raise ValueError(f"{function}: {name} {text!r} has an alpha: leave it out, and use .fade(alpha)")
    return _checked(function, r, g, b, f"{name}'s ")
