"""Next-event estimation for plain and physically based surfaces side by side, and from a panorama.

Only suns, lamps and a panorama's sun are sampled through a face of glass. Other light is left to the next ray.
"""

from typing import NamedTuple

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call
from p3d_cpu.panorama import sky_light
from p3d_cpu.triples import Triple, choose, dot, product, scaled, zeros
from p3d_cpu.vector import Vec, bits, floats, mask_of, where
from p3d_raytrace._kernels.bsdf import Bsdf, evaluate_bsdf
from p3d_raytrace._kernels.bvh_layout import FAR
from p3d_raytrace._kernels.direct_light import emitter_sampler, glow_of, lamp_sampler
from p3d_raytrace._kernels.layout import BLOCKS_EMITTERS, BLOCKS_LIGHTS, View
from p3d_raytrace._kernels.optics import HitPoint, ray_to_lamp
from p3d_raytrace._kernels.pbr.bsdf import PbrBsdf, evaluate_pbr, from_behind, lamp_response
from p3d_raytrace._kernels.pbr.sky import is_sun, sample_sky, sky_density
from p3d_raytrace._kernels.queue import add_if_visible
from p3d_raytrace._kernels.ray_layout import Worker
from p3d_raytrace._kernels.readers import pbr_hits_at
from p3d_raytrace._kernels.sampling import PANORAMA, lattice


class Surfaces(NamedTuple):
    """Both BSDFs, and the lanes that have each."""

    plain: Bsdf
    pbr: PbrBsdf
    plain_lanes: int
    pbr_lanes: int
    backlit: int
    """Frosted glass, which suns and lamps light from behind."""


@inline
def evaluate(surfaces: Surfaces, towards: Triple) -> tuple[Triple, Vec]:
    share, density = zeros(), floats(0)
    if surfaces.plain_lanes:
        share, density = evaluate_bsdf(surfaces.plain, towards)
    if surfaces.pbr_lanes:
        mask, (own_share, own_density) = mask_of(surfaces.pbr_lanes), evaluate_pbr(surfaces.pbr, towards)
        share, density = choose(mask, own_share, share), where(mask, own_density, density)
    return share, density


@inline
def _with_backlight(surfaces: Surfaces, lanes: int, towards: Triple, share: Triple) -> Triple:
    lanes &= bits(dot(towards, surfaces.pbr.normal) < 0)
    if lanes:
        return choose(mask_of(lanes), from_behind(surfaces.pbr, towards), share)
    return share


@inline
def _response(surfaces: Surfaces, towards: Triple) -> Triple:
    share = evaluate_bsdf(surfaces.plain, towards)[0] if surfaces.plain_lanes else zeros()
    if surfaces.pbr_lanes:
        share = choose(mask_of(surfaces.pbr_lanes), lamp_response(surfaces.pbr, towards), share)
    return _with_backlight(surfaces, surfaces.backlit, towards, share)


@inline
def _ray_to_lamp(worker: Worker, vertex: HitPoint, towards: Triple, far: Vec) -> tuple[Triple, Vec]:
    """`ray_to_lamp`, from the far side of glass that has the light behind it."""
    maps, (above, below, normal, shading_normal, side) = pbr_hits_at(address_of(worker.pbr_hits)), vertex
    behind = (maps.is_lit != 0) & (maps.transmission > 0) & (dot(towards, normal) < 0)
    start = HitPoint(choose(behind, below, above), below, normal, shading_normal, where(behind, 0, side))
    return ray_to_lamp(worker, start, towards, far)


@inline
def _emission(view: View, worker: Worker, lanes: int) -> tuple[Triple, Vec, int]:
    """A physically based surface emits on both sides."""
    call(view.describe_pbr, address_of(view), address_of(worker), address_of(worker.shadow_rays), lanes)
    maps, (color, glow, _) = (
        pbr_hits_at(address_of(worker.pbr_emitter_hits)),
        glow_of(view, worker, lanes),
    )
    own = maps.is_lit != 0
    return choose(own, maps.emitted, color), where(own, 1, glow), bits(own)


add_emitter_light = emitter_sampler(evaluate, _emission)
add_lamp_light = lamp_sampler(_response, _ray_to_lamp)


@inline
def add_panorama_light(
    view: View, worker: Worker, lanes: int, vertex: HitPoint, surfaces: Surfaces, key: Vec, weight: Triple
) -> None:
    """Adds the light from one sampled direction, with its MIS weight. The panorama's sun casts shadows as suns do."""
    u, v = lattice(worker.rays, key, PANORAMA)
    towards, density = sample_sky(view, u, v)
    radiance, (share, other) = sky_light(view.environment, towards), evaluate(surfaces, towards)
    own, sunny = sky_density(view, radiance), bits(is_sun(view, radiance))
    share = scaled(share, 1 / (1 + other * other / (own * own)))
    light = scaled(
        product(_with_backlight(surfaces, surfaces.backlit & sunny, towards, share), radiance), 1 / density
    )
    lanes, light = lanes & bits(own > 0), product(light, weight)
    if lanes & sunny:
        origin, end = _ray_to_lamp(worker, vertex, towards, floats(FAR))
        add_if_visible(worker, lanes & sunny, origin, towards, end, light, BLOCKS_LIGHTS)
    if lanes & ~sunny:
        add_if_visible(worker, lanes & ~sunny, vertex.above, towards, floats(FAR), light, BLOCKS_EMITTERS)
