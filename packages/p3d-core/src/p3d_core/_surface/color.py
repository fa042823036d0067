"""Colours: numbers, names and arrays."""

import functools
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from p3d_core import checks
from p3d_core._errors import warn
from p3d_core._geometry.arrays import Array, Floats
from p3d_core._surface.css import CSS_NAMES, parse_css
from p3d_core._surface.palette import PALETTE
from p3d_core._surface.palette import Color as Color

ColorLike: TypeAlias = Sequence[float] | Array | str
"""A colour in any form that a shape takes: a `Color`, a name, or three or four numbers."""

# What arithmetic on colours may overshoot 0..255 by, and 0..1.
_ROUNDING = 1e-3
_ONE = 1 + _ROUNDING / 255
_FLOATS = (float, np.floating)


def rgb(r: float, g: float, b: float) -> Color:
    """A colour from red, green and blue, each from 0 to 255. They need not be whole numbers.

    It never reads them as fractions of 1, so use it for a computed colour that fades to black.

    >>> sky = rgb(135, 206, 235)
    """
    color = _checked("rgb", r, g, b)
    # A fade passes through such values too, but hardly ever through ones as round as people type.
    if 0 < max(color) <= 1 and (max(color) == 1 or all(round(level, 2) == level for level in color)):
        warn("rgb takes 0 to 255, so this colour is nearly black: for 0 to 1, write a plain (1.0, 0.5, 0.0)")
    return color


def parse_color(function: str, value: Any, name: str = "color") -> tuple[Color, float | None]:
    """A user's colour in any of its forms, and its alpha from 0 to 1 unless it is opaque."""
    if isinstance(value, str):
        return _named(function, name, value)
    if type(value) is Color:
        return _checked(function, value.r, value.g, value.b, f"{name}'s "), None
    is_row = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim == 1)
    if not is_row or len(value) not in (3, 4) or isinstance(value[0], tuple | list):
        raise TypeError(
            f"{function}: {name} must be a colour, such as p3d.red, (204, 0, 0) or 'thistle', "
            f"got {checks.describe(value)}{checks.scene_hint(value) or _comes_first(function, name)}"
        )
    color = _checked(function, value[0], value[1], value[2], f"{name}'s ")
    alpha = _level(function, f"{name}'s alpha", value[3]) if len(value) == 4 else None
    if max(*color, alpha or 0) <= _ONE and any(isinstance(level, _FLOATS) for level in value):
        color = Color._make([min(level * 255, 255) for level in color])
    elif alpha is None or alpha > _ONE or not isinstance(value[3], _FLOATS):
        if getattr(value, "dtype", None) != np.uint8:
            _warn_of_ones(function, name, max(color), alpha)
        alpha = alpha and alpha / 255
    return color, None if alpha is None or alpha >= 1 else alpha


def to_color(function: str, value: object, name: str = "color") -> Color:
    """A user's colour, for something that can't be faded."""
    color, alpha = parse_color(function, value, name)
    if alpha is not None:
        raise ValueError(
            f"{function}: {name} can't be translucent, got an alpha of {alpha:.3g}: leave it out"
        )
    return color


def color_table(function: str, value: Any, count: int, per: str) -> tuple[Floats, Array | None]:
    """A user's colours as a new (count, 3) or (count, 4) array of 0..1, and which rows are missing, if any."""
    exact = getattr(value, "dtype", None) == np.uint8
    if not hasattr(value, "__len__") and hasattr(value, "__iter__"):
        value = list(value)
    if isinstance(value, list | tuple) and _is_mixed(value):
        value, exact = _levels_of_each(function, value), True
    table, missing = checks.rows(function, "colors", value, count, per, 3, 4), None
    if not count:
        return table.astype(np.float32), None
    # A mask turns integers into floats, with NaN.
    is_float = (np.ma.asarray(value) if checks.is_masked(value) else table).dtype.kind == "f"
    low, high = table.min(), table.max()
    if np.isnan(low):
        missing = np.isnan(table).any(axis=1)
        table = np.where(missing[:, None], 0, table)
        low, high = table.min(), table.max()
    if not (low >= -_ROUNDING and high <= 255 + _ROUNDING):
        raise ValueError(f"{function}: colors must be from 0 to 255, or 0.0 to 1.0, got {low:g} to {high:g}")
    full = np.full(table.shape[1], 255, np.float32)
    alpha = table[:, 3].max() if table.shape[1] == 4 else None
    if not exact and is_float and high <= _ONE:
        full[:] = 1
    elif not exact and is_float and alpha is not None and alpha <= _ONE:
        full[3] = 1
    elif not exact:
        _warn_of_ones(function, "colors", high if alpha is None else table[:, :3].max(), alpha)
    result: Floats = table.astype(np.float32) / full
    return result.clip(0, 1, out=result), missing


