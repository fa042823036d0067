"""glTF's metallic-roughness BSDF, as a path samples it: a Lambert lobe under GGX facets that reflect or transmit."""

from typing import Any, NamedTuple

from p3d.backend import DIELECTRIC_F0
from p3d_cpu.compiler import inline
from p3d_cpu.pbr import PbrSurface, reflected, schlick
from p3d_cpu.triples import Triple, along, choose, dot, normalized, product, scaled, zeros
from p3d_cpu.vector import Vec, absolute, bits, floats, maximum, sqrt, where
from p3d_raytrace._kernels.bsdf import INVERSE_PI, ggx, visible_facet
from p3d_raytrace._kernels.optics import HitPoint, fresnel, leaving, max_component
from p3d_raytrace._kernels.sampling import cosine_weighted

# Of GGX's alpha. It is a mirror to the eye, and float32 can still tell its facets apart.
_NARROWEST = 1e-4
# A shading normal is bent towards the viewer until it has this cosine.
_MOST_GRAZING = 0.01


class PbrBsdf(NamedTuple):
    normal: Triple
    to_viewer: Triple
    diffuse: Triple
    metal: Triple
    transmitted: Triple
    """The base colour × the share of each."""
    metallic: Vec
    roughness: Vec
    ratio: Vec
    """For solid glass, the index of refraction before the face over that behind it. Else 0."""
    facet_chance: Vec
    """The probability that `sample_pbr` picks a facet, and not the Lambert lobe."""


@inline
def index_ratio(vertex: HitPoint, index: Vec) -> Vec:
    return where(index > 0, where(vertex.side > 0, 1 / index, index), 0)


@inline
def glass_tint(vertex: HitPoint, maps: Any) -> Triple:
    """Solid glass tints a ray once, as it enters."""
    return choose((maps.index > 0) & (vertex.side < 0), (floats(1), floats(1), floats(1)), maps.base)


@inline
def dielectric_fresnel(cosine: Vec, ratio: Vec) -> Vec:
    """Schlick's, as in glTF; but solid glass needs the exact one, for total internal reflection."""
    share = DIELECTRIC_F0 + (1 - DIELECTRIC_F0) * schlick(cosine)
    return where(ratio > 0, fresnel(maximum(cosine, 1e-6), ratio)[0], share) if bits(ratio > 0) else share


@inline
def _reflectance(metal: Triple, metallic: Vec, ratio: Vec, cosine: Vec) -> tuple[Triple, Vec]:
    """What a facet reflects, and the share that its dielectric lets in."""
    grazing, dielectric = schlick(cosine), dielectric_fresnel(cosine, ratio)
    white = metallic * grazing + (1 - metallic) * dielectric
    return along((white, white, white), metal, 1 - grazing), 1 - dielectric


@inline
def _reflection_chance(surface: PbrBsdf, reflectance: Triple, entering: Vec) -> Vec:
    back, through = max_component(reflectance), max_component(surface.transmitted) * entering
    return where(through > 0, back / (back + through), 1)


@inline
def _width(surface: PbrBsdf) -> Vec:
    return maximum(surface.roughness * surface.roughness, _NARROWEST)


@inline
def _smith(cosine: Vec, width: Vec) -> Vec:
    """2 × the cosine over Smith's masking term."""
    return cosine + sqrt(width * width + (1 - width * width) * cosine * cosine)


@inline
def pbr_bsdf_of(vertex: HitPoint, direction: Triple, maps: Any, roughness: Vec) -> PbrBsdf:
    back, normal = scaled(direction, floats(-1)), vertex.shading_normal
    normal = normalized(along(normal, back, maximum(_MOST_GRAZING - dot(normal, back), 0)))
    metallic, ratio = maps.metallic, index_ratio(vertex, maps.index)
    diffuse, metal = scaled(maps.base, (1 - metallic) * (1 - maps.transmission)), scaled(maps.base, metallic)
    transmitted = scaled(glass_tint(vertex, maps), (1 - metallic) * maps.transmission)
    reflectance, entering = _reflectance(metal, metallic, ratio, dot(normal, back))
    facets, matte = max_component(reflectance) + max_component(transmitted) * entering, max_component(diffuse)
    chance = where(matte > 0, maximum(facets / (facets + matte), 0.25), 1)
    return PbrBsdf(normal, back, diffuse, metal, transmitted, metallic, roughness, ratio, chance)


