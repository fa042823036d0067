"""The whole lighting formula, and fog, for a block of surfaces. Views with one plain sun do without it."""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import power
from p3d_cpu.memory import Pointer, load, offset, store
from p3d_cpu.triples import Triple, along, dot, repeated, scaled, unit
from p3d_cpu.vector import (
    Vec,
    bits,
    clamp,
    floats,
    inverse_sqrt,
    iota,
    mask_of,
    maximum,
    to_float,
    where,
)
from p3d_software._kernels import layout as slot
from p3d_software._kernels.layout import Light, View
from p3d_software._kernels.readers import light_at, surface_at, view_at
from p3d_software._kernels.shadow import visibility


@inline
def position(view: View, x: int, y: int, z: Vec) -> tuple[Triple, Vec]:
    """From the eye to each pixel's surface, and how far ahead that is."""
    across, down, rays = to_float((iota() & 3) + x), to_float((iota() >> 2) + y), view.rays
    ray = along(along(repeated(rays), repeated(offset(rays, 3)), across), repeated(offset(rays, 6)), down)
    if view.perspective:
        return scaled(ray, 1 / z), 1 / z
    return along(ray, repeated(view.forward), 0 - z), 0 - z


@inline
def _arriving(source: Light, point: Triple) -> tuple[Triple, Vec]:
    """The way to the light, and the share of its strength that gets here."""
    if not source.is_lamp:
        return repeated(source.direction), floats(1)
    towards = along(repeated(source.position), point, floats(-1))
    inverse = inverse_sqrt(dot(towards, towards))
    towards = scaled(towards, inverse)
    in_beam = dot(towards, repeated(source.direction)) + source.least_cosine <= 0
    return towards, where(in_beam, inverse * inverse, 0)


@inline
def _highlight(view: View, surface: Pointer, point: Triple, normal: Triple, towards: Triple) -> Vec:
    sight = unit(point) if view.perspective else repeated(view.forward)
    # n·h from the gap between them, which stays exact where a sharp highlight needs it.
    gap = along(normal, unit(along(towards, sight, floats(-1))), floats(-1))
    return power(1 - 0.5 * dot(gap, gap), load(surface, slot.EXPONENT)) * load(surface, slot.SPECULAR) * 255


@inline
def fogged(view: View, color: Triple, point: Triple, additive: int) -> Triple:
    squared = dot(point, point)
    share = clamp((squared * inverse_sqrt(squared) - view.fog_start) * view.fog_slope, 0, 1)
    clear = scaled((clamp(color[0], 0, 255), clamp(color[1], 0, 255), clamp(color[2], 0, 255)), 1 - share)
    return clear if additive else along(clear, repeated(view.fog_color), share)


def light(view_address: int, surface_address: int, x: int, y: int, mask: int, additive: int) -> None:
    """Replace the colour of each surface by how it looks."""
    view, surface = view_at(view_address), surface_at(surface_address).values
    point, depth = position(view, x, y, load(surface, slot.DEPTH))
    normal = load(surface, slot.NX), load(surface, slot.NY), load(surface, slot.NZ)
    ambient, diffuse = load(surface, slot.AMBIENT), load(surface, slot.DIFFUSE)
    takes_light, glossy = mask_of(mask) & (ambient >= 0), load(surface, slot.SPECULAR) > 0
    scattered, mirrored = scaled(repeated(view.ambient), ambient), (floats(0), floats(0), floats(0))
    for k in range(view.light_count):
        source = light_at(view.lights)[k]
        towards, share = _arriving(source, point)
        facing = dot(normal, towards)
        lit = takes_light & (facing > 0) & (share > 0)
        if not bits(lit):
            continue
        if source.map_count:
            share *= visibility(source, point, normal, depth, lit)
        share, color = where(lit, maximum(share, 0), 0), repeated(source.color)
        scattered = along(scattered, color, share * facing * diffuse)
        if bits(lit & glossy):
            mirrored = along(mirrored, color, share * _highlight(view, surface, point, normal, towards))
    r, g, b = load(surface, slot.RED), load(surface, slot.GREEN), load(surface, slot.BLUE)
    color = (
        where(takes_light, r * scattered[0] + mirrored[0], r),
        where(takes_light, g * scattered[1] + mirrored[1], g),
        where(takes_light, b * scattered[2] + mirrored[2], b),
    )
    if view.fog_slope:
        color = fogged(view, color, point, additive)
    store(surface, slot.RED, color[0])
    store(surface, slot.GREEN, color[1])
    store(surface, slot.BLUE, color[2])
