"""Reads the maps of physically based surfaces: into a `PbrHit` for each ray, and for shadow rays that cross them."""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.curves import linear_to_srgb, srgb_to_linear
from p3d_cpu.memory import Pointer, address_of, call, load4, offset, store, store_rows
from p3d_cpu.pbr import mapped_normal
from p3d_cpu.sampler import is_atlas, map_uv, sample_point
from p3d_cpu.triples import normalized
from p3d_cpu.uploads import Map
from p3d_cpu.vec4 import cross3, dot3, from_lane, transform, with_w
from p3d_cpu.vector import Vec, absolute, clamp, greatest, lane, lowest_bit, vec4
from p3d_raytrace._kernels.base_color import (
    PixelSteps,
    Uvs,
    corner_uvs,
    edges,
    pixel_steps,
    squared_span,
    straight,
    uv_between,
)
from p3d_raytrace._kernels.layout import BLOCKS_EMITTERS, BLOCKS_LIGHTS, Draw, Instance
from p3d_raytrace._kernels.pbr.lookups import look_up, looked_up, point_uv
from p3d_raytrace._kernels.ray_layout import PbrHit
from p3d_raytrace._kernels.readers import (
    hit_at,
    hits_at,
    instance_at,
    pbr_hit_at,
    pbr_hits_at,
    rays_at,
    view_at,
    worker_at,
)
from p3d_raytrace._kernels.transmission import filtered, unreflected

# That of glTF's dielectrics, which reflect 4% head-on.
_USUAL_INDEX = 1.5

# A face's three vertex numbers, the weights of the last two, and the size of a pixel there.
Place = tuple[Pointer, float, float, PixelSteps]


@inline
def _unfiltered() -> PixelSteps:
    return PixelSteps(vec4(0, 0, 0, 0), float32(0))


@inline
def _decoded(color: Vec) -> Vec:
    return with_w(srgb_to_linear(color), lane(color, 3))


@inline
def _map_uvs(draw: Draw, map_: Map, corners: Pointer) -> Uvs:
    uvs = draw.mesh.uvs2 if map_.uv_set else draw.mesh.uvs
    a, b, c = 2 * corners[0], 2 * corners[1], 2 * corners[2]
    u, v = map_uv(map_, vec4(uvs[a], uvs[b], uvs[c], 0), vec4(uvs[a + 1], uvs[b + 1], uvs[c + 1], 0), 1)
    return (
        vec4(lane(u, 0), lane(v, 0), 0, 0),
        vec4(lane(u, 1), lane(v, 1), 0, 0),
        vec4(lane(u, 2), lane(v, 2), 0, 0),
    )


@inline
def _read(draw: Draw, map_: Map, place: Place) -> Vec:
    """From 0 to 1. With no map, all channels are 1."""
    if not address_of(map_):
        return vec4(1, 1, 1, 1)
    corners, u, v, steps = place
    if not steps.scale and not is_atlas(map_.texture):
        return sample_point(map_.texture, point_uv(draw, map_, (corners, u, v)), 0.0) * (1 / 255)
    uvs, texture = _map_uvs(draw, map_, corners), map_.texture
    return sample_point(texture, uv_between(texture, uvs, u, v), squared_span(texture, uvs, steps)) * (
        1 / 255
    )


@inline
def _read_color(draw: Draw, place: Place) -> Vec:
    """As from `sample_point`."""
    (corners, u, v, steps), texture = place, draw.maps.color
    if not address_of(texture.texels):
        return vec4(255, 255, 255, 255)
    uvs = corner_uvs(draw, corners)
    span = squared_span(texture, uvs, steps) if steps.scale else 0.0
    return sample_point(texture, uv_between(texture, uvs, u, v), span)


@inline
def _base_color(instance: Instance, place: Place, texel: Vec) -> Vec:
    """In linear light, with straight alpha."""
    (corners, u, v, _), mesh = place, instance.draw.mesh
    color = _decoded(load4(instance.tint, 0))
    if address_of(mesh.colors):
        a = _decoded(load4(mesh.colors, 4 * corners[0]))
        b = _decoded(load4(mesh.colors, 4 * corners[1]))
        c = _decoded(load4(mesh.colors, 4 * corners[2]))
        color *= a + (b - a) * u + (c - a) * v
    return clamp(color * straight(texel), 0, 1)


@inline
def _layers(draw: Draw, place: Place, texel: Vec) -> tuple[float, float, float]:
    """The roughness, the share of metal, and the transmission. `glassy` alone makes all of it glass."""
    physical = draw.physical
    roughness = draw.material.roughness * lane(texel, 1)
    if draw.material.glassy and not physical.transmission:
        return roughness, 0.0, 1.0
    transmission = physical.transmission * lane(_read(draw, draw.maps.transmission, place), 0)
    return roughness, physical.metallic * lane(texel, 2), transmission


