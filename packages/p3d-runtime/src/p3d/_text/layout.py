"""Fonts, and where lines of text stand: what rasterizers and vector backends must agree on."""

import functools
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from p3d_core._errors import AssetError
from p3d_core._scene2d.forms import LINE_SPACING, Align

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

# The size at which glyphs are measured, and the largest at which they are drawn: larger ones are magnified.
EM = 2048


class Text(NamedTuple):
    """Lines of text about (0, 0), in pixels with Y down. They are set without kerning or ligatures."""

    lines: tuple[str, ...]
    baselines: tuple[float, ...]
    """The Y of each line."""
    size: float
    align: Align
    """Which part of each line is at X = 0: `"left"`, `"center"` or `"right"`."""
    file: str
    """The path of the font."""
    family: str
    style: str
    """As the font names it, such as `"Regular"` or `"Bold Italic"`."""

    @staticmethod
    def of(lines: tuple[str, ...], size: float, align: Align = "center", font: str | None = None) -> "Text":
        """Place lines as `words` does. `font` is a path, or `None` for the built-in font.

        >>> Text.of(("Mars",), 20).family
        'Noto Sans'
        """
        face = load_font(font, EM)
        family, style = face.getname()
        return Text(
            lines, baselines(font, len(lines), size), size, align, str(face.path), family or "", style or ""
        )


def baselines(font: str | None, count: int, size: float) -> tuple[float, ...]:
    """The Y of each of `count` lines, as a block that is centred on 0."""
    ascent, descent = load_font(font, EM).getmetrics()
    first = (ascent - descent) / 2 / EM - LINE_SPACING * (count - 1) / 2
    # A baseline on the edge of a pixel is crisp.
    return tuple([((first + LINE_SPACING * row) * size + 0.5) // 1 for row in range(count)])


@functools.lru_cache(16)
def load_font(path: str | None, size: float) -> "FreeTypeFont":
    from PIL import ImageFont

    path = path or str(resources.files("fontpkg_noto_sans") / "files" / "NotoSans[wdth,wght].ttf")
    try:
        # `truetype` would search the system's fonts, and the other layout is not on every platform.
        return ImageFont.FreeTypeFont(path, size, layout_engine=ImageFont.Layout.BASIC)
    except (OSError, ValueError) as error:
        cause = str(error) if Path(path).is_file() else "there is no such file"
        fix = "font must be the path of a .ttf or .otf file"
        raise AssetError(f"can't load the font {path}: {cause} ({fix})") from None
