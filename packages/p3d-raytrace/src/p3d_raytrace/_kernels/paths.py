"""Path tracing in linear light, with next-event estimation and Russian roulette.

Light samples and BSDF samples are combined by multiple importance sampling (MIS), with the power heuristic.
"""

from p3d_cpu.brdf import fogged, incident
from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, load, store
from p3d_cpu.shading import ADD, BLEND, CUTOUT, OPAQUE
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, product, repeated, scaled, zeros
from p3d_cpu.vector import Vec, bits, floats, mask_of, maximum, minimum, sqrt, where
from p3d_raytrace._kernels.bsdf import INVERSE_PI, Bsdf, bsdf_of, evaluate_bsdf, sample_bsdf
from p3d_raytrace._kernels.layout import (
    ALBEDO,
    BLOCKS_EMITTERS,
    LIGHT,
    NOTHING,
    SKY,
    TRANSPARENCY,
    WITH_GUIDES,
    Rays,
    View,
    Worker,
)
from p3d_raytrace._kernels.light_sampling import pick_lamp
from p3d_raytrace._kernels.optics import (
    STEP,
    HitPoint,
    background_color,
    facing_normal,
    fog_at,
    hit_point,
    is_direct,
    light_visibility,
    magnitudes,
    max_component,
    mirrored,
    pixel_of,
    refracted,
    srgb_to_linear,
    tinted,
    trace_shadows,
)
from p3d_raytrace._kernels.queue import accumulate, pass_through, spawn
from p3d_raytrace._kernels.readers import hits_at, view_at, worker_at
from p3d_raytrace._kernels.sampling import fraction, hashed, key_of, sobol, sobol_bits

# Each bounce uses a separate Sobol sequence for each of these decisions.
_DIRECTION, _EMITTER, _CHOICES, _LAMP, _LAYER = range(2, 7)
_ROULETTE_FROM = 4
# With more suns and lamps than this, each hit picks one at random.
_MOST_SAMPLED_LIGHTS = 4
# The lamps that the light tree offers for that choice.
_CANDIDATES = 4


@inline
def _linear(color: Triple) -> Triple:
    return srgb_to_linear(color[0]), srgb_to_linear(color[1]), srgb_to_linear(color[2])


@inline
def _missed(view: View, worker: Worker, rays: Rays, lanes: int) -> None:
    direct, sky = lanes & bits(is_direct(rays)), repeated(view.ambient)
    if direct and view.behind == NOTHING:
        accumulate(worker, TRANSPARENCY, direct, (floats(1),))
        lanes &= ~direct
    elif direct and view.behind != SKY:
        sky = choose(mask_of(direct), _linear(background_color(view, worker, rays)), sky)
    light = scaled(product(sky, load_triple(rays.weight)), load(rays.transmittance, 0))
    accumulate(worker, LIGHT, lanes & bits(max_component(light) > 0), light)
    if view.channels == WITH_GUIDES:
        accumulate(worker, ALBEDO, lanes & bits(load(rays.history, 0) == 0), light)


@inline
def _emitter_light(
    view: View, worker: Worker, lanes: int, start: Triple, surface: Bsdf, glossy: bool, key: Vec
) -> Triple:
    """The light from one sampled point on a glowing shape, with its MIS weight."""
    rays, shadow_rays = worker.rays, worker.shadow_rays
    which, across = sobol_bits(load(rays.sample, 0), key + _EMITTER)
    store(shadow_rays.face, 0, which)
    store(shadow_rays.v, 0, fraction(across))
    call(view.sample_emitters, address_of(view), address_of(shadow_rays), lanes)
    call(view.describe, address_of(view), address_of(shadow_rays), address_of(worker.emitter_hits), lanes)
    lamp = hits_at(address_of(worker.emitter_hits))
    normal, blend, alpha = lamp.normal, lamp.material.blend, lamp.alpha
    point = load_triple(shadow_rays.direction)
    towards = along(point, start, floats(-1))
    distance = sqrt(dot(towards, towards))
    towards = scaled(towards, 1 / distance)
    facing = 0 - dot(normal, towards)
    share, other = evaluate_bsdf(surface, towards, glossy)
    density = lamp.density * (distance * distance / facing)
    alpha = where(blend == CUTOUT, where(alpha >= 0.5, floats(1), 0), where(blend == OPAQUE, 1, alpha))
    amount = lamp.material.glow * alpha / (density + other * other / density)
    lanes &= bits((facing > 0) & (other > 0) & (amount > 0))
    if lanes:
        error = lamp.error + dot(magnitudes(normal), along(magnitudes(point), magnitudes(start), floats(1)))
        end = maximum(distance * (1 - 1e-5) - error * (2 * STEP) / facing, 0)
        amount *= trace_shadows(view, worker, lanes, start, towards, end, BLOCKS_EMITTERS)
    return choose(mask_of(lanes), scaled(product(share, _linear(lamp.color)), amount), zeros())


