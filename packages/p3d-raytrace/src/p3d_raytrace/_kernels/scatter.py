"""How a rough surface scatters light: evenly in its colour, and by a white GGX highlight."""

from p3d_cpu.compiler import inline
from p3d_cpu.triples import Triple, along, choose, dot, normalized, scaled
from p3d_cpu.vector import Vec, clamp, floats, maximum, minimum, sqrt, where
from p3d_raytrace._kernels.sampling import around

INVERSE_PI = 0.3183098862

Rough = tuple[Triple, Triple, Triple, Vec, Vec, Vec]
"""The normal, the way to the viewer, the matte albedo, the highlight's, its width, and the chance to follow it."""


@inline
def rough_of(
    normal: Triple, direction: Triple, color: Triple, diffuse: Vec, specular: Vec, roughness: Vec
) -> Rough:
    # At 4 × roughness², the highlight's peak is as bright as in the other backends.
    width = maximum(roughness, 0.01)
    gloss = minimum(specular * clamp(4 * width * width, 0.04, 0.5), 1)
    r, g, b = scaled(color, diffuse)
    matte = scaled((minimum(r, 1), minimum(g, 1), minimum(b, 1)), 1 - gloss)
    chance = gloss / (gloss + maximum(maximum(matte[0], matte[1]), matte[2]) + 1e-20)
    return (
        normal,
        scaled(direction, floats(-1)),
        matte,
        gloss,
        width,
        where(gloss > 0, maximum(chance, 0.25), 0),
    )


@inline
def response(surface: Rough, towards: Triple, glossy: bool) -> tuple[Triple, Vec]:
    """The share of light from there that goes to the viewer, with its cosine; and the density of `scattered`."""
    normal, back, matte, gloss, width, chance = surface
    rising = maximum(dot(normal, towards), 0)
    even = rising * INVERSE_PI
    if not glossy:
        return scaled(matte, even), even
    squared, seen = width * width, maximum(dot(normal, back), 1e-6)
    gap = along(normal, normalized(along(back, towards, floats(1))), floats(-1))
    versine = minimum(dot(gap, gap) * 0.5, 1)
    spread = squared + (1 - squared) * versine * (2 - versine)
    facets = where(rising > 0, squared * INVERSE_PI / (spread * spread), 0)
    # Smith's masking, with the heights of both directions correlated.
    to_viewer = sqrt(squared + (1 - squared) * seen * seen)
    to_light = sqrt(squared + (1 - squared) * rising * rising)
    gleam = gloss * facets * rising * 0.5 / (rising * to_viewer + seen * to_light)
    density = even * (1 - chance) + chance * facets * 0.5 / (seen + to_viewer)
    return along((gleam, gleam, gleam), matte, even), density


@inline
def scattered(surface: Rough, u: Vec, v: Vec, lot: Vec, glossy: bool) -> Triple:
    normal, back, _, _, width, chance = surface
    even = around(normal, sqrt(1 - u), v)
    if not glossy:
        return normalized(even)
    # A facet that the viewer sees, from a cap of a sphere (Dupuy and Benyoub, 2023).
    stretched = normalized(along(scaled(back, width), normal, dot(back, normal) * (1 - width)))
    height = dot(stretched, normal)
    middle = along(stretched, around(normal, (1 - u) * (1 + height) - height, v), floats(1))
    facet = normalized(along(scaled(middle, width), normal, dot(middle, normal) * (1 - width)))
    return normalized(
        choose(lot < chance, along(scaled(facet, 2 * dot(back, facet)), back, floats(-1)), even)
    )
