"""Path tracing in linear light: each hit asks the lights, and sends one ray on."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, load, store
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, product, repeated, scaled
from p3d_cpu.vector import Vec, bits, clamp, floats, mask_of, maximum, minimum, sqrt, where
from p3d_raytrace._kernels.layout import (
    ADD,
    ALBEDO,
    BLEND,
    BLOCKS,
    CLEAR,
    COLOR,
    CUTOUT,
    FINISH_OF,
    GUIDED,
    LIGHT,
    NOTHING,
    OPAQUE,
    PLANE,
    RESPONSE,
    SKY,
    Rays,
    View,
    Worker,
)
from p3d_raytrace._kernels.optics import (
    STEP,
    Spot,
    arriving,
    backdrop,
    facing_normal,
    fog_on,
    is_direct,
    mirrored,
    passing,
    pixel_of,
    quad,
    refracted,
    size_of,
    spot_of,
    strongest,
    unshadowed,
)
from p3d_raytrace._kernels.queue import deposit, pass_through, spawn
from p3d_raytrace._kernels.readers import light_at, rays_at, view_at, worker_at
from p3d_raytrace._kernels.sampling import fraction, key_of, mixed, sobol, sobol_bits
from p3d_raytrace._kernels.scatter import INVERSE_PI, Rough, response, rough_of, scattered

# Each bounce has sequences of its own for these.
_WAY, _EMITTER, _CHOICES, _LAMP, _LAYER = range(2, 7)
_ROULETTE_FROM = 4
# Of more suns and lamps than this, one is drawn by lot.
_MOST_ASKED = 4


@inline
def _decoded(level: Vec) -> Vec:
    """From sRGB to linear light, within 0.002%."""
    x = (clamp(level, 0, 1) + 0.055) * (1 / 1.055)
    s = sqrt(x) - 1
    curve = 1 + s * (
        0.799847 + s * (-0.083406 + s * (0.005941 + s * (-0.108336 + s * (-0.139336 - s * 0.109867))))
    )
    return where(level > 0.04045, x * x * curve, level * (1 / 12.92))


@inline
def _linear(color: Triple) -> Triple:
    return _decoded(color[0]), _decoded(color[1]), _decoded(color[2])


@inline
def _missed(view: View, worker: Worker, rays: Rays, lanes: int) -> None:
    direct, sky = lanes & bits(is_direct(rays)), repeated(view.ambient)
    if direct and view.behind == NOTHING:
        deposit(worker, CLEAR, direct, (floats(1),))
        lanes &= ~direct
    elif direct and view.behind != SKY:
        sky = choose(mask_of(direct), _linear(backdrop(view, worker, rays)), sky)
    light = scaled(product(sky, load_triple(rays.weight)), load(rays.veil, 0))
    deposit(worker, LIGHT, lanes & bits(strongest(light) > 0), light)
    if view.channels == GUIDED:
        deposit(worker, ALBEDO, lanes & bits(load(rays.history, 0) == 0), light)


@inline
def _from_emitters(
    view: View, worker: Worker, lanes: int, start: Triple, surface: Rough, glossy: bool, key: Vec
) -> Triple:
    """The light of one point on a glowing shape, weighed against finding it by `scattered`."""
    rays, probes = rays_at(address_of(worker.rays)), rays_at(address_of(worker.probes))
    which, across = sobol_bits(load(rays.sample, 0), key + _EMITTER)
    store(probes.face, 0, which)
    store(probes.v, 0, fraction(across))
    call(view.aim, address_of(view), address_of(probes), lanes)
    call(view.describe, address_of(view), address_of(probes), address_of(worker.lamps), lanes)
    plane, paint, (glow, _, blend, density) = (
        quad(worker.lamps, PLANE),
        quad(worker.lamps, COLOR),
        quad(worker.lamps, RESPONSE),
    )
    point = load_triple(probes.direction)
    towards = along(point, start, floats(-1))
    distance = sqrt(dot(towards, towards))
    towards = scaled(towards, 1 / distance)
    facing = 0 - dot(plane[:3], towards)
    share, other = response(surface, towards, glossy)
    density *= distance * distance / facing
    alpha = where(blend == CUTOUT, where(paint[3] >= 0.5, floats(1), 0), where(blend == OPAQUE, 1, paint[3]))
    amount = glow * alpha / (density + other * other / density)
    lanes &= bits((facing > 0) & (other > 0) & (amount > 0))
    if lanes:
        error = plane[3] + dot(size_of(plane[:3]), along(size_of(point), size_of(start), floats(1)))
        end = maximum(distance * (1 - 1e-5) - error * (2 * STEP) / facing, 0)
        amount *= passing(view, worker, lanes, start, towards, end, BLOCKS)
    return choose(mask_of(lanes), scaled(product(share, _linear(paint[:3])), amount), _dark())


@inline
def _dark() -> Triple:
    return floats(0), floats(0), floats(0)


@inline
def _from_lights(
    view: View, worker: Worker, lanes: int, spot: Spot, surface: Rough, glossy: bool, key: Vec
) -> Triple:
    """The light of suns and lamps, whose strength is what a white surface that faces them would show."""
    few, total, lot = view.light_count <= _MOST_ASKED, _dark(), floats(0)
    if not few:
        lot = sobol(load(rays_at(address_of(worker.rays)).sample, 0), key + _LAMP)[0]
    chosen, way, end, offered = _dark(), _dark(), floats(0), floats(0)
    for k in range(view.light_count):
        light = light_at(view.lights)[k]
        towards, distance, share = arriving(light, spot[0])
        offer = scaled(
            product(response(surface, towards, glossy)[0], repeated(light.color)), share * (1 / INVERSE_PI)
        )
        if not few:
            # Each replaces the one before it by its share of all so far.
            size = maximum(strongest(offer), 0)
            offered += size
            chance = where(size > 0, size / offered, 0)
            taken = lot < chance
            lot = minimum(where(taken, lot / chance, (lot - chance) / (1 - chance)), 0.9999999)
            chosen, way = choose(taken, scaled(offer, 1 / size), chosen), choose(taken, towards, way)
            end = where(taken, distance, end)
            if k < view.light_count - 1:
                continue
            offer, towards, distance = scaled(chosen, offered), way, end
        lit, share = lanes & bits(strongest(offer) > 0), floats(1)
        if lit and view.shadows:
            share = unshadowed(view, worker, lit, spot, towards, distance)
        total = choose(mask_of(lit), along(total, offer, share), total)
    return total


@inline
def _emitted(rays: Rays, spot: Spot, glow: Vec, density: Vec) -> Vec:
    """The strength of a glowing face that a ray ran into, weighed against aiming at it."""
    distance, own = load(rays.distance, 0), load(rays.history, 0)
    ratio = density * spot[4] * distance * distance / (dot(spot[2], load_triple(rays.direction)) * own)
    return where(spot[4] > 0, where(own > 0, glow / (1 + ratio * ratio), glow), 0)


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
    glow, diffuse, blend, density = quad(worker.surfaces, RESPONSE)
    shiny, index, specular, roughness = quad(worker.surfaces, FINISH_OF)
    state, sample, direction = load(rays.state, 0), load(rays.sample, 0), load_triple(rays.direction)
    key = mixed(key_of(view.seed, pixel_of(worker, state)) + (state >> 8) + 1)
    color, weight, veil = _linear(paint[:3]), load_triple(rays.weight), load(rays.veil, 0)
    # Fog and added light are for the eye: they show in mirrors and through glass, and light nothing.
    sharp = hit & bits(load(rays.history, 0) == 0)

    passed = hit & bits(blend >= BLEND)
    added = sharp & bits(blend == ADD)
    if passed:
        layer = mixed(load(rays.owner, 0)) + load(rays.face, 0) << 3
        passed &= bits((blend == ADD) | (sobol(sample, key + layer + _LAYER)[0] >= paint[3]))
    hit &= ~passed
    shine = floats(0)
    if added | hit & bits(glow > 0):
        shine = where(mask_of(added), paint[3], where(glow > 0, _emitted(rays, spot, glow, density), 0))
    light = scaled(color, shine)
    haze = floats(0)
    if view.fog_slope:
        haze = where(mask_of(sharp), fog_on(view, rays, spot[0]), 0)

    lobe = luck = floats(0.5)
    if hit & bits((shiny > 0) | (index > 0) | (specular > 0) | (state >> 8 >= _ROULETTE_FROM)):
        lobe, luck = sobol(sample, key + _CHOICES)
    going = hit & bits((glow <= 0) & (state >> 8 < view.bounces))
    mirror = going & bits(lobe < shiny)
    glass = going & ~mirror & bits(index > 0)
    rough, lobe = going & ~mirror & ~glass, (lobe - shiny) / (1 - shiny)
    origin, way, factor, history, onward_veil = spot[0], direction, color, floats(0), veil
    if rough:
        glossy = rough & bits(specular > 0) != 0
        surface = rough_of(facing_normal(spot, direction), direction, color, diffuse, specular, roughness)
        if view.emitter_count:
            light = along(
                light, _from_emitters(view, worker, rough, spot[0], surface, glossy, key), floats(1)
            )
        if view.light_count:
            light = along(light, _from_lights(view, worker, rough, spot, surface, glossy, key), floats(1))
        u, v = sobol(sample, key + _WAY)
        way = scattered(surface, u, v, lobe, glossy)
        share, history = response(surface, way, glossy)
        factor = scaled(share, 1 / maximum(history, 1e-20))
    if mirror | glass:
        white = floats(1), floats(1), floats(1)
        way, history = (
            choose(mask_of(rough), way, mirrored(spot, direction)),
            where(mask_of(rough), history, 0),
        )
        factor = choose(mask_of(rough), factor, choose(mask_of(mirror), color, white))
        if glass:
            through, fresnel, ratio = refracted(spot, direction, index)
            enters = mask_of(glass) & (lobe >= fresnel)
            origin, way = choose(enters, spot[1], origin), choose(enters, through, way)
            factor, onward_veil = (
                choose(enters & (spot[4] > 0), color, factor),
                where(enters, veil * ratio * ratio, veil),
            )

    if view.fog_slope:
        light = along(
            scaled(light, 1 - haze), _linear(repeated(view.fog_color)), where(mask_of(added), 0, haze)
        )
    light = scaled(product(light, weight), veil)
    deposit(worker, LIGHT, (hit | added) & bits(strongest(light) > 0), light)
    if added and view.behind == NOTHING:
        deposit(worker, CLEAR, added, (0 - strongest(light),))
    if view.channels == GUIDED:
        deposit(worker, ALBEDO, hit & sharp & ~mirror & ~glass, product(color, weight) + spot[3])

    weight = scaled(product(weight, factor), 1 - haze)
    survival = where(state >> 8 >= _ROULETTE_FROM, minimum(strongest(weight), 1), 1)
    going &= bits((luck < survival) & (strongest(weight) > 0))
    if going:
        spawn(worker, going, origin, way, scaled(weight, 1 / survival), onward_veil, history)
    if passed:
        pass_through(worker, passed, veil)