@inline
def evaluate_pbr(surface: PbrBsdf, towards: Triple) -> tuple[Triple, Vec]:
    """The BRDF × the cosine for light from a direction, and the density with which `sample_pbr` reflects there."""
    normal, back, width, chance = surface.normal, surface.to_viewer, _width(surface), surface.facet_chance
    rising, facet = maximum(dot(normal, towards), 0), normalized(along(back, towards, floats(1)))
    reflectance, entering = _reflectance(surface.metal, surface.metallic, surface.ratio, dot(back, facet))
    seen = where(rising > 0, ggx(normal, facet, width * width) / _smith(dot(normal, back), width), 0)
    even = rising * INVERSE_PI
    density = even * (1 - chance) + chance * _reflection_chance(surface, reflectance, entering) * seen * 0.5
    specular = scaled(reflectance, seen * rising / _smith(rising, width))
    return along(specular, surface.diffuse, even * entering), density


@inline
def lamp_response(surface: PbrBsdf, towards: Triple) -> Triple:
    """The BRDF × the cosine for a light that has no size, whose highlight is never as small as a mirror's."""
    f0 = _reflectance(surface.metal, surface.metallic, surface.ratio, floats(1))[0]
    sight = scaled(surface.to_viewer, floats(-1))
    shaded = PbrSurface(zeros(), surface.normal, sight, surface.diffuse, f0, surface.roughness)
    return scaled(reflected(shaded, towards), floats(INVERSE_PI))


@inline
def from_behind(surface: PbrBsdf, towards: Triple) -> Triple:
    """The BTDF × the cosine of thin glass: its reflection lobe, mirrored in the face."""
    normal, back, white = surface.normal, surface.to_viewer, (floats(1), floats(1), floats(1))
    towards = along(towards, normal, dot(towards, normal) * -2)
    entering = 1 - dielectric_fresnel(dot(back, normalized(along(back, towards, floats(1)))), floats(0))
    mirror = PbrSurface(zeros(), normal, scaled(back, floats(-1)), zeros(), white, surface.roughness)
    return scaled(product(reflected(mirror, towards), surface.transmitted), entering * INVERSE_PI)


@inline
def sample_pbr(surface: PbrBsdf, plane: Triple, u: Vec, v: Vec, random: Vec) -> tuple[Triple, Vec, Triple]:
    """A direction, whether it goes through the face, and if so its weight. `plane` is the face's own normal."""
    normal, back, width, chance = surface.normal, surface.to_viewer, _width(surface), surface.facet_chance
    facet = visible_facet(normal, back, width, u, v)
    cosine = dot(back, facet)
    mirrored = along(scaled(facet, 2 * cosine), back, floats(-1))
    way = normalized(choose(random < chance, mirrored, cosine_weighted(normal, u, v)))
    crosses = (random < chance) & (max_component(surface.transmitted) > 0)
    if not bits(crosses):
        return way, crosses, zeros()
    ratio = surface.ratio
    reflectance, entering = _reflectance(surface.metal, surface.metallic, ratio, cosine)
    stays = _reflection_chance(surface, reflectance, entering)
    crosses &= random > chance * stays
    through = choose(
        ratio > 0,
        along(scaled(back, 0 - ratio), facet, ratio * cosine - fresnel(cosine, ratio)[1]),
        along(mirrored, normal, dot(mirrored, normal) * -2),
    )
    sinking = 0 - dot(through, normal)
    share = where(sinking > 0, 2 * sinking / _smith(absolute(sinking), width), 0)
    factor = scaled(surface.transmitted, share * entering / (chance * (1 - stays)))
    return choose(crosses, leaving(through, scaled(plane, floats(-1))), way), crosses, factor
