"""The steps of a path that are the same for every kind of material: what happens at a hit, and how it goes on."""

from typing import NamedTuple

from p3d_cpu.brdf import fogged
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, load
from p3d_cpu.shading import ADD, BLEND
from p3d_cpu.triples import Triple, choose, dot, load_triple, product, repeated, scaled
from p3d_cpu.vector import Vec, bits, floats, mask_of, minimum, sqrt, where
from p3d_raytrace._kernels.direct_light import weighed_emission
from p3d_raytrace._kernels.layout import ALBEDO, BACKGROUND, LIGHT, NOTHING, TRANSPARENCY, WITH_GUIDES, View
from p3d_raytrace._kernels.optics import (
    HitPoint,
    background_color,
    fog_at,
    hit_point,
    in_linear_light,
    is_direct,
    max_component,
    mirrored,
    pixel_of,
    refracted,
)
from p3d_raytrace._kernels.queue import accumulate, pass_through, spawn
from p3d_raytrace._kernels.ray_layout import Worker
from p3d_raytrace._kernels.readers import hits_at
from p3d_raytrace._kernels.sampling import CHOICES, hashed, key_of, lattice, sobol

# From this bounce on, a path goes on only by chance if the root mean square of its weight is below that.
_ROULETTE_FROM, _ROULETTE_BELOW = 2, 0.38


class Interaction(NamedTuple):
    """What becomes of 16 rays at their hits. The whole numbers are sets of lanes."""

    vertex: HitPoint
    color: Triple
    emitted: Triple
    haze: Vec
    key: Vec
    lobe: Vec
    roulette: Vec
    """Random numbers, to choose a lobe of the BSDF and to end the path."""
    stopped: int
    passed: int
    added: int
    """Additive faces, which are also `passed`."""
    mirror: int
    glass: int
    rough: int
    """Each ray that is `stopped` and goes on is in one of these three."""


class Bounce(NamedTuple):
    """The next rays. See `Rays`."""

    origin: Triple
    direction: Triple
    factor: Triple
    """Of the weight."""
    transmittance: Vec
    history: Vec
    crosses: int


@inline
def add_sky(view: View, worker: Worker, lanes: int, sky: Triple, sharp: int) -> None:
    """Ends rays that hit nothing. The camera's own may see the background in place of the sky."""
    rays = worker.rays
    direct = lanes & bits(is_direct(rays))
    if direct and view.behind == NOTHING:
        accumulate(worker, TRANSPARENCY, direct, (floats(1),))
        lanes &= ~direct
    elif direct and view.behind == BACKGROUND:
        sky = choose(mask_of(direct), in_linear_light(background_color(view, worker, rays)), sky)
    light = scaled(product(sky, load_triple(rays.weight)), load(rays.transmittance, 0))
    accumulate(worker, LIGHT, lanes & bits(max_component(light) > 0), light)
    if view.channels == WITH_GUIDES:
        accumulate(worker, ALBEDO, lanes & sharp, light)


@inline
def interact(view: View, worker: Worker, hit: int, sharp: int, has_lobes: int) -> Interaction:
    """Fog and additive faces light nothing: only `sharp` rays see them, directly, in mirrors and through glass."""
    rays, hits = worker.rays, hits_at(address_of(worker.hits))
    vertex, material = hit_point(rays, hits), hits.material
    glow, blend, alpha, shiny, index = (
        material.glow,
        material.blend,
        hits.alpha,
        material.shiny,
        material.glassy,
    )
    state, sample, color = load(rays.state, 0), load(rays.sample, 0), in_linear_light(hits.color)
    key = key_of(view.seed, pixel_of(worker, state)) + ((state >> 8) + 1) * 0x3C6EF372

    passed, added = hit & bits(blend >= BLEND), hit & sharp & bits(blend == ADD)
    if passed:
        layer = hashed(hashed(load(rays.owner, 0) + 1) + load(rays.face, 0))
        passed &= bits((blend == ADD) | (sobol(sample, key + layer)[0] >= alpha))
    stopped, emission, haze = hit & ~passed, floats(0), floats(0)
    if added | stopped & bits(glow > 0):
        front = where((glow > 0) & (vertex.side > 0), weighed_emission(rays, vertex, glow, hits.density), 0)
        emission = where(mask_of(added), alpha, front)
    if view.fog.slope:
        haze = where(mask_of(hit & sharp), fog_at(view, rays, vertex.above), 0)

    lobe = roulette = floats(0.5)
    if stopped & (has_lobes | bits((shiny > 0) | (index > 0) | (state >> 8 >= _ROULETTE_FROM))):
        roulette, lobe = lattice(rays, key, CHOICES)
    alive = stopped & bits((glow <= 0) & (state >> 8 < view.bounces))
    mirror = alive & bits(lobe < shiny)
    glass = alive & ~mirror & bits(index > 0)
    return Interaction(
        vertex,
        color,
        scaled(color, emission),
        haze,
        key,
        (lobe - shiny) / (1 - shiny),
        roulette,
        stopped,
        passed,
        added,
        mirror,
        glass,
        alive & ~mirror & ~glass,
    )


