"""What both integrators share: hit points, reflection and refraction, shadow rays, fog and the background."""

from typing import Any, NamedTuple

from p3d_cpu.brdf import fog_share
from p3d_cpu.compiler import inline
from p3d_cpu.curves import srgb_to_linear
from p3d_cpu.memory import address_of, call, load, store, store_rows
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, normalized, product, repeated, scaled
from p3d_cpu.vector import Vec, absolute, clamp, floats, maximum, sqrt, to_float, where
from p3d_raytrace._kernels.layout import BLOCKS_LIGHTS, TIE, TILE_PIXELS, View
from p3d_raytrace._kernels.ray_layout import Rays, Worker
from p3d_raytrace._kernels.readers import hits_at

# Rays start this many times the size of their coordinates off a face: eight roundings of float32.
STEP = 2.0**-21


class HitPoint(NamedTuple):
    """The geometry at 16 hits. Both normals are unit vectors on the side that the ray came from."""

    above: Triple
    below: Triple
    """The origins for reflected rays and for refracted rays, moved off the face to avoid self-intersection."""
    normal: Triple
    shading_normal: Triple
    side: Vec
    """1 / the length of `Hit.normal`. It is negative on a back face."""


@inline
def magnitudes(v: Triple) -> Triple:
    return absolute(v[0]), absolute(v[1]), absolute(v[2])


@inline
def max_component(v: Triple) -> Vec:
    return maximum(maximum(v[0], v[1]), v[2])


@inline
def in_linear_light(color: Triple) -> Triple:
    return srgb_to_linear(color[0]), srgb_to_linear(color[1]), srgb_to_linear(color[2])


@inline
def hit_point(rays: Rays, hits: Any) -> HitPoint:
    origin = load_triple(rays.origin)
    direction = load_triple(rays.direction)
    distance = load(rays.distance, 0)
    plane = hits.normal
    scale = 1 / sqrt(maximum(dot(plane, plane), 1e-36))
    slope = dot(plane, direction)
    side = where(slope > 0, floats(-1), 1)
    normal, point = scaled(plane, scale * side), along(origin, direction, distance)
    reach = along(magnitudes(origin), magnitudes(point), floats(1))
    gap = (hits.error * scale + dot(magnitudes(normal), reach)) * STEP + 1e-30
    gap += load(rays.margin, 0) * absolute(slope * scale)
    # A little short of the face, or in a corner the point could lie behind the other wall.
    short = maximum(distance * (1 - 3 * TIE) - max_component(reach) * STEP, 0)
    before = along(along(origin, direction, short), normal, gap)
    shading_normal = scaled(normalized(hits.shading_normal), side)
    return HitPoint(before, along(point, normal, 0 - gap), normal, shading_normal, scale * side)


@inline
def facing_normal(vertex: HitPoint, direction: Triple) -> Triple:
    """The shading normal, unless it faces away from the ray, as it may near a silhouette."""
    return choose(dot(vertex.shading_normal, direction) < -1e-6, vertex.shading_normal, vertex.normal)


@inline
def leaving(direction: Triple, normal: Triple) -> Triple:
    """The direction, mirrored to the face's outer side if a shading normal sent it into the face."""
    return normalized(along(direction, normal, maximum(dot(direction, normal) * -2, 0)))


@inline
def mirrored(vertex: HitPoint, direction: Triple) -> Triple:
    normal = facing_normal(vertex, direction)
    return leaving(along(direction, normal, dot(direction, normal) * -2), vertex.normal)


@inline
def fresnel(cosine: Vec, ratio: Vec) -> tuple[Vec, Vec]:
    """The reflected share of unpolarised light, and the cosine of the refracted ray (Snell)."""
    squared = 1 - ratio * ratio * (1 - cosine * cosine)
    after = sqrt(maximum(squared, 0))
    s = (ratio * cosine - after) / (ratio * cosine + after)
    p = (cosine - ratio * after) / (cosine + ratio * after)
    return where(squared > 0, (s * s + p * p) * 0.5, 1), after