@inline
def _direct_light(
    view: View, worker: Worker, lanes: int, vertex: HitPoint, surface: Bsdf, glossy: bool, key: Vec
) -> Triple:
    """The light of suns and lamps, whose strength is what a white surface that faces them would show."""
    count = view.light_count + (_CANDIDATES if view.light_tree_depth else 0)
    few, total = count <= _MOST_SAMPLED_LIGHTS and not view.light_tree_depth, zeros()
    random = stratum = floats(0)
    if not few:
        random, stratum = sobol(load(worker.rays.sample, 0), key + _LAMP)
    chosen, way, end, total_weight = zeros(), zeros(), floats(0), floats(0)
    for k in range(count):
        if k < view.light_count:
            towards, distance, share = incident(view.lights[k], vertex.above, True)
            color = repeated(view.lights[k].color)
        else:
            place = (stratum + (k - view.light_count)) * (1 / _CANDIDATES)
            towards, distance, share, color = pick_lamp(view, vertex.above, surface.normal, place)
            share *= 1 / _CANDIDATES
        contribution = scaled(
            product(evaluate_bsdf(surface, towards, glossy)[0], color),
            share * (1 / INVERSE_PI),
        )
        if not few:
            # Reservoir sampling: each light replaces the chosen one by its share of the total so far.
            size = maximum(max_component(contribution), 0)
            total_weight += size
            chance = where(size > 0, size / total_weight, 0)
            taken = random < chance
            random = minimum(where(taken, random / chance, (random - chance) / (1 - chance)), 0.9999999)
            chosen, way = choose(taken, scaled(contribution, 1 / size), chosen), choose(taken, towards, way)
            end = where(taken, distance, end)
            if k < count - 1:
                continue
            contribution, towards, distance = scaled(chosen, total_weight), way, end
        lit, share = lanes & bits(max_component(contribution) > 0), floats(1)
        if lit and view.shadows:
            share = light_visibility(view, worker, lit, vertex, towards, distance)
            contribution = tinted(view, worker, contribution)
        total = choose(mask_of(lit), along(total, contribution, share), total)
    return total


@inline
def _emitted(rays: Rays, vertex: HitPoint, glow: Vec, density: Vec) -> Vec:
    """The emission of a glowing face that a ray hit, with its MIS weight."""
    distance, own = load(rays.distance, 0), load(rays.history, 0)
    ratio = (
        density * vertex.side * distance * distance / (dot(vertex.normal, load_triple(rays.direction)) * own)
    )
    return where(vertex.side > 0, where(own > 0, glow / (1 + ratio * ratio), glow), 0)


