"""The HUD as shapes, images and text."""

import math

from p3d.backend import Figure, FrameView, Rect, Sampler, Sprite, hud_figures
from p3d_svg._clipping import clipped
from p3d_svg._markup import Definitions, colored, number, transform
from p3d_svg._polygons import SHARP
from p3d_svg._text import text_element

# In pixels. resvg draws wrongly, or panics, when a shape reaches much farther than this.
_FAR = 30_000


def hud_elements(view: FrameView, defs: Definitions) -> list[str]:
    """An element for each leaf that is seen, in pixels from the view's top left."""
    figures = zip(hud_figures(view), view.sprites, strict=True)
    return [_element(_within_reach(figure, sprite, view.rect), defs) for figure, sprite in figures]


def _within_reach(figure: Figure, sprite: Sprite, rect: Rect) -> Figure:
    """A figure that looks the same inside the view, but has no huge coordinates."""
    a, b, x, c, d, y = figure.matrix
    points, (w, h) = figure.points, figure.size
    extent = max(w, h, figure.width, figure.text.size if figure.text else 0)
    if max(abs(x), abs(y), extent, *(math.hypot(*point) for point in points)) < _FAR:
        return figure
    if figure.kind == "rectangle":
        points = ((-w / 2, -h / 2), (w / 2, -h / 2), (w / 2, h / 2), (-w / 2, h / 2))
    if not points or figure.width > _FAR / 10:
        return _as_pixels(sprite)
    is_line, margin = figure.kind == "line", figure.width + 2
    outline = [(a * u + b * v + x, c * u + d * v + y) for u, v in points + (() if is_line else points[:1])]
    points = clipped(outline, (-margin, -margin), (rect.width + margin, rect.height + margin))
    return Figure(
        "line" if is_line else "polygon", (1, 0, 0, 0, 1, 0), figure.color, points=points, width=figure.width
    )


def _as_pixels(sprite: Sprite) -> Figure:
    """A huge curve, letter or image, of which the sprite holds only what is seen."""
    (a, b, x, c, d, y), (height, width) = sprite.matrix, sprite.bitmap.pixels.shape[:2]
    matrix = (a, b, x + (a * width + b * height) / 2, c, d, y + (c * width + d * height) / 2)
    return Figure(
        "image", matrix, (1, 1, 1, sprite.alpha), (width, height), image=Sampler(sprite.bitmap, True)
    )


def _element(figure: Figure, defs: Definitions) -> str:
    if figure.kind == "image":
        return _image(figure, defs)
    if figure.text is not None:
        return text_element(
            figure.text, figure.matrix, figure.color, defs, outline=figure.outline, width=figure.width
        )
    # The HUD has smooth edges even in a picture that is not antialiased.
    place = transform(figure.matrix) + ' shape-rendering="geometricPrecision"'
    if figure.kind == "line":
        closed = figure.points[:1] == figure.points[-1:]
        stroke = (
            f'{colored(figure.color, "stroke")} stroke-width="{number(figure.width)}" stroke-linejoin="round"'
        )
        return f'<{"polygon" if closed else "polyline"}{_points(figure)}{place} fill="none"{stroke}/>'
    style = place + colored(figure.color)
    if figure.kind == "polygon":
        return f"<polygon{_points(figure)}{style}/>"
    width, height = figure.size
    if figure.kind == "rectangle":
        corner = f'x="{number(-width / 2)}" y="{number(-height / 2)}"'
        return f'<rect {corner} width="{number(width)}" height="{number(height)}"{style}/>'
    if width == height:
        return f'<circle r="{number(width / 2)}"{style}/>'
    return f'<ellipse rx="{number(width / 2)}" ry="{number(height / 2)}"{style}/>'


def _points(figure: Figure) -> str:
    return ' points="' + " ".join(f"{number(x)},{number(y)}" for x, y in figure.points) + '"'


def _image(figure: Figure, defs: Definitions) -> str:
    assert figure.image is not None
    (a, b, x, c, d, y), (width, height), alpha = figure.matrix, figure.size, figure.color[3]
    rows, columns = figure.image.bitmap.pixels.shape[:2]
    x, y = x - (a * width + b * height) / 2, y - (c * width + d * height) / 2
    across, down = width / columns, height / rows
    style = transform((a * across, b * down, x, c * across, d * down, y))
    if alpha < 1:
        style += f' opacity="{number(alpha, 3)}"'
    if not figure.image.smooth:
        style += f" {SHARP}"
    return f'<use xlink:href="#{defs.image(figure.image.bitmap)}"{style}/>'
