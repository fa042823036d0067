"""Words and labels as `<text>`, and the fonts that they need."""

import re
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from p3d.backend import FlatPolygon, Frame, Rect, Text, hud_figures
from p3d_svg._markup import Definitions, number, paint

# XML 1.0 has no way to write these, not even as character references.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENDS_CSS_STRING = re.compile(r"['\\\n\r]")
_ANCHORS = {"left": "", "center": ' text-anchor="middle"', "right": ' text-anchor="end"'}
# The first of these that a style's name holds gives its weight.
_WEIGHTS = {
    "thin": 100,
    "extralight": 200,
    "light": 300,
    "medium": 500,
    "semibold": 600,
    "extrabold": 800,
    "bold": 700,
    "black": 900,
}


def font_files(frame: Frame) -> list[str]:
    """The built-in font, then those of the frame's own words."""
    return list(dict.fromkeys([Text.of((), 1).file, *_fonts(frame)]))


def _fonts(frame: Frame) -> Iterator[str]:
    for view in frame.views:
        yield from (figure.text.file for figure in hud_figures(view) if figure.text)
        for batch in view.batches:
            if batch.texture and batch.texture.frame:
                yield from _fonts(batch.texture.frame)


def text_element(text: Text, attributes: str) -> str:
    """One `<text>` with a `<tspan>` for each line. `attributes` start with a space."""
    lines = "".join(
        f'<tspan x="0" y="{number(y)}">{escape(_writable(line))}</tspan>'
        for line, y in zip(text.lines, text.baselines, strict=True)
        if line
    )
    return (
        f'<text{attributes}{_font(text)}{_ANCHORS[text.align]} xml:space="preserve"'
        f' style="font-kerning:none;font-variant-ligatures:none;white-space:pre">{lines}</text>'
    )


def placed(matrix: Sequence[float]) -> str:
    """The `transform` attribute, with a space before it, for a matrix that is written row by row."""
    a, b, x, c, d, y = matrix
    linear = " ".join(number(each, 6) for each in (a, c, b, d))
    move = f"{number(x)} {number(y)}"
    return (
        f' transform="translate({move})"' if linear == "1 0 0 1" else f' transform="matrix({linear} {move})"'
    )


def colored(color: Sequence[float], part: str = "fill") -> str:
    """The attributes, with a space before them, that paint the fill or the stroke in RGBA."""
    return f' {part}="{paint(color)}"' + (f' {part}-opacity="{number(color[3], 3)}"' if color[3] < 1 else "")


def label_element(pieces: list[FlatPolygon], defs: Definitions, rect: Rect) -> str:
    """The text of a `label3d`, clipped to these pieces of its face if more than the view's `rect` cut them."""
    texture = pieces[0].batch.texture
    assert texture is not None
    assert texture.label is not None
    height, width = texture.bitmap.pixels.shape[:2]
    points = np.concatenate([piece.points for piece in pieces])
    detail = np.concatenate([piece.detail for piece in pieces if piece.detail is not None])
    # A label faces the camera, so its texture lies evenly on the screen.
    texels = np.column_stack([(detail[:, 1:3] - 0.5) * (width, height), np.ones(len(points))])
    matrix = np.linalg.lstsq(texels, points)[0].T.ravel().tolist()
    color = [*(detail[0, 3:6] + detail[0, 7:]).tolist(), float(detail[0, 6])]
    text = Text.of(texture.label.lines, texture.label.size * height)
    element = text_element(text, placed(matrix) + colored(color) + ' stroke="none"')
    if not any(_is_cut(piece, rect) for piece in pieces):
        return element
    outline = "".join(
        "M" + " ".join(f"{number(x)},{number(y)}" for x, y in piece.points) + "Z" for piece in pieces
    )
    clip = defs.define(lambda name: f'<clipPath id="{name}"><path d="{outline}"/></clipPath>')
    return f'<g clip-path="url(#{clip})">{element}</g>'


def _is_cut(piece: FlatPolygon, rect: Rect) -> bool:
    """Whether one of its sides is neither on the rim of the label nor beyond the view."""
    assert piece.detail is not None
    uv, points = piece.detail[:, 1:3], np.array(piece.points)
    corners = np.hstack([uv < 1e-5, uv > 1 - 1e-5, points <= 0, points >= (rect.width, rect.height)])
    return not (corners & np.roll(corners, 1, axis=0)).any(axis=1).all()


def _font(text: Text) -> str:
    family = _ENDS_CSS_STRING.sub(lambda found: f"\\{ord(found[0]):x} ", _writable(text.family))
    generic = "monospace" if "mono" in family.lower() else "sans-serif"
    families = quoteattr(f"'{family}', {generic}")
    style = re.sub("[ -]", "", text.style.lower())
    weight = next((f' font-weight="{value}"' for name, value in _WEIGHTS.items() if name in style), "")
    slant = next((f' font-style="{name}"' for name in ("italic", "oblique") if name in style), "")
    return f' font-family={families} font-size="{number(text.size, 3)}"{weight}{slant}'


def _writable(text: str) -> str:
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)
