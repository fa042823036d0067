"""Approximations of functions that kernels can't take from the C library."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from p3d_cpu.compiler import inline
from p3d_cpu.triples import Triple, along, choose, clamped, scaled
from p3d_cpu.vector import (
    Vec,
    absolute,
    as_float,
    as_int,
    bits,
    call_llvm,
    clamp,
    floor,
    maximum,
    minimum,
    primitive,
    sqrt,
    to_float,
    to_int,
    where,
)

# Where the Khronos PBR Neutral curve starts to compress, and how fast it then fades to white.
_START, _DESATURATION = 0.76, 0.15
# Any light beyond this is white, and arithmetic on it stays finite.
_BLINDING = 1e9


def polynomial(coefficients: ArrayLike) -> Callable[..., Vec]:
    """A kernel function by Horner's rule. The constant term is first.

    Each argument takes one axis of the coefficients. If there is one more axis, it runs over the lanes.
    """

    def define(*kinds: Any) -> Any:
        kind = kinds[0]

        def horner(b: Any, terms: Any, *values: Any) -> Any:
            if not values:
                return kind.llvm(np.resize(terms, kind.lanes).tolist())
            total, *lower = (horner(b, each, *values[1:]) for each in terms[::-1])
            for each in lower:
                total = call_llvm(b, f"llvm.fmuladd.{kind.suffix}", kind.llvm, total, values[0], each)
            return total

        return kind, kinds, lambda b, *values: horner(b, np.asarray(coefficients, np.float32), *values)

    return primitive(define)


_decoding = polynomial([1, 0.799847, -0.083406, 0.005941, -0.108336, -0.139336, -0.109867])
_encoding = polynomial([-0.0422352, 1.5753292, -1.8998189, 3.8993375, -5.0043018, 3.4193467, -0.9478054])
_arctangent = polynomial([0.9999772, -0.3326226, 0.1935391, -0.116423, 0.0526434, -0.0117175])


@inline
def power(base: Vec, exponent: Vec) -> Vec:
    """exp2(exponent × log2(base)) by polynomials, for a base from 0 to 1, to four digits."""
    pattern = as_int(clamp(base, 1e-30, 1))
    whole = (pattern - 0x3F3504F3) >> 23
    near_one = as_float(pattern - (whole << 23))
    s = (near_one - 1) / (near_one + 1)
    log = maximum((to_float(whole) + s * (2.88539 + s * s * (0.961797 + s * s * 0.59))) * exponent, -100)
    rest = log - floor(log)
    return as_float((to_int(floor(log)) + 127) << 23) * (
        1 + rest * (0.695976 + rest * (0.22494 + rest * 0.079083))
    )


@inline
def atan2(y: Vec, x: Vec) -> Vec:
    """To five digits."""
    high, wide = absolute(y), absolute(x)
    slope = minimum(high, wide) / maximum(maximum(high, wide), 1e-30)
    angle = slope * _arctangent(slope * slope)
    angle = where(high > wide, math.pi / 2 - angle, angle)
    return as_float(as_int(where(x < 0, math.pi - angle, angle)) ^ as_int(y) & -0x80000000)


@inline
def srgb_to_linear(level: Vec) -> Vec:
    """From a level between 0 and 1 to linear light, within 0.002%."""
    x = (clamp(level, 0, 1) + 0.055) * (1 / 1.055)
    return where(level > 0.04045, x * x * _decoding(sqrt(x) - 1), level * (1 / 12.92))


@inline
def linear_to_srgb(light: Vec) -> Vec:
    """To a level between 0 and 1, within a 25th of a byte's step."""
    light = clamp(light, 0, 1)
    return where(light > 0.0031308, _encoding(sqrt(light)), light * 12.92)


@inline
def _pbr_neutral(light: Triple) -> Triple:
    least = minimum(minimum(minimum(light[0], light[1]), light[2]), 0.08)
    toe = least - 6.25 * least * least
    color = light[0] - toe, light[1] - toe, light[2] - toe
    peak = maximum(maximum(maximum(color[0], color[1]), color[2]), _START)
    if not bits(peak > _START):
        return color
    new_peak = 1 - (1 - _START) * (1 - _START) / (peak + (1 - 2 * _START))
    fading = _DESATURATION * (peak - new_peak)
    scale = new_peak / (peak * (fading + 1))
    white = peak * fading * scale
    return choose(peak > _START, along((white, white, white), color, scale), color)


@inline
def tone_mapped(light: Triple, exposure: float, tone_map: int) -> Triple:
    """Exposed, and fitted to the display by the Khronos PBR Neutral curve if `tone_map`. It is still linear."""
    exposed = clamped(scaled(light, exposure), _BLINDING)
    return _pbr_neutral(exposed) if tone_map else exposed


@inline
def encoded(light: Triple) -> Triple:
    """`linear_to_srgb` for a colour."""
    return linear_to_srgb(light[0]), linear_to_srgb(light[1]), linear_to_srgb(light[2])
