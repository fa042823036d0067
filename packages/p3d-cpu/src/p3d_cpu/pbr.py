"""The metallic-roughness BRDF of glTF 2.0, for 16 points at once, in linear light."""

from collections.abc import Callable
from typing import Any, NamedTuple

from p3d.backend import DIELECTRIC_F0, DIFFUSE_SHARE, MIN_LIGHT_ROUGHNESS, SPECULAR_FIT
from p3d_cpu.brdf import incident, untinted
from p3d_cpu.compiler import inline
from p3d_cpu.curves import polynomial
from p3d_cpu.environment import Environment
from p3d_cpu.memory import Pointer
from p3d_cpu.panorama import blurred_light, diffuse_light
from p3d_cpu.records import LANES
from p3d_cpu.shading import Light
from p3d_cpu.triples import Triple, along, choose, cross, dot, normalized, product, repeated, scaled, zeros
from p3d_cpu.vector import Vec, bits, clamp, floats, fma, lane, maximum, minimum, sqrt

_scale_of_f0, _bias_of_f0 = map(polynomial, SPECULAR_FIT)
# For one roughness, the terms of those two in the angle, side by side in the lanes.
_terms_of_fit, _TERMS = polynomial(SPECULAR_FIT.reshape(-1, SPECULAR_FIT.shape[2]).T), SPECULAR_FIT.shape[1]


class PbrSurface(NamedTuple):
    """What a backend fills in from a material and its maps. `sight` is the unit vector from the viewer."""

    position: Triple
    normal: Triple
    sight: Triple
    diffuse: Triple
    """The base colour × (1 − metallic), less what is transmitted."""
    f0: Triple
    """The specular reflectance when seen head-on: see `normal_reflectance`."""
    roughness: Vec


@inline
def normal_reflectance(base: Triple, metallic: Vec) -> Triple:
    plain = DIELECTRIC_F0 * (1 - metallic)
    return along((plain, plain, plain), base, metallic)


@inline
def schlick(cosine: Vec) -> Vec:
    """The share of the way from f0 to 1 that the Fresnel reflectance has gone."""
    grazing = 1 - clamp(cosine, 0, 1)
    squared = grazing * grazing
    return squared * squared * grazing


@inline
def mapped_normal(normal: Triple, tangent: Triple, handedness: Vec, bent: Triple) -> Triple:
    """A normal map's vector in the world. `tangent` is where u grows, of any length, and need not be orthogonal.

    `handedness` is 1 if normal × tangent points to where v falls, else −1. With no tangent, the normal is kept.
    """
    tangent = normalized(along(tangent, normal, 0 - dot(tangent, normal)))
    found = along(
        along(scaled(normal, bent[2]), tangent, bent[0]), cross(normal, tangent), bent[1] * handedness
    )
    return choose(dot(found, found) > 1e-12, normalized(found), normal)


@inline
def reflected(surface: PbrSurface, towards: Triple) -> Triple:
    """π × BRDF × n·l: the radiance that a light of strength 1 gives."""
    normal, f0 = surface.normal, surface.f0
    n_l, n_v = maximum(dot(normal, towards), 0), maximum(0 - dot(normal, surface.sight), 0)
    half = along(towards, surface.sight, floats(-1))
    length = sqrt(maximum(dot(half, half), 1e-12))
    # 1 − n·h = |n − h|² / 2, which keeps its precision near 0, where a sharp highlight needs it.
    gap = along(normal, half, -1 / length)
    versine, width = minimum(dot(gap, gap) * 0.5, 1), maximum(surface.roughness, MIN_LIGHT_ROUGHNESS)
    alpha2 = (width * width) * (width * width)
    spread = alpha2 + (1 - alpha2) * versine * (2 - versine)
    smith = (n_l + sqrt(alpha2 + (1 - alpha2) * n_l * n_l)) * (n_v + sqrt(alpha2 + (1 - alpha2) * n_v * n_v))
    specular, fresnel = alpha2 * n_l / (spread * spread * smith), schlick(length * 0.5)
    white = specular * fresnel
    light = along((white, white, white), f0, specular - white)
    return along(light, surface.diffuse, (1 - fresnel) * n_l * (1 - DIELECTRIC_F0))


def direct_lighting(
    visibility: Callable[..., Vec], *, exact: bool, tinted: Callable[..., Triple] = untinted
) -> Callable[..., Triple]:
    """A kernel function that gives the radiance from suns and lamps, which is 0 outside `mask`.

    The arguments are those of `brdf.lighting`. The lights must be packed as `linear`.
    """

    def direct_light(surface: PbrSurface, mask: Vec, lights: Light, count: int, context: Any) -> Triple:
        total = zeros()
        for k in range(count):
            towards, distance, share = incident(lights[k], surface.position, exact)
            lit = mask & (dot(surface.normal, towards) > 0) & (share > 0)
            if not bits(lit):
                continue
            share *= visibility(context, lights[k], towards, distance, lit)
            lit &= share > 0
            if bits(lit):
                light = product(reflected(surface, towards), tinted(context, repeated(lights[k].color)))
                total = choose(lit, along(total, light, share), total)
        return total

    return inline(direct_light)


@inline
def specular_albedo(surface: PbrSurface) -> Triple:
    """The share of a uniform sky that the specular layer reflects, by Karis's split sum."""
    grazing = clamp(1 + dot(surface.normal, surface.sight), 0, 1)
    if bits(surface.roughness == lane(surface.roughness, 0)) == (1 << LANES) - 1:
        terms, scale, bias = _terms_of_fit(surface.roughness), floats(0), floats(0)
        for k in range(_TERMS):
            scale = fma(scale, grazing, lane(terms, _TERMS - 1 - k))
            bias = fma(bias, grazing, lane(terms, 2 * _TERMS - 1 - k))
    else:
        scale, bias = _scale_of_f0(grazing, surface.roughness), _bias_of_f0(grazing, surface.roughness)
    bias = maximum(bias, 0)
    return along((bias, bias, bias), surface.f0, maximum(scale, 0))


@inline
def ambient_light(surface: PbrSurface, mask: Vec, ambient: Pointer, environment: Environment) -> Triple:
    """The radiance from a uniform sky and a panorama, before occlusion. It is valid in the lanes of `mask`."""
    normal, sight, diffuse, specular = surface.normal, surface.sight, repeated(ambient), repeated(ambient)
    if environment.strength:
        if bits(mask & (surface.diffuse[0] + surface.diffuse[1] + surface.diffuse[2] > 0)):
            diffuse = along(diffuse, diffuse_light(environment, normal), floats(1))
        # A rough surface's lobe leans from the mirror direction to the normal.
        lean = surface.roughness * surface.roughness
        lobe = along(scaled(sight, 1 - lean), normal, lean - 2 * dot(normal, sight) * (1 - lean))
        specular = along(specular, blurred_light(environment, lobe, surface.roughness, mask), floats(1))
    return along(
        product(specular_albedo(surface), specular), product(surface.diffuse, diffuse), floats(DIFFUSE_SHARE)
    )
