"""The BRDF in appendix B of glTF 2.0, and Khronos's tone curve. They share no code with the renderers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from p3d.backend.conformance._formula import Source
from p3d.backend.conformance._rays import unit
from p3d_core._geometry.arrays import Array


def decoded(color: Any) -> Array:
    """sRGB levels from 0 to 255 as linear light."""
    level = np.divide(color, 255)
    light: Array = np.where(level > 0.04045, ((level + 0.055) / 1.055) ** 2.4, level / 12.92)
    return light


def encoded(light: Any) -> Array:
    """Linear light as sRGB levels from 0 to 255."""
    light = np.clip(light, 0, 1)
    levels: Array = 255 * np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return levels


def neutral(light: Any) -> Array:
    """The Khronos PBR Neutral tone mapper, for colours along the last axis."""
    start, desaturation = 0.8 - 0.04, 0.15
    x = np.min(light, axis=-1, keepdims=True)
    color = light - np.where(x < 0.08, x - 6.25 * x * x, 0.04)
    peak, d = color.max(axis=-1, keepdims=True), 1 - start
    with np.errstate(all="ignore"):
        new_peak = 1 - d * d / (peak + d - start)
        g = 1 - 1 / (desaturation * (peak - new_peak) + 1)
        result: Array = np.where(peak < start, color, (1 - g) * color * new_peak / peak + g * new_peak)
    return result


def shown(light: Any) -> Array:
    return encoded(neutral(light))


def brdf(base: Any, metallic: Any, roughness: Any, normal: Any, to_light: Any, to_eye: Any) -> Array:
    """Times the cosine of the light's angle. The last three are unit vectors."""

    def dot(a: Any, b: Any) -> Any:
        return np.sum(a * b, axis=-1, keepdims=True)

    half, alpha = unit(to_light + to_eye), roughness**2
    n_l, n_v, n_h = dot(normal, to_light), dot(normal, to_eye), dot(normal, half)
    distribution = alpha**2 * (n_h > 0) / (np.pi * (n_h**2 * (alpha**2 - 1) + 1) ** 2)
    visibility = 1 / (np.abs(n_l) + np.sqrt(alpha**2 + (1 - alpha**2) * n_l**2))
    visibility = visibility / (np.abs(n_v) + np.sqrt(alpha**2 + (1 - alpha**2) * n_v**2))
    specular, edge = visibility * distribution, (1 - np.abs(dot(to_eye, half))) ** 5
    f0 = ((1 - 1.5) / (1 + 1.5)) ** 2
    fresnel = f0 + (1 - f0) * edge
    dielectric = (1 - fresnel) * base / np.pi + fresnel * specular
    metal = specular * (base + (1 - base) * edge)
    result: Array = ((1 - metallic) * dielectric + metallic * metal) * np.maximum(n_l, 0)
    return result


def radiance(
    base: Any,
    metallic: Any,
    roughness: Any,
    normal: Any,
    to_eye: Array,
    lights: Sequence[Source],
    points: Array,
) -> Array:
    """A light of strength s gives an irradiance of π s."""
    result = np.zeros(points.shape)
    for light in lights:
        way, _, brightness = light._replace(color=(255, 255, 255)).reaching(points)
        irradiance = np.pi * brightness * decoded(light.color)
        result += irradiance * brdf(base, metallic, roughness, normal, way, to_eye)
    return result


def albedo(base: Any, metallic: float, roughness: float, n_v: float, steps: int = 96) -> Array:
    """The integral of `brdf` over the hemisphere, by the midpoint rule: what it reflects of a uniform sky of 1."""
    polar, azimuth = np.meshgrid(*[(np.arange(steps) + 0.5) / steps * end for end in (np.pi / 2, np.pi)])
    ways = np.stack(
        [np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)], axis=-1
    )
    values = brdf(
        base, metallic, roughness, np.array([0, 0, 1]), ways, np.array([np.sqrt(1 - n_v**2), 0, n_v])
    )
    result: Array = (values * np.sin(polar)[..., None]).mean(axis=(0, 1)) * np.pi**2
    return result