@inline
def _read_normal_map(instance: Instance, place: Place, texel: Vec, normal: Vec, out: PbrHit) -> None:
    draw, corners = instance.draw, place[0]
    scale, (a, b, c) = draw.physical.normal_scale, _map_uvs(draw, draw.maps.normal, corners)
    bent = (texel * 2 - 1) * vec4(scale, scale, 1, 0)
    (e, f), p, q = edges(draw, corners), b - a, c - a
    area = lane(p, 0) * lane(q, 1) - lane(q, 0) * lane(p, 1)
    right = transform(instance.matrix, e * lane(q, 1) - f * lane(p, 1))
    up = transform(instance.matrix, e * lane(q, 0) - f * lane(p, 0))
    tangent = vec4(0, 0, 0, 0)
    if area != 0:
        right /= max(greatest(absolute(right)), 1e-30)
        tangent = right * (1 if area > 0 else -1)
    store(out.tangent, 0, with_w(tangent, 1 if dot3(cross3(normal, right), up) > 0 else -1))
    store(out.bent, 0, bent)


def describe_pbr(view_address: int, worker_address: int, rays_address: int, lanes: int) -> None:
    """Follows `describe`, for the worker's rays or for the points that it has sampled on emitters.

    A physically based surface's `Hit` gets its colour in display levels, so that an unlit one needs nothing more.
    """
    view, worker, rays = view_at(view_address), worker_at(worker_address), rays_at(rays_address)
    seen, bumpy = rays_address == address_of(worker.rays), 0
    hits = address_of(worker.hits if seen else worker.emitter_hits)
    found = address_of(worker.pbr_hits if seen else worker.pbr_emitter_hits)
    ready = look_up(view, worker, rays, lanes) if view.paths else 0
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        instance, face, hit, out = (
            view.instances[rays.owner[k]],
            rays.face[k],
            hit_at(hits)[k],
            pbr_hit_at(found)[k],
        )
        draw, steps = instance.draw, _unfiltered()
        out.is_lit = draw.physical.is_physical and view.lit and draw.material.glow <= 0
        if not draw.physical.is_physical:
            continue
        if not view.paths:
            way, direct = rays.history[k] + rays.distance[k], rays.state[k] < 256
            steps = pixel_steps(view, instance, face, from_lane(rays.direction, k), way, direct)
        place = offset(draw.mesh.faces, 3 * face), rays.u[k], rays.v[k], steps
        if ready >> k & 1:
            color, metal_rough, bump = looked_up(worker, k)
        else:
            color = _read_color(draw, place)
            metal_rough, bump = (
                _read(draw, draw.maps.metal_rough, place),
                _read(draw, draw.maps.normal, place),
            )
        base = _base_color(instance, place, color)
        emitted = with_w(load4(draw.physical.emitted, 0), 0) * _read(draw, draw.maps.emission, place)
        store(hit.color, 0, with_w(linear_to_srgb(base if out.is_lit else base + emitted), lane(base, 3)))
        if not out.is_lit:
            continue
        store(out.emitted, 0, emitted)
        if not seen:
            continue
        store(out.base, 0, base)
        out.roughness, out.metallic, out.transmission = _layers(draw, place, metal_rough)
        out.occlusion = 1 + draw.physical.occlusion_strength * (
            lane(_read(draw, draw.maps.occlusion, place), 0) - 1
        )
        out.index, hit.material.glassy = draw.material.glassy, 0
        if address_of(draw.maps.normal):
            _read_normal_map(instance, place, bump, load4(hit.shading_normal, 0), out)
            bumpy |= 1 << k
    if bumpy:
        maps, normals = pbr_hits_at(found), normalized(hits_at(hits).shading_normal)
        store_rows(worker.local, mapped_normal(normals, maps.tangent, maps.handedness, maps.bent))
    while bumpy:
        k = lowest_bit(bumpy)
        bumpy &= bumpy - 1
        hit = hit_at(hits)[k]
        store(hit.shading_normal, 0, with_w(from_lane(worker.local, k), hit.lift))


def transmit_pbr(
    view_address: int,
    worker_address: int,
    rays_address: int,
    instance_address: int,
    face: int,
    k: int,
    wanted: int,
) -> None:
    """Takes the place of `transmit`, which finds the alpha of any surface, but not the tint of these."""
    view, worker, instance = view_at(view_address), worker_at(worker_address), instance_at(instance_address)
    draw, u, v = instance.draw, worker.crossing[0], worker.crossing[1]
    tints = draw.physical.is_physical and wanted == BLOCKS_LIGHTS
    kind = BLOCKS_EMITTERS if tints else wanted
    call(view.plain_transmit, view_address, worker_address, rays_address, instance_address, face, k, kind)
    if not tints:
        return
    place = offset(draw.mesh.faces, 3 * face), u, v, _unfiltered()
    base = _base_color(instance, place, _read_color(draw, place))
    _, metallic, clear = _layers(draw, place, _read(draw, draw.maps.metal_rough, place))
    if clear > 0:
        direction = from_lane(rays_at(rays_address).direction, k)
        index = draw.material.glassy if draw.material.glassy else _USUAL_INDEX
        clear *= (1 - metallic) * unreflected(view, instance, face, u, v, direction, index)
    color = base if view.paths else linear_to_srgb(base)
    store(worker.crossing, 0, filtered(instance, color, 1 - worker.crossing[3], clear > 0, clear))
