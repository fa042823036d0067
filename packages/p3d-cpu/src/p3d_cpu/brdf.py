"""The lighting model, for 16 points at once: Lambert diffuse, Blinn-Phong highlights, lamps and linear fog."""

from collections.abc import Callable
from typing import Any, NamedTuple

from p3d_cpu.compiler import float32, inline
from p3d_cpu.curves import power
from p3d_cpu.memory import Pointer
from p3d_cpu.shading import Fog, Light, Material
from p3d_cpu.triples import Triple, along, dot, product, repeated, scaled, unit, zeros
from p3d_cpu.vector import Vec, bits, clamp, floats, inverse_sqrt, maximum, sqrt, where


class Surface(NamedTuple):
    """What a backend fills in from a material and its maps. `sight` is the unit vector from the viewer."""

    position: Triple
    normal: Triple
    sight: Triple
    color: Triple
    ambient: Vec
    diffuse: Vec
    specular: Vec
    exponent: Vec


@inline
def fading(margin: Vec, distance: Vec, softness: Vec, inverse_range: Vec) -> Vec:
    """What a soft edge and a range leave of a lamp's light, `margin` above its least cosine."""
    beam, far = where(softness > 0, clamp(margin / softness, 0, 1), 1), clamp(distance * inverse_range, 0, 1)
    return beam * beam * (1 - far * far * far * far)


@inline
def incident(light: Light, point: Triple, exact: bool) -> tuple[Triple, Vec, Vec]:
    """The direction to a light, its distance, and its attenuation: inverse square, and 0 outside a spot's cone."""
    if not light.is_lamp:
        return repeated(light.direction), floats(1e30), floats(1)
    towards = along(repeated(light.position), point, floats(-1))
    squared = dot(towards, towards)
    distance = sqrt(maximum(squared, 1e-30))
    inverse = 1 / distance if exact else inverse_sqrt(squared)
    towards = scaled(towards, inverse)
    margin = 0 - (dot(towards, repeated(light.direction)) + light.least_cosine)
    share = where(margin >= 0, inverse * inverse, 0)
    if light.softness + light.inverse_range > float32(0):
        share *= fading(margin, distance, floats(light.softness), floats(light.inverse_range))
    return towards, distance, share


@inline
def _blinn_phong(surface: Surface, towards: Triple) -> Vec:
    # n·h = 1 − |n − h|² / 2, which keeps its precision near 1, where a sharp highlight needs it.
    gap = along(surface.normal, unit(along(towards, surface.sight, floats(-1))), floats(-1))
    return power(1 - 0.5 * dot(gap, gap), surface.exponent) * surface.specular


@inline
def untinted(_context: Any, color: Triple) -> Triple:
    return color


def lighting(
    visibility: Callable[..., Vec], *, white: float, exact: bool, tinted: Callable[..., Triple] = untinted
) -> Callable[..., Triple]:
    """A kernel function that gives the colour of a surface under all lights. It is valid in the lanes of `mask`.

    `visibility(context, light, towards, distance, mask)` is the backend's shadow test: the share of the light that
    arrives. `tinted(context, color)` follows it, and gives the light's colour behind what it shone through.
    Colours run from 0 to `white`. Shadow rays need `exact` directions; otherwise five digits are enough.
    """

    def lit_color(
        surface: Surface, mask: Vec, ambient: Pointer, lights: Light, count: int, context: Any
    ) -> Triple:
        diffuse, specular = scaled(repeated(ambient), surface.ambient), zeros()
        glossy = bits(surface.specular > 0)
        for k in range(count):
            towards, distance, share = incident(lights[k], surface.position, exact)
            cosine = dot(surface.normal, towards)
            lit = mask & (cosine > 0) & (share > 0)
            if not bits(lit):
                continue
            share *= visibility(context, lights[k], towards, distance, lit)
            share, color = where(lit, maximum(share, 0), 0), tinted(context, repeated(lights[k].color))
            diffuse = along(diffuse, color, share * cosine * surface.diffuse)
            if bits(lit) & glossy:
                specular = along(specular, color, share * (_blinn_phong(surface, towards) * white))
        return along(specular, product(surface.color, diffuse), floats(1))

    return inline(lit_color)


@inline
def lambert(material: Material, cosine: Vec, sun: Vec, ambient: Vec) -> Vec:
    """What `lighting` multiplies a colour channel by, under one sun with no shadow and no highlight."""
    return maximum(cosine, 0) * material.diffuse * sun + ambient * material.ambient


@inline
def fog_share(fog: Fog, distance: Vec) -> Vec:
    return clamp((distance - fog.start) * fog.slope, 0, 1)


@inline
def fogged(color: Triple, fog_color: Triple, share: Vec, additive: Vec) -> Triple:
    """Fog dims an additive surface, but adds no colour to it."""
    return along(scaled(color, 1 - share), fog_color, where(additive, 0, share))
