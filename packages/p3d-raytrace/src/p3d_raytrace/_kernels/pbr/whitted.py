"""Whitted ray tracing with physically based surfaces and a panorama.

They are lit as the rasterizers light them. Where smooth metal or glass would reflect a shape, a ray takes the place
of the panorama's reflection. As on a rasterizer, each surface is tone-mapped alone, and they mix in display levels.
"""

from typing import Any

from p3d_cpu.brdf import Surface
from p3d_cpu.compiler import inline
from p3d_cpu.curves import encoded, power, tone_mapped
from p3d_cpu.memory import address_of, call, load, store
from p3d_cpu.panorama import diffuse_light
from p3d_cpu.pbr import PbrSurface, ambient_light, direct_lighting, specular_albedo
from p3d_cpu.shading import ADD
from p3d_cpu.triples import (
    Triple,
    along,
    choose,
    clamped,
    dot,
    load_triple,
    product,
    scaled,
    store_triple_where,
    zeros,
)
from p3d_cpu.vector import Vec, bits, clamp, floats, mask_of, maximum, where
from p3d_raytrace._kernels.bvh_layout import FAR
from p3d_raytrace._kernels.integrator import integrator
from p3d_raytrace._kernels.layout import BLOCKS_EMITTERS, LIGHT, SHOWN_PANORAMA, View
from p3d_raytrace._kernels.optics import (
    HitPoint,
    facing_normal,
    hit_point,
    in_linear_light,
    mirrored,
    refracted,
    trace_shadows,
)
from p3d_raytrace._kernels.pbr.bsdf import dielectric_fresnel, glass_tint, index_ratio
from p3d_raytrace._kernels.pbr.sky import sky_seen
from p3d_raytrace._kernels.queue import accumulate
from p3d_raytrace._kernels.ray_layout import Worker
from p3d_raytrace._kernels.readers import hits_at, pbr_hits_at
from p3d_raytrace._kernels.whitted import (
    Context,
    add_background,
    add_surface,
    bounce,
    follow,
    look_behind,
    mirrors_and_glass,
    plain_color,
    shadow_ray,
)

# Traced reflections are sharp, so they fade out between these two roughnesses.
_SMOOTH, _ROUGH = 0.1, 0.3
# About how many times larger a change of light is in the display's levels, in a dim part of a picture.
_DISPLAY_SLOPE = 4


@inline
def _tinted(context: Context, color: Triple) -> Triple:
    view, worker = context[0], context[1]
    if view.has_tints and view.shadows:
        return product(color, in_linear_light(load_triple(worker.shadow_rays.weight)))
    return color


_direct_light = direct_lighting(shadow_ray, exact=True, tinted=_tinted)


@inline
def _missed(view: View, worker: Worker, lanes: int) -> None:
    rays = worker.rays
    if view.behind != SHOWN_PANORAMA:
        add_background(view, worker, lanes)
        return
    sky = encoded(tone_mapped(sky_seen(view, rays), view.exposure, view.tone_map))
    accumulate(
        worker, LIGHT, lanes, scaled(product(sky, load_triple(rays.weight)), load(rays.transmittance, 0))
    )


@inline
def _as_ambient(irradiance: Vec) -> Vec:
    """To the power of 1 / 2.2, for values above 1 too."""
    return power(irradiance * 2.0**-22, floats(1 / 2.2)) * 2.0**10


@inline
def _traced_share(view: View, worker: Worker, lanes: int, vertex: HitPoint, maps: Any) -> Vec:
    """How much of the reflection a ray brings. One that would meet no shape is left to the panorama."""
    smooth = clamp((_ROUGH - maps.roughness) * (1 / (_ROUGH - _SMOOTH)), 0, 1)
    share = smooth * maximum(maps.metallic, maps.transmission)
    lanes &= bits(share > 0)
    if lanes:
        way = mirrored(vertex, load_triple(worker.rays.direction))
        lanes &= bits(trace_shadows(view, worker, lanes, vertex.above, way, floats(FAR), BLOCKS_EMITTERS) < 1)
    return where(mask_of(lanes), share, 0)


@inline
def _radiance(
    view: View, worker: Worker, lanes: int, vertex: HitPoint, surface: PbrSurface, traced: Vec
) -> Triple:
    """Without the `traced` share of the sky's reflection."""
    position, normal, sight, diffuse, f0, roughness = surface
    maps, mask, kept = pbr_hits_at(address_of(worker.pbr_hits)), mask_of(lanes), maximum(1 - traced, 1e-6)
    # `kept` is to scale only the specular part of the sum, so the diffuse colour is divided by it first.
    apart = PbrSurface(position, normal, sight, scaled(diffuse, 1 / kept), f0, roughness)
    sky = ambient_light(apart, mask, view.linear_ambient, view.environment)
    # This tells which lamps are so faint that they may share a shadow ray.
    slope = floats(view.exposure * _DISPLAY_SLOPE)
    context = view, worker, vertex, Surface(position, normal, sight, diffuse, slope, slope, slope, slope)
    store(worker.unchecked, 0, view.shared_below)
    direct = _direct_light(surface, mask, view.linear_lights, view.light_count, context)
    return along(along(direct, sky, maps.occlusion * kept), maps.emitted, floats(1))


