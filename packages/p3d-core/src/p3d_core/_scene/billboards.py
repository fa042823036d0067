"""Pictures and words in the world that are unlit, and face the camera of each view."""

from p3d_core import checks
from p3d_core._geometry.solids import unit_sheet
from p3d_core._scene.appearance import PLAIN, Look, look_of
from p3d_core._scene.nodes import Surface
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._scene2d.primitives import text_lines
from p3d_core._surface.color import ColorLike
from p3d_core._surface.material import finish_of
from p3d_core._surface.texture import TextSource, Texture, TextureLike, to_texture

_SHEET = unit_sheet()
_UNLIT = finish_of("billboard", glow=1, two_sided=True)


def billboard(src: TextureLike, width: float, height: float) -> Shape3d:
    """An image, centred on the origin, that always faces the camera. With `instances` it makes particles.

    >>> marker = billboard(p3d.checker(p3d.red, p3d.white, 2), 1, 1).move(0, 2, 0)
    """
    body = Surface("billboard", _SHEET, to_texture("billboard", src), billboard=True)
    size = checks.length("billboard", "width", width), checks.length("billboard", "height", height)
    return _facing(body, PLAIN, *size)


@checks.color_first
def label3d(color: ColorLike, text: str, height: float) -> Shape3d:
    """Words, centred on the origin, that always face the camera. `height` is the font's size in world units.

    >>> name = label3d(p3d.black, "Mars", 0.4).move(3, 1, 0)
    """
    look = look_of("label3d", color)
    words = TextSource(text_lines("label3d", text) or ("",))
    body = Surface("label3d", _SHEET, Texture(words, smooth=True), billboard=True)
    size = checks.length("label3d", "height", height)
    return _facing(body, look, *(size * side for side in words.rough_size))


def _facing(body: Surface, look: Look, width: float, height: float) -> Shape3d:
    m = (width, 0.0, 0.0, 0.0, 0.0, height, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    return assemble(body, m, (*look[:2], _UNLIT, ()))
