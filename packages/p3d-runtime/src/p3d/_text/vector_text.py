"""`Text` and `Glyph`: text as vector backends get it."""

import functools
from typing import TYPE_CHECKING, NamedTuple

from p3d_core._frame.bitmap import Bitmap
from p3d_core._scene2d.forms import Align

# The rest of the folder is imported at its first use, to keep `import p3d` quick.
if TYPE_CHECKING:
    from p3d._text.font import Font
    from p3d._text.layout import PlacedGlyph


class Glyph(NamedTuple):
    """One glyph of a `Text`, in its pixels with Y down."""

    x: float
    y: float
    """With `x`, the start of its baseline."""
    outline: str
    """SVG path data about that point, in thousandths of the text's size, to fill by the nonzero rule."""
    box: tuple[float, float, float, float]
    """The left, top, right and bottom of its ink."""
    image: Bitmap | None
    """For a colour emoji, the picture that fills `box` in place of an outline."""


class Text(NamedTuple):
    """Lines of text about (0, 0), in pixels with Y down. `glyphs()` gives them as p3d draws them."""

    lines: tuple[str, ...]
    baselines: tuple[float, ...]
    """The Y of each line."""
    size: float
    align: Align
    """Which part of each line is at X = 0: `"left"`, `"center"` or `"right"`."""
    file: str
    """The path of the font. Other fonts stand in for the characters that it lacks."""
    family: str
    style: str
    """As the font names it, such as `"Regular"` or `"Bold Italic"`."""

    @staticmethod
    def of(lines: tuple[str, ...], size: float, align: Align = "center", font: str | None = None) -> "Text":
        """Place lines as `words` does. `font` is a path, or `None` for the built-in font.

        >>> Text.of(("Mars",), 20).family
        'Noto Sans'
        """
        from p3d._text.font_files import load_font
        from p3d._text.layout import baselines

        face = load_font(font)
        return Text(lines, baselines(face, len(lines), size), size, align, face.path, face.family, face.style)

    def glyphs(self) -> list[Glyph]:
        """The glyphs that have ink: shaped, in their order on the screen, and from whichever font has them.

        >>> len(Text.of(("to Mars",), 20).glyphs())
        6
        """
        glyphs = []
        for font, number, x, y, left, top, right, bottom in self._lay_out()[0]:
            picture = font.picture(number, self.size)
            outline, image = (_path_data(font, number), None) if picture is None else ("", Bitmap.of(picture))
            glyphs.append(Glyph(x, y, outline, (left, top, right, bottom), image))
        return glyphs

    def widths(self) -> list[float]:
        """The width of each line.

        >>> Text.of(("Mars", ""), 1000).widths()[1]
        0.0
        """
        return self._lay_out()[1]

    def _lay_out(self) -> "tuple[list[PlacedGlyph], list[float]]":
        from p3d._text.font_files import load_font
        from p3d._text.layout import lay_out

        font = load_font(None if self.file == load_font(None).path else self.file)
        return lay_out(font, self.lines, self.baselines, self.size, self.align)


@functools.lru_cache(2048)
def _path_data(font: "Font", glyph: int) -> str:
    parts = []
    for contour in font.outline(glyph):
        for i, points in enumerate(contour):
            numbers = " ".join([f"{round(1000 * value, 1) + 0.0:g}" for point in points for value in point])
            parts.append(("LQC"[len(points) - 1] if i else "M") + numbers)
        parts.append("Z")
    return "".join(parts)