@inline
def throughput(worker: Worker, at: Interaction) -> Triple:
    """The share of the light that leaves the hits which reaches their pixels."""
    return scaled(load_triple(worker.rays.weight), load(worker.rays.transmittance, 0) * (1 - at.haze))


@inline
def with_specular(worker: Worker, at: Interaction, bounce: Bounce) -> Bounce:
    """The bounce of the rough lanes, joined by those of mirrors and glass."""
    if not at.mirror | at.glass:
        return bounce
    origin, way, factor, transmittance, history, crosses = bounce
    vertex, direction, rough = at.vertex, load_triple(worker.rays.direction), mask_of(at.rough)
    white = floats(1), floats(1), floats(1)
    way, history = choose(rough, way, mirrored(vertex, direction)), where(rough, history, 0)
    factor = choose(rough, factor, choose(mask_of(at.mirror), at.color, white))
    if at.glass:
        index = hits_at(address_of(worker.hits)).material.glassy
        through, fresnel, ratio = refracted(vertex, direction, index)
        enters = mask_of(at.glass) & (at.lobe >= fresnel)
        origin, way = choose(enters, vertex.below, origin), choose(enters, through, way)
        crosses |= bits(enters)
        factor = choose(enters & (vertex.side > 0), at.color, factor)
        transmittance = where(enters, transmittance * ratio * ratio, transmittance)
    return Bounce(origin, way, factor, transmittance, history, crosses)


@inline
def go_on(view: View, worker: Worker, at: Interaction, light: Triple, bounce: Bounce, guiding: int) -> None:
    """Adds the light that the hits give off, and queues the next rays. The `guiding` lanes guide the denoiser."""
    rays = worker.rays
    weight, transmittance = load_triple(rays.weight), load(rays.transmittance, 0)
    if view.fog.slope:
        light = fogged(light, in_linear_light(repeated(view.fog.color)), at.haze, mask_of(at.added))
    light = scaled(product(light, weight), transmittance)
    accumulate(worker, LIGHT, (at.stopped | at.added) & bits(max_component(light) > 0), light)
    if at.added and view.behind == NOTHING:
        accumulate(worker, TRANSPARENCY, at.added, (0 - max_component(light),))
    if view.channels == WITH_GUIDES:
        guides = product(at.color, weight) + at.vertex.shading_normal
        accumulate(worker, ALBEDO, guiding & at.stopped & ~at.mirror & ~at.glass, guides)

    origin, way, factor, next_transmittance, history, crosses = bounce
    weight = scaled(product(weight, factor), 1 - at.haze)
    survival = where(
        load(rays.state, 0) >> 8 >= _ROULETTE_FROM,
        minimum(sqrt(dot(weight, weight) * (1 / 3)) * (1 / _ROULETTE_BELOW), 1),
        1,
    )
    alive = (at.mirror | at.glass | at.rough) & bits((at.roulette < survival) & (max_component(weight) > 0))
    if alive:
        spawn(worker, alive, origin, way, scaled(weight, 1 / survival), next_transmittance, history, crosses)
    if at.passed:
        pass_through(worker, at.passed, transmittance)
