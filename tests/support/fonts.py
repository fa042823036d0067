"""Fonts for tests: Debian's, and small ones that are made to order."""

from pathlib import Path

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

NOTO = Path("/usr/share/fonts/truetype/noto")
CJK = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
EMOJI = NOTO / "NotoColorEmoji.ttf"
SCRIPTS = ["→ ★ ♥ ✓ ∈", "مرحبا 123", "a שלום (b)", "क्षत्रिय தமிழ்", "你好 かな 한글", "Go 🎮 👍🏽"]

needs_system_fonts = pytest.mark.skipif(
    not all(path.exists() for path in (NOTO / "NotoSansArabic-Regular.ttf", EMOJI, CJK)),
    reason="needs Debian's fonts-noto-core, fonts-noto-color-emoji and fonts-wqy-microhei",
)


def block_font(path, chars, width=500, colors=None):
    """A font of 1,000 units, in which each of `chars` is a block, `width` wide and 600 high, and advances by 1,000.

    With two RGBA `colors`, the block has the first, and its lower half the second.
    """

    def block(height):
        pen = TTGlyphPen(None)
        pen.moveTo((0, 0))
        for point in (0, height), (width, height), (width, 0):
            pen.lineTo(point)
        pen.closePath()
        return pen.glyph()

    glyphs = {".notdef": block(100), "block": block(600), "whole": block(600), "half": block(300)}
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, chars), "block"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Blocks", "styleName": "Regular"})
    builder.setupPost()
    if colors:
        builder.setupCOLR({"block": [("whole", 0), ("half", 1)]})
        builder.setupCPAL([colors])
    builder.font.recalcTimestamp = False
    builder.updateHead(created=2**32, modified=2**32)
    builder.save(path)
    return path
