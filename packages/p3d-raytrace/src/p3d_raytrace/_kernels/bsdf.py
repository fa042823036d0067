"""The path tracer's BSDF for rough surfaces: a Lambert lobe, and a white GGX microfacet lobe."""

from typing import Any, NamedTuple

from p3d_cpu.compiler import inline
from p3d_cpu.triples import Triple, along, choose, dot, normalized, scaled
from p3d_cpu.vector import Vec, bits, clamp, floats, maximum, minimum, sqrt, where
from p3d_raytrace._kernels.sampling import around, cosine_weighted

INVERSE_PI = 0.3183098862


class Bsdf(NamedTuple):
    normal: Triple
    to_viewer: Triple
    albedo: Triple
    gloss: Vec
    """The albedo of the GGX lobe."""
    roughness: Vec
    gloss_chance: Vec
    """The probability that `sample_bsdf` picks the GGX lobe."""
    glossy: bool
    """Whether any lane has that lobe."""


@inline
def bsdf_of(lanes: int, normal: Triple, direction: Triple, color: Triple, material: Any) -> Bsdf:
    diffuse, specular, roughness = material.diffuse, material.specular, material.roughness
    # At 4 × roughness², the highlight's peak is as bright as in the other backends.
    width = maximum(roughness, 0.01)
    gloss = minimum(specular * clamp(4 * width * width, 0.04, 0.5), 1)
    r, g, b = scaled(color, diffuse)
    matte = scaled((minimum(r, 1), minimum(g, 1), minimum(b, 1)), 1 - gloss)
    chance = gloss / (gloss + maximum(maximum(matte[0], matte[1]), matte[2]) + 1e-20)
    chance, glossy = where(gloss > 0, maximum(chance, 0.25), 0), lanes & bits(specular > 0) != 0
    return Bsdf(normal, scaled(direction, floats(-1)), matte, gloss, width, chance, glossy)


@inline
def ggx(normal: Triple, facet: Triple, squared_width: Vec) -> Vec:
    """The density of facets. It takes 1 − n·h from |n − h|², which keeps its precision in a sharp highlight."""
    gap = along(normal, facet, floats(-1))
    versine = minimum(dot(gap, gap) * 0.5, 1)
    spread = squared_width + (1 - squared_width) * versine * (2 - versine)
    return squared_width * INVERSE_PI / (spread * spread)


@inline
def evaluate_bsdf(surface: Bsdf, towards: Triple) -> tuple[Triple, Vec]:
    """The BSDF × the cosine for light from a direction, and the density with which `sample_bsdf` picks it."""
    normal, back, matte, gloss, width, chance, glossy = surface
    rising = maximum(dot(normal, towards), 0)
    even = rising * INVERSE_PI
    if not glossy:
        return scaled(matte, even), even
    squared, seen = width * width, maximum(dot(normal, back), 1e-6)
    facets = where(rising > 0, ggx(normal, normalized(along(back, towards, floats(1))), squared), 0)
    # Smith's height-correlated masking and shadowing.
    to_viewer = sqrt(squared + (1 - squared) * seen * seen)
    to_light = sqrt(squared + (1 - squared) * rising * rising)
    highlight = gloss * facets * rising * 0.5 / (rising * to_viewer + seen * to_light)
    density = even * (1 - chance) + chance * facets * 0.5 / (seen + to_viewer)
    return along((highlight, highlight, highlight), matte, even), density


@inline
def visible_facet(normal: Triple, back: Triple, width: Vec, u: Vec, v: Vec) -> Triple:
    """A GGX normal, by how much of it shows from `back`: sampling with spherical caps (Dupuy and Benyoub, 2023)."""
    stretched = normalized(along(scaled(back, width), normal, dot(back, normal) * (1 - width)))
    height = dot(stretched, normal)
    middle = along(stretched, around(normal, (1 - u) * (1 + height) - height, v), floats(1))
    return normalized(along(scaled(middle, width), normal, dot(middle, normal) * (1 - width)))


@inline
def sample_bsdf(surface: Bsdf, u: Vec, v: Vec, random: Vec) -> Triple:
    normal, back, _, _, width, chance, glossy = surface
    even = cosine_weighted(normal, u, v)
    if not glossy:
        return normalized(even)
    facet = visible_facet(normal, back, width, u, v)
    return normalized(
        choose(random < chance, along(scaled(facet, 2 * dot(back, facet)), back, floats(-1)), even)
    )
