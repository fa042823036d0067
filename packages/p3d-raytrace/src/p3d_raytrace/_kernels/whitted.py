"""Whitted ray tracing: the rasterizers' lighting model, with shadow rays, mirrors and glass."""

from p3d_cpu.brdf import Surface, fogged, lighting
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, load, store, store_rows, store_where
from p3d_cpu.shading import ADD, BLEND, Light
from p3d_cpu.triples import (
    Triple,
    choose,
    clamped,
    dot,
    load_triple,
    product,
    repeated,
    scaled,
    store_triple_where,
    zeros,
)
from p3d_cpu.vector import Vec, bits, clamp, floats, mask_of, maximum, where
from p3d_raytrace._kernels.integrator import integrator
from p3d_raytrace._kernels.layout import LIGHT, NOTHING, TRANSPARENCY, View
from p3d_raytrace._kernels.optics import (
    HitPoint,
    background_color,
    fog_at,
    hit_point,
    is_direct,
    light_visibility,
    max_component,
    mirrored,
    refracted,
    tinted,
)
from p3d_raytrace._kernels.queue import accumulate, pass_through, spawn
from p3d_raytrace._kernels.ray_layout import Worker
from p3d_raytrace._kernels.readers import hits_at

# A ray that could change its pixel by less than this is not followed.
_FAINTEST = 1 / 1024

Context = tuple[View, Worker, HitPoint, Surface]


@inline
def shadow_ray(context: Context, light: Light, towards: Triple, distance: Vec, lit: Vec) -> Vec:
    view, worker, vertex, surface = context
    if not view.shadows:
        return floats(1)
    faint = False
    if view.shared_below and light.is_lamp:
        response = dot(surface.normal, towards) * surface.diffuse + surface.specular
        added = where(lit, max_component(repeated(light.color)) * response / (distance * distance), 0)
        faint = not bits(added >= view.shared_below)
        if faint:
            store(worker.unchecked, 0, load(worker.unchecked, 0) + added)
            if not bits(lit & (load(worker.unchecked, 0) >= view.shared_below)):
                store_rows(worker.shadow_rays.weight, load_triple(worker.shared_tint))
                return load(worker.shared_light, 0)
    share = light_visibility(view, worker, bits(lit), vertex, towards, distance)
    if faint:
        store_where(worker.unchecked, 0, lit, 0)
        store_where(worker.shared_light, 0, lit, share)
        store_triple_where(worker.shared_tint, lit, load_triple(worker.shadow_rays.weight))
    return share


@inline
def _tinted(context: Context, color: Triple) -> Triple:
    return tinted(context[0], context[1], color)


_lit_color = lighting(shadow_ray, white=1, exact=True, tinted=_tinted)


@inline
def add_background(view: View, worker: Worker, lanes: int) -> None:
    rays = worker.rays
    transmittance = load(rays.transmittance, 0)
    clear = lanes & bits(is_direct(rays)) if view.behind == NOTHING else 0
    if clear:
        accumulate(worker, TRANSPARENCY, clear, (transmittance,))
    accumulate(
        worker,
        LIGHT,
        lanes & ~clear,
        scaled(product(background_color(view, worker, rays), load_triple(rays.weight)), transmittance),
    )


@inline
def follow(
    worker: Worker, lanes: int, origin: Triple, direction: Triple, weight: Triple, crosses: int
) -> None:
    """`spawn`, for the rays that could change their pixel."""
    rays = worker.rays
    transmittance, way = load(rays.transmittance, 0), load(rays.history, 0) + load(rays.distance, 0)
    lanes &= bits(max_component(weight) * transmittance > _FAINTEST)
    spawn(worker, lanes, origin, direction, weight, transmittance, way, crosses)


@inline
def bounce(
    worker: Worker, lanes: int, vertex: HitPoint, weight: Triple, shiny: Vec, index: Vec, tint: Triple
) -> None:
    direction, reflects = load_triple(worker.rays.direction), shiny
    glass = lanes & bits(index > 0)
    if glass:
        through, fresnel, _ = refracted(vertex, direction, index)
        reflects = where(index > 0, shiny + (1 - shiny) * fresnel, shiny)
        passes = scaled(choose(vertex.side > 0, product(weight, tint), weight), 1 - reflects)
        follow(worker, glass, vertex.below, through, passes, lanes)
    follow(worker, lanes, vertex.above, mirrored(vertex, direction), scaled(weight, reflects), 0)


