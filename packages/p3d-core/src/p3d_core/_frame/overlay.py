"""The HUD as one more view, so that a backend that can draw batches needs no code for sprites."""

import functools
from typing import cast

import numpy as np

from p3d_core._frame.batch import Batch, Instances, instances_of
from p3d_core._frame.bitmap import Sampler
from p3d_core._frame.frame import FrameView, Sprite
from p3d_core._geometry.affine import IDENTITY_MATRIX
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.camera import ClippedCamera, camera, projection_matrix, view_matrix
from p3d_core._geometry.solids import unit_sheet
from p3d_core._scene.atmosphere import Background
from p3d_core._scene.rendering import Rendering, Shading
from p3d_core._surface.material import matte

_SHEET = unit_sheet()
_UNLIT = Rendering(Shading.NO_LIGHTING, backface_culling=False)
_TRANSPARENT = Background(None)


def overlay(view: FrameView) -> FrameView:
    """A transparent view that draws the sprites of `view`, with a blended batch for each."""
    batches = tuple(map(_batch, view.sprites))
    seen_by, to_camera, to_clip = _pixel_camera(view.rect.width, view.rect.height)
    return FrameView(
        view.rect,
        view.screen,
        seen_by,
        to_camera,
        to_clip,
        _UNLIT,
        _TRANSPARENT,
        (1.0, 1.0, 1.0),
        (),
        batches,
    )


@functools.lru_cache(16)
def _pixel_camera(width: int, height: int) -> tuple[ClippedCamera, Doubles, Doubles]:
    """One unit is one pixel, and the view's top left corner is the origin."""
    flat = cast(
        ClippedCamera,
        camera((width / 2, -height / 2, 1), (width / 2, -height / 2, 0), ortho=height, near=0, far=2),
    )
    return flat, view_matrix(flat), projection_matrix(flat, width / height)


@functools.lru_cache(256)
def _faded(alpha: float) -> Instances:
    return instances_of(IDENTITY_MATRIX[None], np.array([(1, 1, 1, alpha)]))


def _batch(sprite: Sprite) -> Batch:
    a, b, x, c, d, y = sprite.matrix
    height, width = sprite.bitmap.pixels.shape[:2]
    smooth = (a, b, c, d, x % 1, y % 1) != (1, 0, 0, 1, 0, 0)
    a, b, c, d = a * width, b * height, c * width, d * height
    transform = np.array(
        [(a, -b, 0, x + (a + b) / 2), (-c, d, 0, -y - (c + d) / 2), (0, 0, 1, 0)], np.float64
    )
    return Batch(_SHEET, Sampler(sprite.bitmap, smooth), matte, _faded(sprite.alpha), transform, "blend")
