"""The lighting stage for a block of physically based surfaces, which ends in the display's levels."""

from p3d.backend import DIELECTRIC_F0
from p3d_cpu.compiler import inline
from p3d_cpu.curves import encoded, tone_mapped
from p3d_cpu.memory import load, store, store_rows
from p3d_cpu.pbr import PbrSurface, ambient_light, direct_lighting, schlick
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, normalized, repeated, scaled
from p3d_cpu.vector import Vec, bits, floats, mask_of, maximum
from p3d_software._kernels.layout import View
from p3d_software._kernels.light import next_lights, position, with_fog
from p3d_software._kernels.physical.layout import PbrBuffer
from p3d_software._kernels.physical.readers import pbr_buffer_at
from p3d_software._kernels.readers import tile_at, view_at
from p3d_software._kernels.shadow import visibility
from p3d_software._kernels.tile_layout import Tile

# From this roughness on, even a grazing highlight is wider than the directions by which far lamps are merged.
_MATTE = 0.8

_direct_light = direct_lighting(visibility, exact=False)


@inline
def _radiance(
    view: View, tile: Tile, pixels: PbrBuffer, surface: PbrSurface, depth: Vec, x: int, y: int, lanes: int
) -> Triple:
    around = ambient_light(surface, mask_of(lanes), view.linear_ambient, view.environment)
    total = along(load_triple(pixels.color), around, load(pixels.occlusion, 0))
    receiver, glossy = (
        (surface.position, load_triple(pixels.smooth_normal), depth),
        bits(surface.roughness < _MATTE),
    )
    while lanes and view.light_count:
        group, lights, count = next_lights(view, tile, x, y, load(pixels.depth, 0), lanes, glossy, 1)
        lanes &= ~group
        total = along(total, _direct_light(surface, mask_of(group), lights, count, receiver), floats(1))
    return total


@inline
def _coverage(surface: PbrSurface, transmitted: Vec, color: Triple) -> Vec:
    """How much thin glass hides of what is behind it: what it does not let through, and room for its own light."""
    passes = transmitted * (1 - DIELECTRIC_F0) * (1 - schlick(0 - dot(surface.normal, surface.sight)))
    return maximum(1 - passes, maximum(maximum(color[0], color[1]), color[2]))


def light_physical(
    view_address: int, tile_address: int, buffer_address: int, x: int, y: int, mask: int, additive: int
) -> None:
    view, pixels = view_at(view_address), pbr_buffer_at(buffer_address)
    point, depth = position(view, x, y, load(pixels.depth, 0))
    surface = PbrSurface(
        position=point,
        normal=load_triple(pixels.normal),
        sight=normalized(point) if view.perspective else repeated(view.forward),
        diffuse=load_triple(pixels.diffuse),
        f0=load_triple(pixels.f0),
        roughness=load(pixels.roughness, 0),
    )
    lanes, color, white = mask & ~pixels.unlit, load_triple(pixels.color), floats(255)
    if lanes:
        light = _radiance(view, tile_at(tile_address), pixels, surface, depth, x, y, lanes)
        color = choose(mask_of(lanes), tone_mapped(light, view.exposure, view.tone_map), color)
    color = encoded(color)
    if lanes & bits(load(pixels.transmitted, 0) > 0):
        cover = _coverage(surface, load(pixels.transmitted, 0), color)
        store(pixels.alpha, 0, load(pixels.alpha, 0) * cover)
        white /= cover
    color = scaled(color, white)
    store_rows(pixels.color, with_fog(view, color, point, additive) if view.fog.slope else color)