def shade_paths(view_address: int, worker_address: int, lanes: int) -> None:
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
    glow, blend, alpha, diffuse = material.glow, material.blend, hits.alpha, material.diffuse
    shiny, index, specular, roughness = material.shiny, material.glassy, material.specular, material.roughness
    state, sample, direction = load(rays.state, 0), load(rays.sample, 0), load_triple(rays.direction)
    key = hashed(key_of(view.seed, pixel_of(worker, state)) + (state >> 8) + 1)
    color, weight, transmittance = _linear(hits.color), load_triple(rays.weight), load(rays.transmittance, 0)
    # Fog and additive faces show directly, in mirrors and through glass, but light nothing.
    sharp = hit & bits(load(rays.history, 0) == 0)

    passed = hit & bits(blend >= BLEND)
    added = sharp & bits(blend == ADD)
    if passed:
        layer = hashed(load(rays.owner, 0)) + load(rays.face, 0) << 3
        passed &= bits((blend == ADD) | (sobol(sample, key + layer + _LAYER)[0] >= alpha))
    hit &= ~passed
    emission = floats(0)
    if added | hit & bits(glow > 0):
        emission = where(
            mask_of(added), alpha, where(glow > 0, _emitted(rays, vertex, glow, hits.density), 0)
        )
    light = scaled(color, emission)
    haze = floats(0)
    if view.fog.slope:
        haze = where(mask_of(sharp), fog_at(view, rays, vertex.above), 0)

    lobe = roulette = floats(0.5)
    if hit & bits((shiny > 0) | (index > 0) | (specular > 0) | (state >> 8 >= _ROULETTE_FROM)):
        lobe, roulette = sobol(sample, key + _CHOICES)
    alive = hit & bits((glow <= 0) & (state >> 8 < view.bounces))
    mirror = alive & bits(lobe < shiny)
    glass = alive & ~mirror & bits(index > 0)
    rough, lobe = alive & ~mirror & ~glass, (lobe - shiny) / (1 - shiny)
    origin = vertex.above
    way = direction
    factor = color
    history = floats(0)
    next_transmittance = transmittance
    crosses = 0
    if rough:
        glossy = rough & bits(specular > 0) != 0
        surface = bsdf_of(facing_normal(vertex, direction), direction, color, diffuse, specular, roughness)
        if view.emitter_count:
            light = along(
                light, _emitter_light(view, worker, rough, vertex.above, surface, glossy, key), floats(1)
            )
        if view.light_count or view.light_tree_depth:
            light = along(light, _direct_light(view, worker, rough, vertex, surface, glossy, key), floats(1))
        u, v = sobol(sample, key + _DIRECTION)
        way = sample_bsdf(surface, u, v, lobe, glossy)
        share, history = evaluate_bsdf(surface, way, glossy)
        factor = scaled(share, 1 / maximum(history, 1e-20))
    if mirror | glass:
        white = floats(1), floats(1), floats(1)
        way = choose(mask_of(rough), way, mirrored(vertex, direction))
        history = where(mask_of(rough), history, 0)
        factor = choose(mask_of(rough), factor, choose(mask_of(mirror), color, white))
        if glass:
            through, fresnel, ratio = refracted(vertex, direction, index)
            enters = mask_of(glass) & (lobe >= fresnel)
            origin, way = choose(enters, vertex.below, origin), choose(enters, through, way)
            crosses = bits(enters)
            factor = choose(enters & (vertex.side > 0), color, factor)
            next_transmittance = where(enters, transmittance * ratio * ratio, transmittance)

    if view.fog.slope:
        light = fogged(light, _linear(repeated(view.fog.color)), haze, mask_of(added))
    light = scaled(product(light, weight), transmittance)
    accumulate(worker, LIGHT, (hit | added) & bits(max_component(light) > 0), light)
    if added and view.behind == NOTHING:
        accumulate(worker, TRANSPARENCY, added, (0 - max_component(light),))
    if view.channels == WITH_GUIDES:
        accumulate(
            worker, ALBEDO, hit & sharp & ~mirror & ~glass, product(color, weight) + vertex.shading_normal
        )

    weight = scaled(product(weight, factor), 1 - haze)
    survival = where(state >> 8 >= _ROULETTE_FROM, minimum(max_component(weight), 1), 1)
    alive &= bits((roulette < survival) & (max_component(weight) > 0))
    if alive:
        spawn(worker, alive, origin, way, scaled(weight, 1 / survival), next_transmittance, history, crosses)
    if passed:
        pass_through(worker, passed, transmittance)
