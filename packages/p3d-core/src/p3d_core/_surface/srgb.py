"""The sRGB transfer function, on levels from 0 to 1."""

import numpy as np

from p3d_core._geometry.arrays import Array
from p3d_core._surface.palette import Color


def to_linear(levels: Array) -> Array:
    return np.where(levels <= 0.04045, levels / 12.92, ((np.maximum(levels, 0) + 0.055) / 1.055) ** 2.4)


def to_srgb(light: Array) -> Array:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * np.maximum(light, 0) ** (1 / 2.4) - 0.055)


def color_of(levels: Array) -> Color:
    return Color(*(255 * levels.clip(0, 1)).tolist())
