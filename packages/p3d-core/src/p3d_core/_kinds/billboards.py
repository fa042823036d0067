"""Pictures and words in the world that are unlit, and face the camera of each view."""

import re
from dataclasses import replace

import numpy as np

from p3d_core import checks
from p3d_core._frame.batch import Batch, instances_of
from p3d_core._frame.view_dependent import BatchForView, Found, Search, Target, ViewDependent
from p3d_core._geometry.affine import IDENTITY_MATRIX
from p3d_core._geometry.aligned import aligned_of, then
from p3d_core._geometry.area import Screen
from p3d_core._geometry.arrays import Doubles, sealed
from p3d_core._geometry.camera import Camera, camera_axes
from p3d_core._geometry.solids import unit_sheet
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.appearance import PLAIN, WHITE, Appearance, appearance_of, unpack_color
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._scene2d.primitives import text_lines
from p3d_core._surface.color import ColorLike
from p3d_core._surface.material import finish_of
from p3d_core._surface.texture import TextSource, Texture, TextureLike, to_texture

_SHEET = unit_sheet()
_EMOJI = "[\u231a-\u23ff\u25fd-\u27bf\u2b1b-\u2b55\ufe0f\U0001f000-\U0001faff]"
_UNLIT = finish_of("billboard", glow=1, two_sided=True)


class Billboard(ViewDependent):
    __slots__ = ()

    def prepare(self, batch: Batch) -> BatchForView:
        """Of each instance's matrix, only the place and the size count."""
        (width, height), scales, places = _sizes_and_places(batch)
        across, down = self._stretch(batch)
        last: dict[tuple[Vec3, Vec3, Vec3], Batch] = {}

        def facing(camera: Camera, screen: Screen) -> Batch:
            # A camera that only moves gets the same batch again, so a backend need not upload it.
            if known := last.get(key := camera_axes(camera)):
                return known
            axes = [(x * width * across, y * height * down, -z) for x, y, z in zip(*key, strict=True)]
            instances = instances_of(aligned_of(np.array(axes), scales, places), batch.instances.colors)
            turned = replace(batch, instances=instances, transform=IDENTITY_MATRIX, billboard=True)
            last.clear()
            last[key] = turned
            return turned

        return facing

    def ray_target(self, triangles: Target) -> Target:
        return _FacingTarget(triangles)

    def _stretch(self, batch: Batch) -> tuple[float, float]:
        """From the size that a label was guessed to have, to that of its image."""
        source = self.texture and self.texture._source
        if not isinstance(source, TextSource) or batch.texture is None:
            return 1, 1
        (height, width, _), guess = batch.texture.bitmap.pixels.shape, source.rough_size
        return width / source.font_pixels / guess[0], height / source.font_pixels / guess[1]


def _sizes_and_places(batch: Batch) -> tuple[list[float], Doubles, Doubles]:
    """The width and height that all instances share, and their `Aligned.scales` and `Aligned.places`."""
    copies = batch.instances.aligned
    with np.errstate(all="ignore"):
        if copies is None:
            columns = batch.matrices().transpose(2, 1, 0)
            scales = np.ones((3, columns.shape[2]))
            np.sqrt(np.einsum("cin,cin->cn", columns[:2], columns[:2]), out=scales[:2])
            return [1, 1], scales, sealed(columns[3], np.float64)
        if batch.transform is not IDENTITY_MATRIX:
            copies = then(copies, batch.transform)
        scales = np.abs(copies.scales)
        scales[2:] = 1
        return np.linalg.norm(copies.axes[:, :2], axis=0).tolist(), scales, copies.places


class _FacingTarget:
    # It turns, and a stretch along one axis may show along any other, so no box is sure to hold it.
    box = np.array([[0.0] * 3, [1e30] * 3])

    def __init__(self, sheet: Target) -> None:
        self._sheet = sheet

    def nearest(self, rays: Doubles, search: Search) -> Found | None:
        turned = rays.copy()
        turned[..., :2] = search.facing * np.linalg.norm(rays[..., :2], axis=1, keepdims=True)
        return self._sheet.nearest(turned, search)


def billboard(src: TextureLike, width: float, height: float) -> Shape3d:
    """An image, centred on the origin, that always faces the camera. With `instances` it makes particles.

    >>> marker = billboard(p3d.checker(p3d.red, p3d.white, 2), 1, 1).move(0, 2, 0)
    """
    node = Billboard("billboard", _SHEET, to_texture("billboard", src))
    size = checks.length("billboard", "width", width), checks.length("billboard", "height", height)
    return _facing(node, PLAIN, *size)


@checks.color_first
def label3d(color: ColorLike, text: str, height: float) -> Shape3d:
    """Words, centred on the origin, that always face the camera. `height` is the font's size in world units.

    >>> name = label3d(p3d.black, "Mars", 0.4).move(3, 1, 0)
    """
    look = appearance_of("label3d", color)
    words = TextSource(text_lines("label3d", text) or ("",))
    if not text.isascii() and re.search(_EMOJI, text):
        # The shape's colour would multiply that of the emoji, so the letters are drawn in it instead.
        words, look = replace(words, color=unpack_color(look[0])), (WHITE, *look[1:])
    node = Billboard("label3d", _SHEET, Texture(words, smooth=True))
    size = checks.length("label3d", "height", height)
    return _facing(node, look, *(size * side for side in words.rough_size))


def _facing(node: Billboard, look: Appearance, width: float, height: float) -> Shape3d:
    m = (width, 0.0, 0.0, 0.0, 0.0, height, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    return assemble(node, m, (*look[:2], _UNLIT, ()))