@inline
def _pbr_color(view: View, worker: Worker, lanes: int, vertex: HitPoint) -> tuple[Triple, Triple, Triple]:
    """The surfaces' own colour, and the weights of what they reflect and of what lies behind them."""
    rays, maps = worker.rays, pbr_hits_at(address_of(worker.pbr_hits))
    sight, metallic, ratio = load_triple(rays.direction), maps.metallic, index_ratio(vertex, maps.index)
    covers = hits_at(address_of(worker.hits)).material.blend != ADD
    bounces = covers & (load(rays.state, 0) >> 8 < view.bounces)
    # One ray can't blur what it sees, so rough glass is milky, as on a rasterizer.
    clear = (1 - metallic) * maps.transmission * (1 - maps.roughness * 0.5)
    clear = where(bounces | covers & (ratio == 0), clear, 0)
    head_on = dielectric_fresnel(floats(1), ratio) * (1 - metallic)
    f0, diffuse = (
        along((head_on, head_on, head_on), maps.base, metallic),
        scaled(maps.base, 1 - metallic - clear),
    )
    surface = PbrSurface(vertex.above, vertex.shading_normal, sight, diffuse, f0, maps.roughness)
    traced = _traced_share(view, worker, lanes & bits(bounces), vertex, maps)
    light = _radiance(view, worker, lanes, vertex, surface, traced)
    shown = clamped(tone_mapped(light, view.exposure, view.tone_map), 1)
    own = encoded(shown)
    if not lanes & bits((traced > 0) | (clear > 0)):
        return own, zeros(), zeros()

    fresnel = dielectric_fresnel(0 - dot(facing_normal(vertex, sight), sight), ratio)
    glassy = fresnel * clear
    reflects = along((glassy, glassy, glassy), specular_albedo(surface), 1 - clear)
    reflects = scaled(reflects, traced * maps.occlusion)
    passes = scaled(glass_tint(vertex, maps), clear * (1 - fresnel))
    # In display levels, the weights are those that are exact if both rays find white, or both black.
    r, g, b = along(reflects, passes, floats(1))
    gain = along(encoded(along(shown, (r, g, b), floats(1))), own, floats(-1))
    gain = product(clamped(gain, 1), (1 / maximum(r, 1e-9), 1 / maximum(g, 1e-9), 1 / maximum(b, 1e-9)))
    return own, product(reflects, gain), product(passes, gain)


@inline
def _through_thin_glass(worker: Worker, lanes: int, alpha: Vec, passes: Triple) -> Vec:
    """Tints the rays by the hue of what gets through, and returns its share. `passes` includes their weight."""
    weight = load_triple(worker.rays.weight)
    behind = along(passes, weight, 1 - alpha)
    share = (behind[0] + behind[1] + behind[2]) / (weight[0] + weight[1] + weight[2])
    store_triple_where(worker.rays.weight, mask_of(lanes) & (share > 0), scaled(behind, 1 / share))
    return where(mask_of(lanes), maximum(share, 0), 1 - alpha)


@inline
def _struck(view: View, worker: Worker, lanes: int) -> None:
    rays, hits, maps = worker.rays, hits_at(address_of(worker.hits)), pbr_hits_at(address_of(worker.pbr_hits))
    call(view.describe_pbr, address_of(view), address_of(worker), address_of(rays), lanes)
    vertex, physical = hit_point(rays, hits), lanes & bits(maps.is_lit != 0)
    bounces, shiny, index = mirrors_and_glass(view, worker, lanes)
    own, lit = plain_color(view, worker, lanes & ~physical, vertex, shiny, index)
    if lit and view.panorama_lights_all:
        r, g, b = diffuse_light(view.environment, vertex.shading_normal)
        sky = product(hits.color, (_as_ambient(r), _as_ambient(g), _as_ambient(b)))
        own = choose(mask_of(lit) & (index <= 0), along(own, sky, hits.material.ambient), own)
    reflects = passes = zeros()
    if physical:
        color, reflects, passes = _pbr_color(view, worker, physical, vertex)
        own = choose(mask_of(physical), color, own)

    alpha, weight = add_surface(view, worker, lanes, vertex, scaled(clamped(own, 1), 1 - shiny))
    if bounces:
        bounce(worker, bounces, vertex, weight, shiny, index, hits.color)
    behind, direction, weight = 1 - alpha, load_triple(rays.direction), scaled(weight, 1 - shiny)
    if physical & bits(reflects[0] + reflects[1] + reflects[2] > 0):
        follow(worker, physical, vertex.above, mirrored(vertex, direction), product(weight, reflects), 0)
    glass, passes = physical & bits(passes[0] + passes[1] + passes[2] > 0), product(weight, passes)
    solid = glass & bits(maps.index > 0)
    if solid:
        follow(worker, solid, vertex.below, refracted(vertex, direction, maps.index)[0], passes, solid)
    if glass & ~solid:
        behind = _through_thin_glass(worker, glass & ~solid, alpha, passes)
    look_behind(view, worker, lanes, behind)


shade_pbr_whitted = integrator(_missed, _struck)
