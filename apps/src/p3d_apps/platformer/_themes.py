"""The colours and the light of each level, from morning to night."""

from typing import NamedTuple

from p3d_apps._paint import Rgb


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


MORNING = Theme(
    below=(58, 142, 222),
    horizon=(208, 236, 252),
    above=(62, 140, 236),
    cloud=(255, 255, 255),
    cloud_shade=(166, 200, 240),
    sun=(0.55, 1, 0.5),
    sunlight=(255, 244, 214),
    skylight=(196, 216, 255),
    grass=(118, 200, 78),
    rock=(196, 146, 104),
    leaves=(66, 170, 86),
)
NOON = Theme(
    below=(30, 168, 190),
    horizon=(226, 248, 240),
    above=(60, 170, 226),
    cloud=(255, 255, 250),
    cloud_shade=(156, 218, 226),
    sun=(-0.45, 1, 0.5),
    sunlight=(255, 250, 230),
    skylight=(208, 226, 250),
    grass=(104, 208, 140),
    rock=(226, 200, 164),
    leaves=(255, 164, 196),
)
EVENING = Theme(
    below=(128, 84, 156),
    horizon=(255, 196, 140),
    above=(132, 108, 196),
    cloud=(255, 214, 176),
    cloud_shade=(200, 122, 156),
    sun=(-0.9, 0.85, 0.45),
    sunlight=(255, 222, 170),
    skylight=(220, 190, 240),
    grass=(190, 196, 84),
    rock=(200, 120, 92),
    leaves=(244, 116, 52),
)
NIGHT = Theme(
    below=(14, 18, 56),
    horizon=(104, 78, 164),
    above=(12, 16, 58),
    cloud=(118, 112, 196),
    cloud_shade=(40, 40, 104),
    sun=(0.6, 1, 0.4),
    sunlight=(176, 196, 255),
    skylight=(150, 146, 226),
    grass=(84, 168, 164),
    rock=(130, 116, 160),
    leaves=(150, 104, 226),
    night=True,
)
