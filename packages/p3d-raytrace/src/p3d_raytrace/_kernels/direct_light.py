"""Next-event estimation: the light that comes straight from glowing shapes, suns and lamps to a path's vertex.

Glowing shapes can also be hit by the next ray, so the two are combined by multiple importance sampling (MIS), with
the power heuristic.
"""

from collections.abc import Callable
from typing import Any

from p3d_cpu.brdf import incident
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, load, store
from p3d_cpu.shading import CUTOUT, OPAQUE
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, product, repeated, scaled, zeros
from p3d_cpu.vector import Vec, bits, floats, mask_of, maximum, minimum, sqrt, where
from p3d_raytrace._kernels.bsdf import INVERSE_PI
from p3d_raytrace._kernels.layout import BLOCKS_EMITTERS, Rays, View, Worker
from p3d_raytrace._kernels.light_sampling import pick_lamp
from p3d_raytrace._kernels.optics import (
    STEP,
    HitPoint,
    in_linear_light,
    magnitudes,
    max_component,
    tinted,
    trace_shadows,
)
from p3d_raytrace._kernels.readers import hits_at
from p3d_raytrace._kernels.sampling import EMITTER, LAMP, fraction, sobol, sobol_bits

# With more suns and lamps than this, each hit picks one at random.
_MOST_SAMPLED_LIGHTS = 4
# The lamps that the light tree offers for that choice.
_CANDIDATES = 4


@inline
def weighed_emission(rays: Rays, vertex: HitPoint, glow: Vec, density: Vec) -> Vec:
    """The emission of a face that a ray hit, with its MIS weight."""
    distance, own = load(rays.distance, 0), load(rays.history, 0)
    ratio = (
        density * vertex.side * distance * distance / (dot(vertex.normal, load_triple(rays.direction)) * own)
    )
    return where(own > 0, glow / (1 + ratio * ratio), glow)


@inline
def glow_of(view: View, worker: Worker, lanes: int, facing: Vec) -> tuple[Triple, Vec, Vec]:
    """The colour and strength of the sampled points of glowing shapes, and how they face the vertex."""
    lamp = hits_at(address_of(worker.emitter_hits))
    return in_linear_light(lamp.color), lamp.material.glow, facing


def emitter_sampler(evaluate: Callable[..., Any], emission: Callable[..., Any]) -> Callable[..., Triple]:
    """A kernel function that gives the light from one sampled point on a glowing shape, with its MIS weight.

    `evaluate` works as `evaluate_bsdf` does, and `emission` as `glow_of`.
    """

    def emitter_light(
        view: View, worker: Worker, lanes: int, start: Triple, surface: Any, key: Vec
    ) -> Triple:
        rays, shadow_rays = worker.rays, worker.shadow_rays
        which, across = sobol_bits(load(rays.sample, 0), key + EMITTER)
        store(shadow_rays.face, 0, which)
        store(shadow_rays.v, 0, fraction(across))
        call(view.sample_emitters, address_of(view), address_of(shadow_rays), lanes)
        call(view.describe, address_of(view), address_of(shadow_rays), address_of(worker.emitter_hits), lanes)
        lamp = hits_at(address_of(worker.emitter_hits))
        normal, blend = lamp.normal, lamp.material.blend
        point = load_triple(shadow_rays.direction)
        towards = along(point, start, floats(-1))
        distance = sqrt(dot(towards, towards))
        towards = scaled(towards, 1 / distance)
        color, glow, facing = emission(view, worker, lanes, 0 - dot(normal, towards))
        share, other = evaluate(surface, towards)
        density, alpha = lamp.density * (distance * distance / facing), lamp.alpha
        alpha = where(blend == CUTOUT, where(alpha >= 0.5, floats(1), 0), where(blend == OPAQUE, 1, alpha))
        amount = glow * alpha / (density + other * other / density)
        lanes &= bits((facing > 0) & (other > 0) & (amount > 0))
        if lanes:
            reach = along(magnitudes(point), magnitudes(start), floats(1))
            error = lamp.error + dot(magnitudes(normal), reach)
            end = maximum(distance * (1 - 1e-5) - error * (2 * STEP) / facing, 0)
            amount *= trace_shadows(view, worker, lanes, start, towards, end, BLOCKS_EMITTERS)
        return choose(mask_of(lanes), scaled(product(share, color), amount), zeros())

    return inline(emitter_light)


def lamp_sampler(response: Callable[..., Triple], visibility: Callable[..., Vec]) -> Callable[..., Triple]:
    """A kernel function that gives the light of suns and lamps, whose strength is what a white surface would show.

    `response(surface, towards)` is the BSDF × the cosine, and `visibility` works as `light_visibility` does.
    """

    def lamp_light(
        view: View, worker: Worker, lanes: int, vertex: HitPoint, normal: Triple, surface: Any, key: Vec
    ) -> Triple:
        count = view.light_count + (_CANDIDATES if view.light_tree_depth else 0)
        few, total = count <= _MOST_SAMPLED_LIGHTS and not view.light_tree_depth, zeros()
        random = stratum = floats(0)
        if not few:
            random, stratum = sobol(load(worker.rays.sample, 0), key + LAMP)
        chosen, way, end, total_weight = zeros(), zeros(), floats(0), floats(0)
        for k in range(count):
            if k < view.light_count:
                towards, distance, share = incident(view.lights[k], vertex.above, True)
                color = repeated(view.lights[k].color)
            else:
                place = (stratum + (k - view.light_count)) * (1 / _CANDIDATES)
                towards, distance, share, color = pick_lamp(view, vertex.above, normal, place)
                share *= 1 / _CANDIDATES
            contribution = scaled(product(response(surface, towards), color), share * (1 / INVERSE_PI))
            if not few:
                # Reservoir sampling: each light replaces the chosen one by its share of the total so far.
                size = maximum(max_component(contribution), 0)
                total_weight += size
                chance = where(size > 0, size / total_weight, 0)
                taken = random < chance
                random = minimum(where(taken, random / chance, (random - chance) / (1 - chance)), 0.9999999)
                chosen = choose(taken, scaled(contribution, 1 / size), chosen)
                way, end = choose(taken, towards, way), where(taken, distance, end)
                if k < count - 1:
                    continue
                contribution, towards, distance = scaled(chosen, total_weight), way, end
            lit, share = lanes & bits(max_component(contribution) > 0), floats(1)
            if lit and view.shadows:
                share = visibility(view, worker, lit, vertex, towards, distance)
                contribution = tinted(view, worker, contribution)
            total = choose(mask_of(lit), along(total, contribution, share), total)
        return total

    return inline(lamp_light)
