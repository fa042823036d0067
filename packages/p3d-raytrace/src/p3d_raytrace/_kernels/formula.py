"""Shading by the formula that all backends share, with exact shadows, mirrors and glass."""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import power
from p3d_cpu.memory import address_of, call, load
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, product, repeated, scaled, unit
from p3d_cpu.vector import Vec, bits, clamp, floats, mask_of, maximum, where
from p3d_raytrace._kernels.layout import (
    ADD,
    BLEND,
    CLEAR,
    COLOR,
    FINISH_OF,
    LIGHT,
    NOTHING,
    RESPONSE,
    Rays,
    View,
    Worker,
)
from p3d_raytrace._kernels.optics import (
    Spot,
    arriving,
    backdrop,
    fog_on,
    is_direct,
    mirrored,
    quad,
    refracted,
    spot_of,
    strongest,
    unshadowed,
)
from p3d_raytrace._kernels.queue import deposit, pass_through, spawn
from p3d_raytrace._kernels.readers import light_at, rays_at, view_at, worker_at

# A ray that could change its pixel by less than this is not followed.
_FAINTEST = 1 / 1024


@inline
def _lights(view: View, worker: Worker, lanes: int, spot: Spot, direction: Triple) -> tuple[Triple, Triple]:
    """Σ light × n·l, and Σ light × the highlight."""
    finish, zero = quad(worker.surfaces, FINISH_OF), floats(0)
    scattered = gleam = zero, zero, zero
    for k in range(view.light_count):
        light = light_at(view.lights)[k]
        towards, distance, share = arriving(light, spot[0])
        facing = dot(spot[3], towards)
        lit = lanes & bits((facing > 0) & (share > 0))
        if not lit:
            continue
        if view.shadows:
            share *= unshadowed(view, worker, lit, spot, towards, distance)
        share, color = where(mask_of(lit), share, 0), repeated(light.color)
        scattered = along(scattered, color, share * maximum(facing, 0))
        if lit & bits(finish[2] > 0):
            # n·h from the gap between them, which stays exact where a sharp highlight needs it.
            gap = along(spot[3], unit(along(towards, direction, floats(-1))), floats(-1))
            sharpness = 2 / maximum(finish[3] * finish[3], 1e-12) - 2
            gleam = along(gleam, color, power(1 - 0.5 * dot(gap, gap), sharpness) * finish[2] * share)
    return scattered, gleam


@inline
def _clamped(color: Triple) -> Triple:
    return clamp(color[0], 0, 1), clamp(color[1], 0, 1), clamp(color[2], 0, 1)


@inline
def _missed(view: View, worker: Worker, rays: Rays, lanes: int) -> None:
    veil = load(rays.veil, 0)
    clear = lanes & bits(is_direct(rays)) if view.behind == NOTHING else 0
    if clear:
        deposit(worker, CLEAR, clear, (veil,))
    deposit(
        worker,
        LIGHT,
        lanes & ~clear,
        scaled(product(backdrop(view, worker, rays), load_triple(rays.weight)), veil),
    )


@inline
def _bounce(
    worker: Worker, lanes: int, spot: Spot, weight: Triple, shiny: Vec, index: Vec, tint: Triple
) -> None:
    rays = rays_at(address_of(worker.rays))
    direction, way = load_triple(rays.direction), load(rays.history, 0) + load(rays.distance, 0)
    veil, reflects = load(rays.veil, 0), shiny
    if lanes & bits(index > 0):
        through, fresnel, _ = refracted(spot, direction, index)
        reflects = where(index > 0, shiny + (1 - shiny) * fresnel, shiny)
        passes = scaled(choose(spot[4] > 0, product(weight, tint), weight), 1 - reflects)
        spawn(
            worker,
            lanes & bits((index > 0) & (strongest(passes) * veil > _FAINTEST)),
            spot[1],
            through,
            passes,
            veil,
            way,
        )
    weight = scaled(weight, reflects)
    spawn(
        worker,
        lanes & bits(strongest(weight) * veil > _FAINTEST),
        spot[0],
        mirrored(spot, direction),
        weight,
        veil,
        way,
    )


def shade(view_address: int, worker_address: int, lanes: int) -> None:
    view, worker = view_at(view_address), worker_at(worker_address)
    rays = rays_at(address_of(worker.rays))
    hit = lanes & bits(load(rays.owner, 0) >= 0)
    if hit != lanes:
        _missed(view, worker, rays, lanes & ~hit)
    if not hit:
        return
    call(view.describe, view_address, address_of(rays), address_of(worker.surfaces), hit)
    spot, paint = spot_of(rays, worker.surfaces), quad(worker.surfaces, COLOR)
    glow, diffuse, blend, ambient = quad(worker.surfaces, RESPONSE)
    shiny, index, specular, _ = quad(worker.surfaces, FINISH_OF)
    # A ray with no bounces left sees mirrors and glass as matte.
    bounces = hit & bits(
        ((shiny > 0) | (index > 0)) & (blend != ADD) & (load(rays.state, 0) >> 8 < view.bounces)
    )
    shiny, index = where(mask_of(bounces), shiny, 0), where(mask_of(bounces), index, 0)

    color = paint[:3]
    own = choose(index > 0, scaled(color, floats(0)), color)
    lit = hit & bits((glow <= 0) & (shiny < 1) & ((index <= 0) | (specular > 0))) if view.lit else 0
    if lit:
        scattered, gleam = _lights(view, worker, lit, spot, load_triple(rays.direction))
        light = along(scaled(repeated(view.ambient), ambient), scattered, diffuse)
        own = choose(mask_of(lit), along(gleam, product(own, light), floats(1)), own)

    alpha, clearness = where(blend >= BLEND, clamp(paint[3], 0, 1), 1), floats(1)
    own, veil, added = scaled(_clamped(own), 1 - shiny), load(rays.veil, 0), blend == ADD
    if view.fog_slope:
        clearness = 1 - fog_on(view, rays, spot[0])
        own = along(scaled(own, clearness), repeated(view.fog_color), where(added, 0, 1 - clearness))
    weight = scaled(load_triple(rays.weight), alpha)
    # Added light comes last, so what is translucent does not dim it.
    own = scaled(product(own, weight), where(added, 1, veil))
    deposit(worker, LIGHT, hit, own)
    if view.behind == NOTHING and hit & bits(added):
        deposit(worker, CLEAR, hit & bits(added), (0 - strongest(own),))

    if bounces:
        _bounce(worker, bounces, spot, scaled(weight, clearness), shiny, index, color)
    sheer = hit & bits(blend >= BLEND)
    if sheer:
        veil = where(added, veil, veil * (1 - alpha))
        pass_through(worker, sheer if view.has_added else sheer & bits(veil > _FAINTEST), veil)
