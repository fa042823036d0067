"""The lighting stage, for a block of 4×4 pixels. Views with one sun and no shadow or highlight skip it."""

from p3d_cpu.brdf import Surface, fog_share, fogged, lighting
from p3d_cpu.compiler import inline
from p3d_cpu.memory import load, offset, store_rows
from p3d_cpu.triples import Triple, along, choose, clamped, dot, load_triple, repeated, scaled, unit
from p3d_cpu.vector import Vec, bits, inverse_sqrt, iota, mask_of, to_float
from p3d_software._kernels.layout import View
from p3d_software._kernels.readers import gbuffer_at, view_at
from p3d_software._kernels.shadow import visibility


@inline
def position(view: View, x: int, y: int, z: Vec) -> tuple[Triple, Vec]:
    """Each pixel's position relative to the eye, reconstructed from its depth; and its distance ahead."""
    across, down, rays = to_float((iota() & 3) + x), to_float((iota() >> 2) + y), view.rays
    ray = along(along(repeated(rays), repeated(offset(rays, 3)), across), repeated(offset(rays, 6)), down)
    if view.perspective:
        return scaled(ray, 1 / z), 1 / z
    return along(ray, repeated(view.forward), 0 - z), 0 - z


@inline
def with_fog(view: View, color: Triple, point: Triple, additive: int) -> Triple:
    squared = dot(point, point)
    share = fog_share(view.fog, squared * inverse_sqrt(squared))
    return fogged(clamped(color, 255), repeated(view.fog.color), share, additive != 0)


_lit_color = lighting(visibility, white=255, exact=False)


def light(view_address: int, gbuffer_address: int, x: int, y: int, mask: int, additive: int) -> None:
    view, pixels = view_at(view_address), gbuffer_at(gbuffer_address)
    point, depth = position(view, x, y, load(pixels.depth, 0))
    specular, sight = load(pixels.specular, 0), repeated(view.forward)
    if view.perspective and bits(specular > 0):
        sight = unit(point)
    surface = Surface(
        position=point,
        normal=load_triple(pixels.normal),
        sight=sight,
        color=load_triple(pixels.color),
        ambient=load(pixels.ambient, 0),
        diffuse=load(pixels.diffuse, 0),
        specular=specular,
        exponent=load(pixels.exponent, 0),
    )
    lit, receiver = mask_of(mask) & (surface.ambient >= 0), (point, surface.normal, depth)
    color = choose(
        lit, _lit_color(surface, lit, view.ambient, view.lights, view.light_count, receiver), surface.color
    )
    store_rows(pixels.color, with_fog(view, color, point, additive) if view.fog.slope else color)