def _is_mixed(colors: Sequence[Any]) -> bool:
    """Whether a list holds colours that are not to be read as the rows of one array."""
    kinds = set(map(type, colors))
    if Color in kinds or any(issubclass(kind, str) for kind in kinds):
        return True
    if not kinds <= {tuple, list}:
        return False
    if set(map(len, colors)) == {3, 4}:
        return True
    # Such as [(1, 0.5, 0), (255, 0, 0)]. A computed ramp has floats in every row but a black one.
    types = set(map(type, chain.from_iterable(colors)))
    return {int, float} <= types and any(set(map(type, row)) == {int} and max(row) > 1 for row in colors)


def _levels_of_each(function: str, colors: Sequence[Any]) -> Sequence[Sequence[float]]:
    if set(map(type, colors)) == {Color}:
        return colors
    each = [parse_color(function, item, "each of colors") for item in colors]
    if all(alpha is None for _, alpha in each):
        return [color for color, _ in each]
    return [(*color, 255 if alpha is None else 255 * alpha) for color, alpha in each]


def _warn_of_ones(function: str, name: str, brightest: float, alpha: float | None) -> None:
    """For colours that were read as 0..255, where a 1 was most likely meant as full."""
    if brightest == 1:
        warn(f"{function}: {name} is read as 0 to 255, so it is nearly black: write 255, or (1.0, 0.0, 0.0)")
    elif alpha == 1:
        warn(f"{function}: a whole alpha is read as 0 to 255, so 1 is nearly invisible: write 1.0 or 255")


def _comes_first(function: str, name: str) -> str:
    return f": the colour comes first, as in {function}(p3d.red, ...)" if name == "color" else ""


def _checked(function: str, r: object, g: object, b: object, owner: str = "") -> Color:
    return Color(
        _level(function, owner + "r", r), _level(function, owner + "g", g), _level(function, owner + "b", b)
    )


def _level(function: str, name: str, value: object) -> float:
    if type(value) is int and 0 <= value <= 255:
        return value
    level = checks.number(function, name, value)
    if 0 <= level <= 255:
        return level
    if not -_ROUNDING <= level <= 255 + _ROUNDING:
        raise ValueError(f"{function}: {name} must be from 0 to 255, got {level:g}")
    return round(level)


@functools.lru_cache(1024)
def _named(function: str, name: str, text: str) -> tuple[Color, float | None]:
    """CSS's meaning comes first, then the palette's constant, then CSS's name with the words joined."""
    words = re.split(r"[\s_-]+", text.strip().lower())
    if words[0] not in CSS_NAMES and (constant := PALETTE.get("_".join(words))):
        return constant, None
    parsed = parse_css("".join(words) if "".join(words) in CSS_NAMES else text.strip().lower())
    if parsed is None:
        fix = checks.suggestion("".join(words), CSS_NAMES)
        if function in ("words", "label3d"):
            fix += _comes_first(function, name).replace(":", " Note that" if fix else ":", 1)
        fix = fix or ": use a CSS name such as 'thistle', '#c00' or p3d.rgb(204, 0, 0)"
        raise ValueError(f"{function}: {name} {checks.describe(text)} is not a colour{fix}")
    r, g, b, alpha = parsed
    return _checked(function, r, g, b, f"{name}'s "), max(alpha, 0) if alpha < 1 else None
