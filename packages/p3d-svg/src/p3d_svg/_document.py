"""A frame as one self-contained SVG file."""

from p3d.backend import Background, Frame, FrameView
from p3d_svg._faces import face_elements
from p3d_svg._hud import hud_elements
from p3d_svg._markup import Definitions, number, paint
from p3d_svg._seams import USUAL_WIDTH
from p3d_svg._textures import Textures


def document(frame: Frame, cropped: bool = False) -> str:
    """The file's text. One unit is one of the frame's pixels, and the same frame gives the same text.

    `cropped` gives each patch only its own part of a texture. That is the same picture, and far faster in resvg,
    which decodes an image wherever it is used. resvg has no mipmaps either, so it is given those of cut-outs.
    """
    defs = Definitions()

    def picture(shown: Frame) -> list[str]:
        gaps = [
            f'<rect x="{x}" y="{y}" width="{w}" height="{h}" fill="#000000"/>' for x, y, w, h in shown.gaps
        ]
        return gaps + [line for view in shown.views for line in _view(view, defs, textures)]

    textures = Textures(defs, picture, cropped)
    body, (width, height) = picture(frame), frame.size
    start = (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{number(width)}" height="{number(height)}" viewBox="0 0 {width} {height}">'
    )
    shared = ["<defs>", *defs.elements(), "</defs>"] if defs.elements() else []
    return "\n".join([start, *shared, *body, "</svg>", ""])


def _view(view: FrameView, defs: Definitions, textures: Textures) -> list[str]:
    x, y, width, height = view.rect
    area = f'width="{width}" height="{height}"'
    clip = defs.define(f'<clipPath id=""><rect {area}/></clipPath>')
    moved = f' transform="translate({x} {y})"' if x or y else ""
    sky = _sky(view.background, defs)
    return [
        f'<g clip-path="url(#{clip})"{moved}>',
        *([f'<rect {area} fill="{sky}"/>'] if sky else []),
        f'<g stroke-width="{USUAL_WIDTH}" stroke-linejoin="bevel">',
        *face_elements(view, defs, textures),
        "</g>",
        *hud_elements(view, defs),
        "</g>",
    ]


def _sky(background: Background, defs: Definitions) -> str | None:
    if background.color is None:
        return None
    bottom = paint([part / 255 for part in background.color])
    if background.top is None:
        return bottom
    top = paint([part / 255 for part in background.top])
    name = defs.define(
        f'<linearGradient id="" x2="0" y2="1"><stop stop-color="{top}"/>'
        f'<stop offset="1" stop-color="{bottom}"/></linearGradient>'
    )
    return f"url(#{name})"
