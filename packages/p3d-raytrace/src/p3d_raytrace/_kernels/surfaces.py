"""Fills in a `Hit` record for each ray, and samples points on glowing shapes."""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import (
    Pointer,
    address_of,
    as_floats,
    load4,
    offset,
    prefetch,
    store,
)
from p3d_cpu.records import LANES
from p3d_cpu.shading import Material
from p3d_cpu.vec4 import dot3, from_lane, load_point, transform, with_w
from p3d_cpu.vector import Vec, absolute, lane, lowest_bit, maximum, sqrt, vec4
from p3d_raytrace._kernels.base_color import color_at, edges, squared_span_at
from p3d_raytrace._kernels.layout import Draw, Instance, View
from p3d_raytrace._kernels.ray_layout import Rays
from p3d_raytrace._kernels.readers import hit_at, rays_at, view_at

_MATERIAL_FLOATS = Material.size // 4


@inline
def shading_normal(view: View, instance: Instance, draw: Draw, corners: Pointer, u: float, v: float) -> Vec:
    a = load_point(draw.mesh.normals, corners[0])
    b = load_point(draw.mesh.normals, corners[1])
    c = load_point(draw.mesh.normals, corners[2])
    w, lift = float32(1) - u - v, float32(0)
    if view.shadows:
        # The mean depth below the corners' tangent planes (Hanika, "Hacking the shadow terminator").
        e, f = edges(draw, corners)
        point = e * u + f * v
        depths = vec4(-dot3(point, a), dot3(e - point, b), dot3(f - point, c), 0)
        lift = dot3(maximum(depths, 0), vec4(w, u, v, 0)) * instance.thickness
    return with_w(transform(instance.normal_matrix, a * w + b * u + c * v), lift)


@inline
def _fetch_corners(view: View, rays: Rays, lanes: int) -> None:
    """Paths hit faces far apart. Asking for all their corners first lets the waits for memory overlap."""
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        mesh = view.instances[rays.owner[k]].draw.mesh
        for corner in range(3):
            vertex = mesh.faces[3 * rays.face[k] + corner]
            prefetch(offset(mesh.normals, 3 * vertex))
            prefetch(offset(mesh.positions, 3 * vertex))
            if address_of(mesh.uvs):
                prefetch(offset(mesh.uvs, 2 * vertex))


@inline
def _smooth_normals(view: View, rays: Rays, out_address: int, lanes: int) -> None:
    if view.paths:
        _fetch_corners(view, rays, lanes)
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        instance = view.instances[rays.owner[k]]
        corners = offset(instance.draw.mesh.faces, 3 * rays.face[k])
        normal = shading_normal(view, instance, instance.draw, corners, rays.u[k], rays.v[k])
        store(hit_at(out_address)[k].shading_normal, 0, normal)


def describe(view_address: int, rays_address: int, out_address: int, lanes: int) -> None:
    """Writes a `Hit` for each of these lanes."""
    view, rays = view_at(view_address), rays_at(rays_address)
    curved = 0
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        instance, face = view.instances[rays.owner[k]], rays.face[k]
        draw, out = instance.draw, hit_at(out_address)[k]
        plane = load4(draw.planes, 4 * face)
        normal = transform(instance.normal_matrix, plane)
        if address_of(instance.loose):
            error = dot3(absolute(normal), vec4(1, 1, 1, 0)) * instance.loose[4 * face + 3]
        else:
            error = (
                dot3(absolute(normal), absolute(load4(instance.place, 0)))
                + lane(plane, 3) * instance.thickness
            )
        store(out.normal, 0, with_w(normal, error))
        if address_of(draw.mesh.normals):
            curved |= 1 << k
        store(out.shading_normal, 0, normal)
        color = load4(instance.tint, 0)
        if draw.varies:
            span = 0.0
            if draw.maps.color.level_count > 1 and not view.paths:
                way, direct = rays.history[k] + rays.distance[k], rays.state[k] < 256
                span = squared_span_at(view, instance, face, from_lane(rays.direction, k), way, direct)
            color = color_at(instance, face, rays.u[k], rays.v[k], span)
        store(out.color, 0, color)
        for at in range(0, _MATERIAL_FLOATS, 4):
            store(as_floats(out.material), at, load4(as_floats(draw.material), at))
        out.density = instance.density
    if view.smooth:
        _smooth_normals(view, rays, out_address, curved)


@inline
def _sample_cdf(shares: Pointer, count: int, random: float) -> tuple[int, float]:
    """The interval of a cumulative distribution that holds a number, and the number's place within it."""
    first = 0
    while count > 1:
        half = count >> 1
        first += half * (shares[first + half] <= random)
        count -= half
    return first, min((random - shares[first]) / (shares[first + 1] - shares[first]), 1 - 1e-12)


def sample_emitters(view_address: int, rays_address: int, lanes: int) -> None:
    """Pick points on glowing shapes, by the 32 bits in `face` and the number in `v`. They go to `direction`."""
    view, rays = view_at(view_address), rays_at(rays_address)
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        index, rest = _sample_cdf(
            view.emitter_shares, view.emitter_count, (rays.face[k] & 0xFFFFFFFF) * 2.0**-32
        )
        instance = view.instances[view.emitters[index]]
        draw = instance.draw
        face, rest = _sample_cdf(draw.shares, draw.face_count, rest)
        root, corners = lane(sqrt(vec4(rest, 0, 0, 0)), 0), offset(draw.mesh.faces, 3 * face)
        v = root * rays.v[k]
        e, f = edges(draw, corners)
        point = transform(
            instance.matrix, load_point(draw.mesh.positions, corners[0]) + e * (root - v) + f * v
        )
        point += load4(instance.place, 0)
        rays.owner[k], rays.face[k], rays.u[k], rays.v[k] = view.emitters[index], face, root - v, v
        for axis in range(3):
            rays.direction[axis * LANES + k] = lane(point, axis)
