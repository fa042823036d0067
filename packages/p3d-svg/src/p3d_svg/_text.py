"""Words and labels as `<text>`."""

from xml.sax.saxutils import escape

import numpy as np

from p3d.backend import FlatPolygon, Rect, Text
from p3d_svg._fonts import font_attributes
from p3d_svg._markup import Definitions, colored, number, transform, writable
from p3d_svg._polygons import outlines

_ANCHORS = {"left": "", "center": ' text-anchor="middle"', "right": ' text-anchor="end"'}


def text_element(text: Text, attributes: str) -> str:
    """One `<text>` with a `<tspan>` for each line. `attributes` start with a space."""
    lines = "".join(
        f'<tspan x="0" y="{number(y)}">{escape(writable(line))}</tspan>'
        for line, y in zip(text.lines, text.baselines, strict=True)
        if line
    )
    return (
        f'<text{attributes}{font_attributes(text)}{_ANCHORS[text.align]} xml:space="preserve"'
        f' style="font-kerning:none;font-variant-ligatures:none;white-space:pre">{lines}</text>'
    )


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
    element = text_element(text, transform(matrix) + colored(color) + ' stroke="none"')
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
