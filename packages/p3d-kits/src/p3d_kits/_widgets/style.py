"""`Style`, and the colours and lengths that follow from it."""

import functools
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import p3d
from p3d_core.checks import describe, positive, within
from p3d_kits._values import levels

Rgb = tuple[float, ...]
_DARK, _LIGHT = (28, 32, 42), (240, 242, 247)


@dataclass(frozen=True, slots=True)
class Style:
    """How a `Panel` looks. The shades of its controls are mixed from these colours.

    >>> paper = Style(background="ivory", accent="teal", size=22, corner=0)
    """

    background: Any = _DARK
    """It may be translucent. With `None` the controls float over the scene."""
    text: Any = None
    """By default light on a dark background, and dark on a light one."""
    accent: Any = (43, 108, 230)
    """Of what is chosen, filled or switched on."""
    size: float = 18
    """Of the text, in logical pixels. All lengths follow it."""
    font: str | PathLike[str] | None = None
    corner: float = 8
    """The radius of a control's corners."""

    def __post_init__(self) -> None:
        for name in ("background", "text", "accent"):
            if getattr(self, name) is not None or name == "accent":
                object.__setattr__(self, name, levels("Style", getattr(self, name), name))
        object.__setattr__(self, "size", positive("Style", "size", self.size))
        object.__setattr__(self, "corner", within("Style", "corner", self.corner, 0))
        if self.font is not None:
            if not isinstance(self.font, str | PathLike):
                raise TypeError(f"Style: font must be the path of a font file, got {describe(self.font)}")
            object.__setattr__(self, "font", str(Path(self.font).expanduser().absolute()))


def mix(color: Rgb, other: Rgb, share: float) -> p3d.Color:
    return p3d.Color(*(round(a + (b - a) * share) for a, b in zip(color[:3], other[:3], strict=True)))


def is_dark(color: Rgb) -> bool:
    return 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2] < 140


class Theme:
    """What controls draw with. Lengths are whole pixels, so that edges are sharp."""

    def __init__(self, style: Style) -> None:
        self.style, self.size, self.corner = style, style.size, style.corner
        base = style.background or (_DARK if style.text is None or not is_dark(style.text) else _LIGHT)
        self.base, self.accent = p3d.Color(*base[:3]), p3d.Color(*style.accent[:3])
        self.text = p3d.Color(*(style.text or (_LIGHT if is_dark(base) else _DARK))[:3])
        self.on_accent = p3d.white if is_dark(self.accent) else p3d.Color(*_DARK)
        self.ring = mix(self.accent, self.text, 0.45 if is_dark(base) else 0.2)
        self.well = mix(base, p3d.black, 0.3) if is_dark(base) else mix(base, p3d.white, 0.8)
        # At the default size a control is 44 pixels high, which a finger can hit.
        self.row, self.line = self.ems(2.45), self.ems(1.3)
        self.padding, self.inset, self.gap = self.ems(0.9), self.ems(0.7), self.ems(0.45)

    def ems(self, count: float) -> int:
        """An even number of pixels, so that its half is whole."""
        return 2 * max(round(count * self.size / 2), 1)

    def shade(self, share: float) -> p3d.Color:
        """From the background at 0 to the text at 1."""
        return mix(self.base, self.text, share)

    def words(
        self,
        color: Rgb,
        text: str,
        align: Literal["left", "center", "right"] = "center",
        width: float | None = None,
        size: float | None = None,
        outline: Rgb | None = None,
    ) -> p3d.Shape2d:
        size, width = size or self.size, None if width is None else max(width, self.size)
        return p3d.words(
            color, text, size=size, align=align, font=self.style.font, width=width, outline=outline
        )

    def width_of(self, text: str, size: float | None = None) -> float:
        return _measured(self, text, None, size)[0]

    def height_of(self, text: str, width: float, size: float | None = None) -> int:
        """When it is wrapped to `width`."""
        return 2 * round(_measured(self, text, width, size)[1] / 2)


@functools.lru_cache(32)
def theme_of(style: Style) -> Theme:
    return Theme(style)


@functools.lru_cache(4096)
def _measured(theme: Theme, text: str, width: float | None, size: float | None) -> tuple[float, float]:
    (left, bottom), (right, top) = theme.words(p3d.black, text, width=width, size=size).bounds() or (
        (0, 0),
        (0, 0),
    )
    return right - left, top - bottom
