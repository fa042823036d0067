"""Next-event estimation: the light that comes straight from glowing shapes, suns and lamps to a path's vertex.

Glowing shapes can also be hit by the next ray, so the two are combined by multiple importance sampling (MIS), with
the power heuristic.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from p3d_cpu.brdf import incident
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, gather_quads, load, offset, store
from p3d_cpu.shading import CUTOUT, OPAQUE
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, product, repeated, scaled, zeros
from p3d_cpu.vector import Vec, absolute, bits, clamp, floats, ints, mask_of, maximum, minimum, sqrt, where
from p3d_raytrace._kernels.bsdf import INVERSE_PI
from p3d_raytrace._kernels.layout import BLOCKS_EMITTERS, BLOCKS_LIGHTS, EMITTER_ROW, View
from p3d_raytrace._kernels.light_sampling import pick_lamp
from p3d_raytrace._kernels.optics import (
    STEP,
    HitPoint,
    in_linear_light,
    magnitudes,
    max_component,
)
from p3d_raytrace._kernels.queue import add_if_visible
from p3d_raytrace._kernels.ray_layout import Rays, Worker
from p3d_raytrace._kernels.readers import hits_at
from p3d_raytrace._kernels.sampling import EMITTER, LAMP, fraction, lattice, lattice_bits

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
def glow_of(view: View, worker: Worker, lanes: int) -> tuple[Triple, Vec, int]:
    """The colour and strength of the sampled points of glowing shapes, and the lanes that glow on both sides."""
    lamp = hits_at(address_of(worker.emitter_hits))
    return in_linear_light(lamp.color), lamp.material.glow, 0


class _LampPoint(NamedTuple):
    """Points on glowing shapes. See `Hit`."""

    place: Triple
    normal: Triple
    error: Vec
    density: Vec
    color: Triple
    glow: Vec
    two_sided: int


@inline
def _from_table(view: View, random: Vec, across: Vec) -> _LampPoint:
    table, at = view.emitter_table, ints(0)
    for k in range(EMITTER_ROW, EMITTER_ROW * view.emitter_table_size, EMITTER_ROW):
        at = where(random >= table[k + 3], k, at)
    a, e, f = gather_quads(table, at), gather_quads(offset(table, 4), at), gather_quads(offset(table, 8), at)
    root = sqrt(clamp((random - a[3]) * e[3], 0, 1))
    place = along(along(a[:3], e[:3], root - root * across), f[:3], root * across)
    plane, light = gather_quads(offset(table, 12), at), gather_quads(offset(table, 16), at)
    return _LampPoint(place, plane[:3], f[3], plane[3], in_linear_light(light[:3]), light[3], 0)


def emitter_sampler(evaluate: Callable[..., Any], emission: Callable[..., Any]) -> Callable[..., None]:
    """A kernel function that adds the light from one sampled point on a glowing shape, with its MIS weight.

    `evaluate` works as `evaluate_bsdf` does, and `emission` as `glow_of`.
    """

    @inline
    def from_meshes(view: View, worker: Worker, lanes: int, which: Vec, across: Vec) -> _LampPoint:
        points = worker.shadow_rays
        store(points.face, 0, which)
        store(points.v, 0, across)
        call(view.sample_emitters, address_of(view), address_of(points), lanes)
        call(view.describe, address_of(view), address_of(points), address_of(worker.emitter_hits), lanes)
        color, glow, two_sided = emission(view, worker, lanes)
        lamp = hits_at(address_of(worker.emitter_hits))
        alpha, blend = lamp.alpha, lamp.material.blend
        alpha = where(blend == CUTOUT, where(alpha >= 0.5, floats(1), 0), where(blend == OPAQUE, 1, alpha))
        place = load_triple(points.direction)
        return _LampPoint(place, lamp.normal, lamp.error, lamp.density, color, glow * alpha, two_sided)

    def add_emitter_light(
        view: View, worker: Worker, lanes: int, start: Triple, surface: Any, key: Vec, weight: Triple
    ) -> None:
        which, across = lattice_bits(worker.rays, key, EMITTER)
        if view.emitter_table_size:
            lamp = _from_table(view, fraction(which), fraction(across))
        else:
            lamp = from_meshes(view, worker, lanes, which, fraction(across))
        towards = along(lamp.place, start, floats(-1))
        distance = sqrt(dot(towards, towards))
        towards = scaled(towards, 1 / distance)
        facing = 0 - dot(lamp.normal, towards)
        if lamp.two_sided:
            facing = where(mask_of(lamp.two_sided), absolute(facing), facing)
        (share, other), slant = evaluate(surface, towards), 1 / facing
        density = lamp.density * distance * distance * slant
        light = scaled(
            product(product(share, lamp.color), weight), lamp.glow / (density + other * other / density)
        )
        reach = along(magnitudes(lamp.place), magnitudes(start), floats(1))
        error = lamp.error + dot(magnitudes(lamp.normal), reach)
        end = maximum(distance * (1 - 1e-5) - error * (2 * STEP) * slant, 0)
        add_if_visible(
            worker, lanes & bits((facing > 0) & (other > 0)), start, towards, end, light, BLOCKS_EMITTERS
        )

    return inline(add_emitter_light)


def lamp_sampler(response: Callable[..., Triple], shadow_ray: Callable[..., Any]) -> Callable[..., None]:
    """A kernel function that adds the light of suns and lamps, whose strength is what a white surface would show.

    `response(surface, towards)` is the BSDF × the cosine, and `shadow_ray` works as `ray_to_lamp` does.
    """

    def add_lamp_light(
        view: View,
        worker: Worker,
        lanes: int,
        vertex: HitPoint,
        normal: Triple,
        surface: Any,
        key: Vec,
        weight: Triple,
    ) -> None:
        count = view.light_count + (_CANDIDATES if view.light_tree_depth else 0)
        few = count <= _MOST_SAMPLED_LIGHTS and not view.light_tree_depth
        random = stratum = floats(0)
        if not few:
            random, stratum = lattice(worker.rays, key, LAMP)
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
            origin, length = shadow_ray(worker, vertex, towards, distance)
            length = length if view.shadows else floats(0)
            add_if_visible(
                worker, lanes, origin, towards, length, product(contribution, weight), BLOCKS_LIGHTS
            )

    return inline(add_lamp_light)
