"""Words and labels as outlines, which need no font, under invisible text that can be selected."""

from collections.abc import Sequence
from xml.sax.saxutils import escape

import numpy as np

from p3d.backend import Bitmap, FlatPolygon, Rect, Text
from p3d_svg._fonts import font_attributes
from p3d_svg._markup import Definitions, number, paint, transform, writable
from p3d_svg._polygons import outlines

_ALIGN = {"left": 0.0, "center": 0.5, "right": 1.0}
# The size of the font in the units of `Glyph.outline`.
_EM = 1000


def text_element(
    text: Text,
    matrix: Sequence[float],
    color: Sequence[float],
    defs: Definitions,
    tint: Sequence[float] = (1, 1, 1),
    outline: Sequence[float] | None = None,
    width: float = 0,
) -> str:
    """A group of the glyphs, with the text over them. `tint` multiplies the colours of emoji.

    `outline` is the colour of a stroke of `width` under the glyphs.
    """
    letters, images = [], []
    for glyph in text.glyphs():
        if glyph.image is not None:
            images.append(_emoji(_tint(glyph.image, tint), glyph.box, defs))
        elif text.size > 0:
            name = defs.define(f'<path id="" d="{glyph.outline}"/>')
            x, y = (number(place * _EM / text.size, 1) for place in (glyph.x, glyph.y))
            letters.append(f'<use xlink:href="#{name}" x="{x}" y="{y}"/>')
    if outline is not None and letters:
        stroke = f'stroke="{paint(outline)}" stroke-width="{number(width * _EM / text.size)}"'
        letters.insert(
            0, f'<g fill="{paint(outline)}" {stroke} stroke-linejoin="round">{"".join(letters)}</g>'
        )
    # The group fades as one, so that letters which overlap are no darker there.
    opacity = f' opacity="{number(color[3], 3)}"' if color[3] < 1 else ""
    return (
        f'<g{transform(matrix)} fill="{paint(color)}"{opacity} stroke="none">'
        f'<g transform="scale({text.size / _EM:.6g})" shape-rendering="geometricPrecision">{"".join(letters)}</g>'
        f"{''.join(images)}{_selectable(text)}</g>"
    )


def _selectable(text: Text) -> str:
    """An invisible `<text>` with a `<tspan>` for each line, stretched to its glyphs in whatever font shows it."""
    lines = "".join(
        f'<tspan x="{number(-_ALIGN[text.align] * width)}" y="{number(y)}" textLength="{number(width)}"'
        f' lengthAdjust="spacingAndGlyphs" style="unicode-bidi:plaintext">{escape(writable(line))}</tspan>'
        for line, y, width in zip(text.lines, text.baselines, text.widths(), strict=True)
        if line
    )
    return f'<text{font_attributes(text)} fill-opacity="0" xml:space="preserve" style="white-space:pre">{lines}</text>'


def _emoji(image: Bitmap, box: Sequence[float], defs: Definitions) -> str:
    (left, top, right, bottom), (rows, columns) = box, image.pixels.shape[:2]
    matrix = ((right - left) / columns, 0, left, 0, (bottom - top) / rows, top)
    return f'<use xlink:href="#{defs.image(image)}"{transform(matrix)}/>'


def _tint(image: Bitmap, color: Sequence[float]) -> Bitmap:
    return Bitmap.of(np.rint(image.pixels * np.clip([*color[:3], 1], 0, 1)).astype(np.uint8))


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
    tint, haze = detail[0, 3:6], detail[0, 7:]
    color = [*(tint * texture.label.color / 255 + haze).tolist(), float(detail[0, 6])]
    text = Text.of(texture.label.lines, texture.label.size * height)
    element = text_element(text, matrix, color, defs, (tint + haze).tolist())
    if not any(_is_cut(piece, rect) for piece in pieces):
        return element
    clip = defs.define(f'<clipPath id=""><path d="{outlines(pieces)}"/></clipPath>')
    return f'<g clip-path="url(#{clip})">{element}</g>'


def _is_cut(piece: FlatPolygon, rect: Rect) -> bool:
    """Whether one of its sides is neither on the rim of the label nor beyond the view."""
    assert piece.detail is not None
    uv, points = piece.detail[:, 1:3], np.array(piece.points)
    corners = np.hstack([uv < 1e-5, uv > 1 - 1e-5, points <= 0, points >= (rect.width, rect.height)])
    return not (corners & np.roll(corners, 1, axis=0)).any(axis=1).all()
