"""The colours and the light of each level, from morning to night."""

from typing import NamedTuple

import numpy as np

from p3d_apps._paint import Array, Rgb, normals


class Theme(NamedTuple):
    below: Rgb
    horizon: Rgb
    above: Rgb
    cloud: Rgb
    cloud_shade: Rgb
    sun: tuple[float, float, float]
    sunlight: Rgb
    skylight: Rgb
    grass: Rgb
    rock: Rgb
    leaves: Rgb
    night: bool = False

    def lit(self, *models: Array) -> Array:
        """As one, with this light painted on. Large faces are then drawn unlit, which is several times as fast."""
        model = np.concatenate(models)
        facing = normals(model[:, :3])
        sunny = (facing @ self.sun / np.linalg.norm(self.sun)).clip(0)[:, None]
        model[:, 3] *= ((0.64 + 0.06 * facing[:, 1:2]) * self.skylight + 0.52 * sunny * self.sunlight) / 255
        return model


MORNING = Theme(
    below=(78, 156, 228),
    horizon=(208, 236, 252),
    above=(62, 140, 236),
    cloud=(255, 255, 255),
    cloud_shade=(166, 200, 240),
    sun=(0.55, 1, 0.5),
    sunlight=(255, 244, 214),
    skylight=(196, 216, 255),
    grass=(126, 200, 82),
    rock=(212, 158, 112),
    leaves=(66, 170, 86),
)
NOON = Theme(
    below=(56, 180, 198),
    horizon=(226, 248, 240),
    above=(60, 170, 226),
    cloud=(255, 255, 250),
    cloud_shade=(156, 218, 226),
    sun=(-0.45, 1, 0.5),
    sunlight=(255, 250, 230),
    skylight=(208, 226, 250),
    grass=(112, 200, 136),
    rock=(240, 206, 164),
    leaves=(255, 164, 196),
)
EVENING = Theme(
    below=(144, 96, 160),
    horizon=(255, 196, 140),
    above=(132, 108, 196),
    cloud=(255, 214, 176),
    cloud_shade=(200, 122, 156),
    sun=(-0.9, 0.85, 0.45),
    sunlight=(255, 222, 170),
    skylight=(232, 208, 244),
    grass=(184, 208, 92),
    rock=(216, 140, 104),
    leaves=(244, 116, 52),
)
NIGHT = Theme(
    below=(24, 26, 70),
    horizon=(104, 78, 164),
    above=(12, 16, 58),
    cloud=(118, 112, 196),
    cloud_shade=(40, 40, 104),
    sun=(0.6, 1, 0.4),
    sunlight=(176, 196, 255),
    skylight=(150, 146, 226),
    grass=(84, 168, 164),
    rock=(156, 138, 180),
    leaves=(150, 104, 226),
    night=True,
)
