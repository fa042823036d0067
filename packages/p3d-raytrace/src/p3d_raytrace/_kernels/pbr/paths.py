"""Path tracing with physically based surfaces and a panorama.

A pixel's light is exposed and tone-mapped if the first thing that its ray meets, past plain mirrors and glass, is
one of those. The exposure goes into the ray's weight, and the `TONED` sum counts such rays for `tone_tile`.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import tone_mapped
from p3d_cpu.memory import address_of, call, load, store
from p3d_cpu.records import LANES
from p3d_cpu.triples import along, choose, clamped, dot, load_triple, repeated, scaled, zeros
from p3d_cpu.vector import Vec, bits, clamp, floats, mask_of, maximum, where
from p3d_raytrace._kernels.bsdf import sample_bsdf
from p3d_raytrace._kernels.direct_light import weighed_emission
from p3d_raytrace._kernels.integrator import integrator
from p3d_raytrace._kernels.layout import LIGHT, SHOWN_PANORAMA, SKY, TILE_PIXELS, TONED, TRANSPARENCY, View
from p3d_raytrace._kernels.optics import is_direct, leaving, max_component
from p3d_raytrace._kernels.path_steps import (
    Bounce,
    Interaction,
    add_sky,
    go_on,
    interact,
    throughput,
    with_specular,
)
from p3d_raytrace._kernels.paths import plain_bsdf
from p3d_raytrace._kernels.pbr.bsdf import pbr_bsdf_of, sample_pbr
from p3d_raytrace._kernels.pbr.direct_light import (
    Surfaces,
    add_emitter_light,
    add_lamp_light,
    add_panorama_light,
    evaluate,
)
from p3d_raytrace._kernels.pbr.sky import is_sun, sky_density, sky_seen
from p3d_raytrace._kernels.queue import accumulate
from p3d_raytrace._kernels.ray_layout import Worker
from p3d_raytrace._kernels.readers import hits_at, pbr_hits_at, view_at, worker_at
from p3d_raytrace._kernels.sampling import DIRECTION, lattice

# Flags in `Rays.sample`: the path has met a physically based surface; it has been spread by a rough one of any kind.
_EXPOSED, _SCATTERED = 1 << 30, -(1 << 31)
# Metal and glass that are smoother than this count as mirrors and glass, for fog and for the denoiser's guides.
_CLEAR_BELOW = 0.1
# Path regularization: to a scattered path no surface is smoother than this, or the glints of suns would be fireflies.
_SCATTERED_ROUGHNESS = 0.3


@inline
def _exposure(view: View, worker: Worker, lanes: int, share: Vec) -> Vec:
    """The factor of the light in all lanes. It is the exposure in those of these that have met nothing yet."""
    lanes &= bits(load(worker.rays.sample, 0) & (_EXPOSED | _SCATTERED) == 0)
    if lanes:
        accumulate(worker, TONED, lanes, (share,))
    return where(mask_of(lanes), floats(view.exposure), 1)


@inline
def _missed(view: View, worker: Worker, lanes: int) -> None:
    rays, sky = worker.rays, repeated(view.ambient)
    scattered = load(rays.sample, 0) < 0
    if view.environment.pixels.width:
        radiance, own, direct = sky_seen(view, rays), load(rays.history, 0), is_direct(rays)
        ratio = sky_density(view, radiance) / own
        # The panorama's sun shines straight through glass, as suns do, so it makes no caustics.
        weight = where(
            own > 0, 1 / (1 + ratio * ratio), where(scattered & is_sun(view, radiance), floats(0), 1)
        )
        toned = lanes
        if view.behind == SHOWN_PANORAMA:
            sky = choose(direct, zeros(), sky)
        elif view.behind != SKY:
            toned &= ~bits(direct)
        sky = scaled(along(sky, radiance, weight), _exposure(view, worker, toned, floats(1)))
    add_sky(view, worker, lanes, sky, ~bits(scattered))


@inline
def _add_direct_light(
    view: View, worker: Worker, at: Interaction, lanes: int, surfaces: Surfaces, exposure: Vec, occlusion: Vec
) -> None:
    vertex, key, weight = at.vertex, at.key, scaled(throughput(worker, at), exposure)
    if view.emitter_count:
        add_emitter_light(view, worker, lanes, vertex.above, surfaces, key, scaled(weight, occlusion))
    if view.sky.density:
        add_panorama_light(view, worker, lanes, vertex, surfaces, key, scaled(weight, occlusion))
    if view.light_count or view.light_tree_depth:
        normal = choose(mask_of(surfaces.pbr_lanes), surfaces.pbr.normal, surfaces.plain.normal)
        add_lamp_light(view, worker, lanes, vertex, normal, surfaces, key, weight)


@inline
def _scatter(view: View, worker: Worker, at: Interaction, physical: int, clear: int, exposure: Vec) -> Bounce:
    """Adds the direct light of the rough lanes, and returns their next rays."""
    rays, vertex, maps = worker.rays, at.vertex, pbr_hits_at(address_of(worker.pbr_hits))
    scattered, glass = bits(load(rays.sample, 0) < 0), physical & bits(maps.transmission > 0)
    # Clear glass stays clear, and a scattered path samples no light on it.
    unsampled = scattered & glass & clear
    roughness = maximum(
        maps.roughness, where(mask_of(scattered & ~unsampled), floats(_SCATTERED_ROUGHNESS), 0)
    )
    plain = at.rough & ~physical
    surfaces = Surfaces(
        plain_bsdf(worker, at, plain),
        pbr_bsdf_of(vertex, load_triple(rays.direction), maps, roughness),
        plain,
        physical,
        glass & ~clear & ~scattered,
    )
    occlusion = where(mask_of(physical), maps.occlusion, 1)
    if at.rough & ~unsampled:
        _add_direct_light(view, worker, at, at.rough & ~unsampled, surfaces, exposure, occlusion)

    u, v = lattice(rays, at.key, DIRECTION)
    way, crosses, through = zeros(), 0, zeros()
    if physical:
        way, crossing, through = sample_pbr(surfaces.pbr, vertex.normal, u, v, at.lobe)
        crosses = physical & bits(crossing)
    if plain:
        way = choose(mask_of(plain), sample_bsdf(surfaces.plain, u, v, at.lobe), way)
    (share, density), behind, ratio = evaluate(surfaces, way), mask_of(crosses), surfaces.pbr.ratio
    # A shading normal may reflect a ray into its own face, where it would be trapped. No light is sampled there.
    sunken = physical & ~crosses & bits(dot(way, vertex.normal) < 0)
    return Bounce(
        choose(behind, vertex.below, vertex.above),
        choose(mask_of(sunken), leaving(way, vertex.normal), way),
        choose(behind, through, scaled(share, occlusion / maximum(density, 1e-20))),
        load(rays.transmittance, 0) * where(behind & (ratio > 0), ratio * ratio, 1),
        where(mask_of(crosses | unsampled | sunken), 0, density),
        crosses,
    )


@inline
def _struck(view: View, worker: Worker, lanes: int) -> None:
    rays, maps = worker.rays, pbr_hits_at(address_of(worker.pbr_hits))
    call(view.describe_pbr, address_of(view), address_of(worker), address_of(rays), lanes)
    sample, physical = load(rays.sample, 0), lanes & bits(maps.is_lit != 0)
    at = interact(view, worker, lanes, bits(sample >= 0), lanes)
    matte = max_component(maps.base) * (1 - maps.metallic) * (1 - maps.transmission)
    clear = physical & bits((maps.roughness < _CLEAR_BELOW) & (matte < 0.01))

    light = at.emitted
    emits = physical & (at.stopped | at.added) & bits(max_component(maps.emitted) > 0)
    if emits:
        share = weighed_emission(rays, at.vertex, floats(1), hits_at(address_of(worker.hits)).density)
        light = choose(mask_of(emits), along(light, maps.emitted, share), light)
    bounce = Bounce(at.vertex.above, zeros(), zeros(), load(rays.transmittance, 0), floats(0), 0)
    exposure = _exposure(view, worker, physical & at.stopped, 1 - at.haze)
    if at.rough:
        bounce = _scatter(view, worker, at, physical & at.rough, clear, exposure)
    origin, way, factor, transmittance, history, crosses = with_specular(worker, at, bounce)

    flagged = where(mask_of(physical & at.stopped), sample | _EXPOSED, sample)
    store(rays.sample, 0, where(mask_of(at.rough & ~clear), flagged | _SCATTERED, flagged))
    bounce = Bounce(origin, way, factor, transmittance * exposure, history, crosses)
    go_on(view, worker, at, scaled(light, exposure), bounce, bits(sample >= 0) & ~clear)


shade_pbr_paths = integrator(_missed, _struck)


def tone_tile(view_address: int, worker_address: int) -> None:
    """Fits the light in the worker's sums to the display, each pixel by its share of `TONED` rays."""
    view, sums = view_at(view_address), worker_at(worker_address).sums
    for at in range(0, TILE_PIXELS, LANES):
        count = maximum((view.first_sample + view.sample_count) - load(sums, TRANSPARENCY + at), 1e-6)
        share, red = clamp(load(sums, TONED + at) / count, 0, 1), LIGHT + at
        light = load(sums, red), load(sums, red + TILE_PIXELS), load(sums, red + 2 * TILE_PIXELS)
        light = scaled(light, 1 / count)
        shown = along(scaled(clamped(light, 1), 1 - share), tone_mapped(light, 1, 1), share)
        r, g, b = scaled(shown, count)
        store(sums, red, r)
        store(sums, red + TILE_PIXELS, g)
        store(sums, red + 2 * TILE_PIXELS, b)
