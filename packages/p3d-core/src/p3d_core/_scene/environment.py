"""A panorama as a scene's light and sky."""

from dataclasses import dataclass

import numpy as np

from p3d_core import checks
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.arrays import Array
from p3d_core._pbr.panorama import Panorama, panorama_of
from p3d_core._pbr.sky import Sky
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.nodes import Setting
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._surface.pixels import check_texture_size
from p3d_core._surface.texture import Texture, TextureLike, to_texture

_A_PANORAMA = "p3d.sky(), p3d.studio(), an image or its path, or an array of radiance"


@dataclass(frozen=True, slots=True)
class EnvironmentNode(Setting):
    source: Panorama | Sky | Texture
    strength: float
    show: bool
    turn: float
    name = "environment"


def environment(
    src: Panorama | Sky | TextureLike, strength: float = 1, *, show: bool = True, turn: float = 0
) -> Shape3d:
    """Light from a panorama, in place of the default sun and ambient light. The last one wins.

    `src` is `sky(...)`, `studio()`, an HDR, EXR or other image, or a float array of linear radiance. Its top row is
    straight up, and its middle faces −Z until it is turned by `turn` degrees about Y. With `show`, it is the sky too.

    >>> lit = [environment(p3d.studio()), p3d.sphere("gold", 1).material(metallic=1)]
    """
    source: Panorama | Sky | Texture
    if isinstance(src, np.ndarray) and src.dtype.kind == "f":
        source = _of_radiance(src)
    else:
        source = (
            src if isinstance(src, Panorama | Sky) else to_texture("environment", src, wanted=_A_PANORAMA)
        )
    node = EnvironmentNode(
        source,
        checks.within("environment", "strength", strength, 0, 1e30),
        checks.flag("environment", "show", show),
        checks.finite("environment", "turn", turn),
    )
    return assemble(node, IDENTITY, PLAIN)


def _of_radiance(array: Array) -> Panorama:
    if array.ndim != 3 or array.shape[2] not in (3, 4) or not array.size:
        raise ValueError(f"environment: src must be an array of (height, width, 3), got {array.shape}")
    check_texture_size("environment: src", array.shape[1], array.shape[0])
    with np.errstate(over="ignore"):
        pixels = np.array(array[..., :3], np.float32)
    if not np.isfinite(pixels).all() or pixels.min() < 0:
        raise ValueError("environment: the radiance in src must be finite and not negative")
    return panorama_of(pixels)
