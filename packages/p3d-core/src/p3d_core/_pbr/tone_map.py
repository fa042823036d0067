"""From linear light to a display's levels."""

import numpy as np

from p3d_core._geometry.arrays import Array
from p3d_core._surface.srgb import to_srgb

DISPLAY_GAMMA = 2.2
"""The power that is nearest to sRGB. It brings a panorama's light to surfaces that are not physically based."""

_START, _DESATURATION = 0.76, 0.15


def pbr_neutral(light: Array) -> Array:
    """The Khronos PBR Neutral curve, for colours along the last axis."""
    least = np.minimum(light.min(axis=-1, keepdims=True), 0.08)
    color = light - (least - 6.25 * least**2)
    peak = np.maximum(color.max(axis=-1, keepdims=True), _START)
    new_peak = 1 - (1 - _START) ** 2 / (peak + 1 - 2 * _START)
    kept = 1 / (_DESATURATION * (peak - new_peak) + 1)
    result: Array = color * (new_peak / peak * kept) + new_peak * (1 - kept)
    return result


def displayed(light: Array, exposure: float, tone_map: bool) -> Array:
    """sRGB levels from 0 to 1."""
    exposed = light * exposure
    return to_srgb(np.clip(pbr_neutral(exposed) if tone_map else exposed, 0, 1))
