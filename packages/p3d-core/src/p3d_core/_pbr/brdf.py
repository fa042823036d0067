"""The metallic-roughness BRDF of glTF 2.0. Every backend's version of it is checked against this one."""

import numpy as np

from p3d_core._geometry.arrays import Array

DIELECTRIC_F0 = 0.04
"""The reflectance of a non-metal, seen head-on."""
MIN_LIGHT_ROUGHNESS = 0.045
"""Suns and lamps have no size, so a smoother surface would show no highlight of them at all."""
DIFFUSE_SHARE = 0.955
"""The mean of 1 − Fresnel over a sky: the share of its light that reaches the diffuse layer."""

SPECULAR_FIT: Array = np.array(
    [
        [
            [1.0132, -0.4269, 2.7593, -6.2012, 3.1634],
            [-0.1432, 3.9626, -15.4837, 19.9456, -8.1052],
            [0.9955, -27.6238, 93.8666, -110.3698, 43.1823],
            [-3.6916, 101.3022, -348.6341, 416.0299, -164.8928],
            [5.59, -148.7571, 489.3867, -557.5674, 210.8797],
            [-3.8055, 71.845, -213.0726, 221.7052, -76.2173],
        ],
        [
            [-0.0011, 0.0627, -0.2585, 0.3551, -0.1588],
            [0.0503, -2.6589, 10.879, -14.8387, 6.5988],
            [-0.5153, 25.7196, -103.8769, 140.6852, -62.2803],
            [2.0246, -94.4258, 377.1896, -506.5516, 222.6761],
            [-3.3297, 143.8706, -557.9704, 733.9544, -317.6808],
            [2.863, -74.8455, 272.6099, -347.4463, 147.2929],
        ],
    ]
)
"""(2, 6, 5): a least-squares fit of the split sum's two integrals, A and B. Each is the sum of `[i, j]` ×
(1 − n·v)^i × roughness^j, and at least 0."""


def reflected(base: Array, metallic: Array, roughness: Array, n_l: Array, n_v: Array, v_l: Array) -> Array:
    """π × BRDF × n·l: the radiance that a light of strength 1 gives. The last three are cosines."""
    n_l, n_v = np.clip(n_l, 0, 1), np.clip(n_v, 0, 1)
    v_h = np.sqrt(np.clip(0.5 + 0.5 * v_l, 1e-12, 1))
    n_h = np.minimum((n_l + n_v) / (2 * v_h), 1)
    alpha2 = np.maximum(roughness, MIN_LIGHT_ROUGHNESS) ** 4
    ggx = alpha2 / (n_h**2 * (alpha2 - 1) + 1) ** 2
    smith_l, smith_v = (x + np.sqrt(alpha2 + (1 - alpha2) * x**2) for x in (n_l, n_v))
    schlick, f0 = (1 - v_h) ** 5, normal_reflectance(base, metallic)
    diffuse = base * (1 - metallic) * (1 - DIELECTRIC_F0) * (1 - schlick)
    result: Array = (diffuse + (f0 + (1 - f0) * schlick) * ggx / (smith_l * smith_v)) * n_l
    return result


def normal_reflectance(base: Array, metallic: Array) -> Array:
    result: Array = DIELECTRIC_F0 + (base - DIELECTRIC_F0) * metallic
    return result


def specular_albedo(f0: Array, roughness: Array, n_v: Array) -> Array:
    """The share of a uniform sky that the specular layer reflects: f0 × A + B, by Karis's split sum.

    A and B are the sums of `SPECULAR_FIT[:, i, j]` × (1 − n·v)^i × roughness^j, and at least 0.
    """
    grazing, roughness = np.broadcast_arrays(1 - np.clip(n_v, 0, 1), roughness)
    a, b = (np.maximum(np.polynomial.polynomial.polyval2d(grazing, roughness, c), 0) for c in SPECULAR_FIT)
    result: Array = f0 * a + b
    return result
