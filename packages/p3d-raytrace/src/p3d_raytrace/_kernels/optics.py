"""What both ways of shading share: the place of a hit, mirrors and glass, lights, shadows, fog and sky."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, call, load, load_quads, offset, store
from p3d_cpu.triples import (
    Triple,
    along,
    choose,
    dot,
    load_triple,
    normalized,
    repeated,
    scaled,
    store_triple,
)
from p3d_cpu.vector import Vec, absolute, clamp, floats, maximum, sqrt, to_float, where
from p3d_raytrace._kernels.layout import (
    CASTS,
    FAR,
    PLANE,
    SMOOTH,
    SURFACE,
    TIE,
    TILE_PIXELS,
    Light,
    Rays,
    View,
    Worker,
)
from p3d_raytrace._kernels.readers import rays_at

# Rays start this many times the size of their coordinates off a face: eight roundings of float32.
STEP = 2.0**-21

Spot = tuple[Triple, Triple, Triple, Triple, Vec]
"""Where to leave from, on the ray's side and on the other; the face's normal and the smooth one, both on the
ray's side; and 1 / the length of PLANE, which is negative on the back."""


@inline
def quad(surfaces: Pointer, at: int) -> tuple[Vec, Vec, Vec, Vec]:
    found: tuple[Vec, Vec, Vec, Vec] = load_quads(offset(surfaces, at), SURFACE)
    return found


@inline
def size_of(v: Triple) -> Triple:
    return absolute(v[0]), absolute(v[1]), absolute(v[2])


@inline
def strongest(v: Triple) -> Vec:
    return maximum(maximum(v[0], v[1]), v[2])


@inline
def spot_of(rays: Rays, surfaces: Pointer) -> Spot:
    origin, direction, distance = (
        load_triple(rays.origin),
        load_triple(rays.direction),
        load(rays.distance, 0),
    )
    plane, smooth = quad(surfaces, PLANE), quad(surfaces, SMOOTH)
    scale = 1 / sqrt(maximum(dot(plane[:3], plane[:3]), 1e-36))
    side = where(dot(plane[:3], direction) > 0, floats(-1), 1)
    normal, point = scaled(plane[:3], scale * side), along(origin, direction, distance)
    reach = along(size_of(origin), size_of(point), floats(1))
    gap = (plane[3] * scale + dot(size_of(normal), reach)) * STEP + 1e-30
    # A little short of the face, or in a corner the point could lie behind the other wall.
    short = maximum(distance * (1 - 3 * TIE) - strongest(reach) * STEP, 0)
    before = along(along(origin, direction, short), normal, gap)
    return before, along(point, normal, 0 - gap), normal, scaled(normalized(smooth[:3]), side), scale * side


@inline
def facing_normal(spot: Spot, direction: Triple) -> Triple:
    """The smooth normal, unless it faces away, as it may near an outline."""
    return choose(dot(spot[3], direction) < -1e-6, spot[3], spot[2])


@inline
def _leaving(direction: Triple, normal: Triple) -> Triple:
    """Folded to the normal's side, where a smooth normal has sent it to the wrong one."""
    return normalized(along(direction, normal, maximum(dot(direction, normal) * -2, 0)))


@inline
def mirrored(spot: Spot, direction: Triple) -> Triple:
    normal = facing_normal(spot, direction)
    return _leaving(along(direction, normal, dot(direction, normal) * -2), spot[2])


@inline
def refracted(spot: Spot, direction: Triple, index: Vec) -> tuple[Triple, Vec, Vec]:
    """The way through glass by Snell, the share that Fresnel reflects, and the index here ÷ that beyond."""
    normal, ratio = facing_normal(spot, direction), where(spot[4] > 0, 1 / index, index)
    before = 0 - dot(direction, normal)
    squared = 1 - ratio * ratio * (1 - before * before)
    after = sqrt(maximum(squared, 0))
    s, p = (
        (ratio * before - after) / (ratio * before + after),
        (before - ratio * after) / (before + ratio * after),
    )
    way = along(scaled(direction, ratio), normal, ratio * before - after)
    return _leaving(way, scaled(spot[2], floats(-1))), where(squared > 0, (s * s + p * p) * 0.5, 1), ratio


@inline
def arriving(light: Light, point: Triple) -> tuple[Triple, Vec, Vec]:
    """The way to a light, its distance, and the share of its strength that gets here."""
    if not light.is_lamp:
        return repeated(light.direction), floats(FAR), floats(1)
    towards = along(repeated(light.position), point, floats(-1))
    distance = sqrt(maximum(dot(towards, towards), 1e-30))
    inverse = 1 / distance
    towards = scaled(towards, inverse)
    in_beam = dot(towards, repeated(light.direction)) + light.least_cosine <= 0
    return towards, distance, where(in_beam, inverse * inverse, 0)


@inline
def passing(
    view: View, worker: Worker, lanes: int, origin: Triple, towards: Triple, distance: Vec, kind: int
) -> Vec:
    """The share of light that gets along these rays. Other lanes hold anything."""
    probes = rays_at(address_of(worker.probes))
    store_triple(probes.origin, origin)
    store_triple(probes.direction, towards)
    store(probes.far, 0, distance)
    call(view.search, address_of(view), address_of(worker), address_of(probes), lanes, kind)
    return load(probes.distance, 0)


@inline
def unshadowed(view: View, worker: Worker, lanes: int, spot: Spot, towards: Triple, distance: Vec) -> Vec:
    """For a sun or lamp. Where it grazes a smooth shape, the ray starts from the curve, so that no facets show."""
    lift = quad(worker.surfaces, SMOOTH)[3] * maximum(spot[4], 0) * clamp(2 - 6 * dot(spot[2], towards), 0, 1)
    # Stopping short lets a lamp sit on a wall.
    end = distance * (1 - 1e-5) - strongest(size_of(spot[0])) * (4 * STEP) - lift
    return passing(view, worker, lanes, along(spot[0], spot[2], lift), towards, maximum(end, 0), CASTS)


@inline
def is_direct(rays: Rays) -> Vec:
    """Whether it comes straight from the camera."""
    return load(rays.state, 0) < TILE_PIXELS


@inline
def fog_on(view: View, rays: Rays, point: Triple) -> Vec:
    distance = where(is_direct(rays), sqrt(dot(point, point)), load(rays.distance, 0))
    return clamp((distance - view.fog_start) * view.fog_slope, 0, 1)


@inline
def pixel_of(worker: Worker, state: Vec) -> tuple[Vec, Vec]:
    """A tile holds its blocks of 4×4 pixels one after another."""
    return worker.left + (state & 3 | state >> 2 & 12), worker.top + (state >> 2 & 3 | state >> 4 & 12)


@inline
def backdrop(view: View, worker: Worker, rays: Rays) -> Triple:
    """The background. A ray that has turned sees the height of it that the camera would, looking that way."""
    direction = load_triple(rays.direction)
    down = (to_float(pixel_of(worker, load(rays.state, 0))[1]) + 0.5) * (1 / view.height)
    rise = dot(direction, repeated(view.up))
    turned = down - rise
    if view.perspective:
        ahead = maximum(absolute(dot(direction, repeated(view.forward))), view.corner_cosine)
        turned = 0.5 - rise / (ahead * (view.pixel * view.height))
    down = where(is_direct(rays), down, clamp(turned, 0, 1))
    return along(scaled(repeated(view.top), 1 - down), repeated(view.bottom), down)
