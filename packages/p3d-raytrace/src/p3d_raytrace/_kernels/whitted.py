"""Whitted ray tracing: the rasterizers' lighting model, with shadow rays, mirrors and glass."""

from p3d_cpu.brdf import Surface, fogged, lighting
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, load, store, store_rows, store_where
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
from p3d_raytrace._kernels.layout import LIGHT, NOTHING, TRANSPARENCY, Rays, View, Worker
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
from p3d_raytrace._kernels.readers import hits_at, view_at, worker_at

# A ray that could change its pixel by less than this is not followed.
_FAINTEST = 1 / 1024

Context = tuple[View, Worker, HitPoint, Surface]


@inline
def _shadow_ray(context: Context, light: Light, towards: Triple, distance: Vec, lit: Vec) -> Vec:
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


_lit_color = lighting(_shadow_ray, white=1, exact=True, tinted=_tinted)


@inline
def _missed(view: View, worker: Worker, rays: Rays, lanes: int) -> None:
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
def _bounce(
    worker: Worker, lanes: int, vertex: HitPoint, weight: Triple, shiny: Vec, index: Vec, tint: Triple
) -> None:
    rays = worker.rays
    direction, way = load_triple(rays.direction), load(rays.history, 0) + load(rays.distance, 0)
    transmittance, reflects = load(rays.transmittance, 0), shiny
    if lanes & bits(index > 0):
        through, fresnel, _ = refracted(vertex, direction, index)
        reflects = where(index > 0, shiny + (1 - shiny) * fresnel, shiny)
        passes = scaled(choose(vertex.side > 0, product(weight, tint), weight), 1 - reflects)
        spawn(
            worker,
            lanes & bits((index > 0) & (max_component(passes) * transmittance > _FAINTEST)),
            vertex.below,
            through,
            passes,
            transmittance,
            way,
            lanes,
        )
    weight = scaled(weight, reflects)
    spawn(
        worker,
        lanes & bits(max_component(weight) * transmittance > _FAINTEST),
        vertex.above,
        mirrored(vertex, direction),
        weight,
        transmittance,
        way,
        0,
    )


def shade_whitted(view_address: int, worker_address: int, lanes: int) -> None:
    view, worker = view_at(view_address), worker_at(worker_address)
    rays = worker.rays
    hit = lanes & bits(load(rays.owner, 0) >= 0)
    if hit != lanes:
        _missed(view, worker, rays, lanes & ~hit)
    if not hit:
        return
    call(view.describe, view_address, address_of(rays), address_of(worker.hits), hit)
    hits = hits_at(address_of(worker.hits))
    vertex, material = hit_point(rays, hits), hits.material
    color = hits.color
    alpha = hits.alpha
    blend = material.blend
    shiny = material.shiny
    index = material.glassy
    # A ray with no bounces left sees mirrors and glass as matte.
    bounces = hit & bits(
        ((shiny > 0) | (index > 0)) & (blend != ADD) & (load(rays.state, 0) >> 8 < view.bounces)
    )
    shiny, index = where(mask_of(bounces), shiny, 0), where(mask_of(bounces), index, 0)

    own = choose(index > 0, zeros(), color)
    lit = (
        hit & bits((material.glow <= 0) & (shiny < 1) & ((index <= 0) | (material.specular > 0)))
        if view.lit
        else 0
    )
    if lit:
        surface = Surface(
            position=vertex.above,
            normal=vertex.shading_normal,
            sight=load_triple(rays.direction),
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

    alpha, haze = where(blend >= BLEND, clamp(alpha, 0, 1), 1), floats(0)
    own, transmittance, added = scaled(clamped(own, 1), 1 - shiny), load(rays.transmittance, 0), blend == ADD
    if view.fog.slope:
        haze = fog_at(view, rays, vertex.above)
        own = fogged(own, repeated(view.fog.color), haze, added)
    weight = scaled(load_triple(rays.weight), alpha)
    # Added light comes last, so what is translucent does not dim it.
    own = scaled(product(own, weight), where(added, 1, transmittance))
    accumulate(worker, LIGHT, hit, own)
    if view.behind == NOTHING and hit & bits(added):
        accumulate(worker, TRANSPARENCY, hit & bits(added), (0 - max_component(own),))

    if bounces:
        _bounce(worker, bounces, vertex, scaled(weight, 1 - haze), shiny, index, color)
    translucent = hit & bits(blend >= BLEND)
    if translucent:
        transmittance = where(added, transmittance, transmittance * (1 - alpha))
        pass_through(
            worker,
            translucent if view.has_added else translucent & bits(transmittance > _FAINTEST),
            transmittance,
        )
