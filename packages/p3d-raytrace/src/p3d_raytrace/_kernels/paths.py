"""Path tracing in linear light, with next-event estimation and Russian roulette."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, load
from p3d_cpu.triples import Triple, load_triple, repeated, scaled
from p3d_cpu.vector import bits, floats, maximum
from p3d_raytrace._kernels.bsdf import Bsdf, bsdf_of, evaluate_bsdf, sample_bsdf
from p3d_raytrace._kernels.direct_light import emitter_sampler, glow_of, lamp_sampler
from p3d_raytrace._kernels.integrator import integrator
from p3d_raytrace._kernels.layout import View
from p3d_raytrace._kernels.optics import facing_normal, ray_to_lamp
from p3d_raytrace._kernels.path_steps import (
    Bounce,
    Interaction,
    add_sky,
    go_on,
    interact,
    throughput,
    with_specular,
)
from p3d_raytrace._kernels.ray_layout import Worker
from p3d_raytrace._kernels.readers import hits_at
from p3d_raytrace._kernels.sampling import DIRECTION, lattice


@inline
def _response(surface: Bsdf, towards: Triple) -> Triple:
    return evaluate_bsdf(surface, towards)[0]


_add_emitter_light = emitter_sampler(evaluate_bsdf, glow_of)
_add_lamp_light = lamp_sampler(_response, ray_to_lamp)


@inline
def plain_bsdf(worker: Worker, at: Interaction, lanes: int) -> Bsdf:
    """That of the surfaces that are not physically based."""
    material, direction = hits_at(address_of(worker.hits)).material, load_triple(worker.rays.direction)
    return bsdf_of(lanes, facing_normal(at.vertex, direction), direction, at.color, material)


@inline
def _missed(view: View, worker: Worker, lanes: int) -> None:
    add_sky(view, worker, lanes, repeated(view.ambient), bits(load(worker.rays.history, 0) == 0))


@inline
def _struck(view: View, worker: Worker, lanes: int) -> None:
    rays = worker.rays
    sharp = bits(load(rays.history, 0) == 0)
    at = interact(view, worker, lanes, sharp, bits(hits_at(address_of(worker.hits)).material.specular > 0))
    vertex = at.vertex
    way, factor, history = load_triple(rays.direction), at.color, floats(0)
    if at.rough:
        surface, weight = plain_bsdf(worker, at, at.rough), throughput(worker, at)
        if view.emitter_count:
            _add_emitter_light(view, worker, at.rough, vertex.above, surface, at.key, weight)
        if view.light_count or view.light_tree_depth:
            _add_lamp_light(view, worker, at.rough, vertex, surface.normal, surface, at.key, weight)
        u, v = lattice(rays, at.key, DIRECTION)
        way = sample_bsdf(surface, u, v, at.lobe)
        share, history = evaluate_bsdf(surface, way)
        factor = scaled(share, 1 / maximum(history, 1e-20))
    bounce = Bounce(vertex.above, way, factor, load(rays.transmittance, 0), history, 0)
    go_on(view, worker, at, at.emitted, with_specular(worker, at, bounce), sharp)


shade_paths = integrator(_missed, _struck)