@inline
def mirrors_and_glass(view: View, worker: Worker, lanes: int) -> tuple[int, Vec, Vec]:
    """The lanes that bounce, with `shiny` and `glassy`. A ray with no bounces left sees such surfaces as matte."""
    material = hits_at(address_of(worker.hits)).material
    shiny, index, left = material.shiny, material.glassy, load(worker.rays.state, 0) >> 8 < view.bounces
    bounces = lanes & bits(((shiny > 0) | (index > 0)) & (material.blend != ADD) & left)
    return bounces, where(mask_of(bounces), shiny, 0), where(mask_of(bounces), index, 0)


@inline
def plain_color(
    view: View, worker: Worker, lanes: int, vertex: HitPoint, shiny: Vec, index: Vec
) -> tuple[Triple, int]:
    """The own colour of surfaces that are not physically based, and the lanes in which it is lit."""
    hits = hits_at(address_of(worker.hits))
    material, own = hits.material, choose(index > 0, zeros(), hits.color)
    lit = (
        lanes & bits((material.glow <= 0) & (shiny < 1) & ((index <= 0) | (material.specular > 0)))
        if view.lit
        else 0
    )
    if lit:
        surface = Surface(
            position=vertex.above,
            normal=vertex.shading_normal,
            sight=load_triple(worker.rays.direction),
            color=own,
            ambient=material.ambient,
            diffuse=material.diffuse,
            specular=material.specular,
            exponent=2 / maximum(material.roughness * material.roughness, 1e-12) - 2,
        )
        mask, context = mask_of(lit), (view, worker, vertex, surface)
        store(worker.unchecked, 0, view.shared_below)
        own = choose(
            mask, _lit_color(surface, mask, view.ambient, view.lights, view.light_count, context), own
        )
    return own, lit


@inline
def add_surface(view: View, worker: Worker, lanes: int, vertex: HitPoint, own: Triple) -> tuple[Vec, Triple]:
    """Adds the surfaces' own colour to their pixels. Returns their alpha, and the weight of what they reflect."""
    rays, hits = worker.rays, hits_at(address_of(worker.hits))
    blend = hits.material.blend
    alpha, haze, added = where(blend >= BLEND, clamp(hits.alpha, 0, 1), 1), floats(0), blend == ADD
    if view.fog.slope:
        haze = fog_at(view, rays, vertex.above)
        own = fogged(own, repeated(view.fog.color), haze, added)
    weight = scaled(load_triple(rays.weight), alpha)
    # Added light comes last, so what is translucent does not dim it.
    own = scaled(product(own, weight), where(added, 1, load(rays.transmittance, 0)))
    accumulate(worker, LIGHT, lanes, own)
    if view.behind == NOTHING and lanes & bits(added):
        accumulate(worker, TRANSPARENCY, lanes & bits(added), (0 - max_component(own),))
    return alpha, scaled(weight, 1 - haze)


@inline
def look_behind(view: View, worker: Worker, lanes: int, share: Vec) -> None:
    """Sends rays on through translucent faces, which let this share by. It comes last."""
    blend = hits_at(address_of(worker.hits)).material.blend
    lanes &= bits(blend >= BLEND)
    if lanes:
        transmittance = load(worker.rays.transmittance, 0) * where(blend == ADD, 1, share)
        pass_through(
            worker, lanes if view.has_added else lanes & bits(transmittance > _FAINTEST), transmittance
        )


@inline
def _struck(view: View, worker: Worker, lanes: int) -> None:
    hits = hits_at(address_of(worker.hits))
    vertex = hit_point(worker.rays, hits)
    bounces, shiny, index = mirrors_and_glass(view, worker, lanes)
    own = plain_color(view, worker, lanes, vertex, shiny, index)[0]
    alpha, weight = add_surface(view, worker, lanes, vertex, scaled(clamped(own, 1), 1 - shiny))
    if bounces:
        bounce(worker, bounces, vertex, weight, shiny, index, hits.color)
    look_behind(view, worker, lanes, 1 - alpha)


shade_whitted = integrator(add_background, _struck)