@inline
def refracted(vertex: HitPoint, direction: Triple, index: Vec) -> tuple[Triple, Vec, Vec]:
    """The refracted direction, the reflected share, and the ratio of the two indices."""
    normal, ratio = facing_normal(vertex, direction), where(vertex.side > 0, 1 / index, index)
    before = 0 - dot(direction, normal)
    reflected, after = fresnel(before, ratio)
    way = along(scaled(direction, ratio), normal, ratio * before - after)
    return leaving(way, scaled(vertex.normal, floats(-1))), reflected, ratio


@inline
def ray_to_lamp(worker: Worker, vertex: HitPoint, towards: Triple, distance: Vec) -> tuple[Triple, Vec]:
    """Its origin and length. A grazing one starts from the curved surface, to hide the shadow terminator."""
    lift = (
        hits_at(address_of(worker.hits)).lift
        * maximum(vertex.side, 0)
        * clamp(2 - 6 * dot(vertex.normal, towards), 0, 1)
    )
    # Stopping short lets a lamp sit on a wall.
    end = distance * (1 - 1e-5) - max_component(magnitudes(vertex.above)) * (4 * STEP) - lift
    return along(vertex.above, vertex.normal, lift), maximum(end, 0)


@inline
def aim(rays: Rays, lanes: int, origin: Triple, towards: Triple, distance: Vec, wanted: int) -> None:
    """Sets up shadow rays."""
    store_rows(rays.origin, origin)
    store_rows(rays.direction, towards)
    store(rays.far, 0, distance)
    rays.lanes, rays.wanted = lanes, wanted


@inline
def trace_shadows(
    view: View, worker: Worker, lanes: int, origin: Triple, towards: Triple, distance: Vec, wanted: int
) -> Vec:
    """The share of light that gets along these rays. Other lanes are undefined."""
    aim(worker.shadow_rays, lanes, origin, towards, distance, wanted)
    call(view.traverse, address_of(view), address_of(worker), address_of(worker.shadow_rays), 1)
    return load(worker.shadow_rays.distance, 0)


@inline
def light_visibility(
    view: View, worker: Worker, lanes: int, vertex: HitPoint, towards: Triple, distance: Vec
) -> Vec:
    """`trace_shadows` to a sun or lamp."""
    origin, end = ray_to_lamp(worker, vertex, towards, distance)
    if view.has_tints:
        store_rows(worker.shadow_rays.weight, (floats(1), floats(1), floats(1)))
    return trace_shadows(view, worker, lanes, origin, towards, end, BLOCKS_LIGHTS)


@inline
def tinted(view: View, worker: Worker, light: Triple) -> Triple:
    """Light, after it has come along the rays of `light_visibility`."""
    return (
        product(light, load_triple(worker.shadow_rays.weight)) if view.has_tints and view.shadows else light
    )


@inline
def is_direct(rays: Rays) -> Vec:
    """Whether it comes straight from the camera."""
    return load(rays.state, 0) < TILE_PIXELS


@inline
def fog_at(view: View, rays: Rays, point: Triple) -> Vec:
    distance = where(is_direct(rays), sqrt(dot(point, point)), load(rays.distance, 0))
    return fog_share(view.fog, distance)


@inline
def pixel_of(worker: Worker, state: Vec) -> tuple[Vec, Vec]:
    """A tile holds its blocks of 4×4 pixels one after another."""
    return worker.left + (state & 3 | state >> 2 & 12), worker.top + (state >> 2 & 3 | state >> 4 & 12)


@inline
def background_color(view: View, worker: Worker, rays: Rays) -> Triple:
    """A ray that has bounced sees the part of the gradient that the camera would see, looking that way."""
    direction = load_triple(rays.direction)
    down = (to_float(pixel_of(worker, load(rays.state, 0))[1]) + 0.5) * (1 / view.height)
    rise = dot(direction, repeated(view.up))
    turned = down - rise
    if view.perspective:
        ahead = maximum(absolute(dot(direction, repeated(view.forward))), view.corner_cosine)
        turned = 0.5 - rise / (ahead * (view.pixel * view.height))
    down = where(is_direct(rays), down, clamp(turned, 0, 1))
    return along(scaled(repeated(view.top), 1 - down), repeated(view.bottom), down)
