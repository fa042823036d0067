"""The HUD as shapes, images and text that an editor can change."""

from p3d.backend import Figure, FrameView, hud_figures
from p3d_svg._markup import Definitions, colored, number, placed
from p3d_svg._polygons import SHARP
from p3d_svg._text import text_element


def hud_elements(view: FrameView, defs: Definitions) -> list[str]:
    """An element for each leaf that is seen, in pixels from the view's top left."""
    return [_element(figure, defs) for figure in hud_figures(view)]


def _element(figure: Figure, defs: Definitions) -> str:
    if figure.kind == "image":
        return _image(figure, defs)
    if figure.text is not None:
        return text_element(figure.text, placed(figure.matrix) + colored(figure.color))
    # The HUD has smooth edges even in a picture that is not antialiased.
    place = placed(figure.matrix) + ' shape-rendering="geometricPrecision"'
    if figure.kind == "line":
        closed = figure.points[0] == figure.points[-1]
        stroke = (
            f'{colored(figure.color, "stroke")} stroke-width="{number(figure.width)}" stroke-linejoin="round"'
        )
        return f'<{"polygon" if closed else "polyline"}{_points(figure)}{place} fill="none"{stroke}/>'
    look = place + colored(figure.color)
    if figure.kind == "polygon":
        return f"<polygon{_points(figure)}{look}/>"
    width, height = figure.size
    if figure.kind == "rectangle":
        corner = f'x="{number(-width / 2)}" y="{number(-height / 2)}"'
        return f'<rect {corner} width="{number(width)}" height="{number(height)}"{look}/>'
    if width == height:
        return f'<circle r="{number(width / 2)}"{look}/>'
    return f'<ellipse rx="{number(width / 2)}" ry="{number(height / 2)}"{look}/>'


def _points(figure: Figure) -> str:
    return ' points="' + " ".join(f"{number(x)},{number(y)}" for x, y in figure.points) + '"'


def _image(figure: Figure, defs: Definitions) -> str:
    assert figure.image is not None
    (a, b, x, c, d, y), (width, height), alpha = figure.matrix, figure.size, figure.color[3]
    rows, columns = figure.image.bitmap.pixels.shape[:2]
    x, y = x - (a * width + b * height) / 2, y - (c * width + d * height) / 2
    across, down = width / columns, height / rows
    look = placed((a * across, b * down, x, c * across, d * down, y))
    if alpha < 1:
        look += f' opacity="{number(alpha, 3)}"'
    if not figure.image.smooth:
        look += f" {SHARP}"
    return f'<use xlink:href="#{defs.image(figure.image.bitmap)}"{look}/>'
