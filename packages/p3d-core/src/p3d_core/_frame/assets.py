"""What the frame compiler needs from files and fonts, which the runtime provides."""

from collections.abc import Sequence
from typing import Protocol

from p3d_core._frame.bitmap import Bitmap
from p3d_core._frame.frame import Sprite
from p3d_core._pbr.panorama import Panorama
from p3d_core._scene2d.primitives import Shape2d
from p3d_core._surface.texture import Texture


class Assets(Protocol):
    """Loads and draws pixels, and caches them."""

    def bitmap(self, texture: Texture) -> Bitmap:
        """The pixels of a texture."""

    def panorama(self, texture: Texture) -> Panorama:
        """An image as linear radiance."""

    def sprites(
        self, hud: Sequence[Shape2d], size: tuple[int, int], scale: float, smooth: bool = True
    ) -> tuple[Sprite, ...]:
        """The HUD of a view of `size` pixels, `scale` of them to a logical pixel.

        `smooth` is for the images whose textures do not say.
        """
