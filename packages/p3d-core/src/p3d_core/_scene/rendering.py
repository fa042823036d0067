"""How a whole picture is drawn."""

import enum
from dataclasses import dataclass

from p3d_core import checks

A_RENDERING = "a Rendering, such as p3d.Rendering(wireframe=True)"


class Shading(enum.Enum):
    """`NO_LIGHTING` draws colours as given, `FLAT` lights each face evenly, `SMOOTH` interpolates normals."""

    NO_LIGHTING = "no lighting"
    FLAT = "flat"
    SMOOTH = "smooth"


@dataclass(frozen=True, slots=True)
class Rendering:
    """Switches for a whole picture.

    `exposure` multiplies the light of physically based surfaces and panoramas. `tone_map` then fits it to the display
    with the Khronos PBR Neutral curve; without that, it is clamped.

    >>> see_through = Rendering(wireframe=True, backface_culling=False)
    """

    shading: Shading = Shading.SMOOTH
    backface_culling: bool = True
    smooth_textures: bool = True
    wireframe: bool = False
    exposure: float = 1
    tone_map: bool = True

    def __post_init__(self) -> None:
        checks.instance(
            "Rendering", "shading", self.shading, Shading, "p3d.Shading.SMOOTH, FLAT or NO_LIGHTING"
        )
        for name in ("backface_culling", "smooth_textures", "wireframe", "tone_map"):
            object.__setattr__(self, name, checks.flag("Rendering", name, getattr(self, name)))
        object.__setattr__(self, "exposure", checks.within("Rendering", "exposure", self.exposure, 0, 1e30))


default_rendering = Rendering()
