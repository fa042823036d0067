"""From hits to what lighting needs to know of them, and from random numbers to hits on glowing shapes."""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import (
    Pointer,
    address_of,
    gather,
    gather_quads,
    load,
    load4,
    load8,
    offset,
    store,
)
from p3d_cpu.records import LANES
from p3d_cpu.triples import along, store_triple
from p3d_cpu.vector import (
    Vec,
    absolute,
    as_int,
    clamp,
    ints,
    lane,
    lowest_bit,
    maximum,
    sqrt,
    vec4,
    where,
)
from p3d_raytrace._kernels.layout import (
    COLOR,
    PLANE,
    RESPONSE,
    SMOOTH,
    SURFACE,
    TARGET,
    Draw,
    Instance,
    Rays,
    View,
)
from p3d_raytrace._kernels.quads import corner, inner, mapped, of_lane, outer, with_last
from p3d_raytrace._kernels.readers import draw_at, instance_at, level_at, rays_at, view_at
from p3d_raytrace._kernels.sampling import fraction
from p3d_raytrace._kernels.texture import color_at, uv_of


@inline
def _edges(draw: Draw, corners: Pointer) -> tuple[Vec, Vec]:
    first = corner(draw.positions, corners[0])
    return corner(draw.positions, corners[1]) - first, corner(draw.positions, corners[2]) - first


@inline
def _curved(view: View, instance: Instance, draw: Draw, corners: Pointer, u: float, v: float) -> Vec:
    a, b, c = (
        corner(draw.normals, corners[0]),
        corner(draw.normals, corners[1]),
        corner(draw.normals, corners[2]),
    )
    w, lift = float32(1) - u - v, float32(0)
    if view.shadows:
        # The mean depth below the corners' tangent planes (Hanika, "Hacking the shadow terminator").
        e, f = _edges(draw, corners)
        point = e * u + f * v
        depths = vec4(-inner(point, a), inner(e - point, b), inner(f - point, c), 0)
        lift = inner(maximum(depths, 0), vec4(w, u, v, 0)) * instance.thickness
    return with_last(mapped(instance.normal_matrix, a * w + b * u + c * v), lift)


@inline
def _squared_span(view: View, rays: Rays, k: int, instance: Instance, draw: Draw, corners: Pointer) -> float:
    """How many texels a pixel spans there, at its longest."""
    direction = of_lane(rays.direction, k)
    way = rays.history[k] + rays.distance[k]
    if rays.state[k] < 256:
        size = way * inner(direction, load4(view.forward, 0)) if view.perspective else 1
        across, down = load4(view.step_x, 0) * size, load4(view.step_y, 0) * size
    else:
        across = outer(direction, vec4(0.36, 0.8, 0.48, 0))
        across *= (
            view.pixel
            * (way if view.perspective else 1)
            / lane(sqrt(vec4(inner(across, across), 0, 0, 0)), 0)
        )
        down = outer(direction, across)
    e, f = _edges(draw, corners)
    e, f = mapped(instance.matrix, e), mapped(instance.matrix, f)
    to_u, to_v, top = outer(direction, f), outer(e, direction), level_at(draw.levels)
    texels = vec4(top.width * draw.columns, top.height * draw.rows, 0, 0) * (view.footprint / inner(e, to_u))
    first = uv_of(draw, corners[0])
    p, q = (uv_of(draw, corners[1]) - first) * texels, (uv_of(draw, corners[2]) - first) * texels
    x, y = p * inner(across, to_u) + q * inner(across, to_v), p * inner(down, to_u) + q * inner(down, to_v)
    return max(inner(x, x), inner(y, y))


def describe(view_address: int, rays_address: int, out_address: int, lanes: int) -> None:
    """Write `SURFACE` floats for each of these lanes."""
    view, rays = view_at(view_address), rays_at(rays_address)
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        instance, face = instance_at(view.instances)[rays.owner[k]], rays.face[k]
        draw, out = draw_at(instance.draw), offset(rays_at(out_address).origin, SURFACE * k)
        plane, corners = load4(draw.planes, 4 * face), offset(draw.faces, 3 * face)
        normal = mapped(instance.normal_matrix, plane)
        if address_of(instance.loose):
            error = inner(absolute(normal), vec4(1, 1, 1, 0)) * instance.loose[4 * face + 3]
        else:
            error = (
                inner(absolute(normal), absolute(load4(instance.place, 0)))
                + lane(plane, 3) * instance.thickness
            )
        store(out, PLANE, with_last(normal, error))
        if view.smooth and address_of(draw.normals):
            normal = _curved(view, instance, draw, corners, rays.u[k], rays.v[k])
        store(out, SMOOTH, normal)
        color = load4(instance.tint, 0)
        if draw.varies:
            span = 0.0
            if draw.level_count > 1 and not view.paths:
                span = _squared_span(view, rays, k, instance, draw, corners)
            color = color_at(instance, face, rays.u[k], rays.v[k], span)
        store(out, COLOR, color)
        store(out, RESPONSE, load8(draw.response, 0))
        if view.paths:
            out[RESPONSE + 3] = instance.density


@inline
def _draw_lot(shares: Pointer, count: int, lot: float) -> tuple[int, float]:
    """The item whose share holds a number from 0 to 1, and where in that share it lies."""
    first = 0
    while count > 1:
        half = count >> 1
        first += half * (shares[first + half] <= lot)
        count -= half
    return first, min((lot - shares[first]) / (shares[first + 1] - shares[first]), 1 - 1e-12)


@inline
def _aim_at_few(view: View, rays: Rays) -> None:
    lot, at = fraction(load(rays.face, 0)), ints(0)
    for k in range(TARGET, TARGET * view.target_count, TARGET):
        at = where(lot >= view.targets[k + 11], k, at)
    a, e = gather_quads(view.targets, at), gather_quads(offset(view.targets, 4), at)
    f = gather_quads(offset(view.targets, 8), at)
    root = sqrt(clamp((lot - f[3]) * gather(offset(view.targets, 12), at), 0, 1))
    v = root * load(rays.v, 0)
    store_triple(rays.direction, along(along(a[:3], e[:3], root - v), f[:3], v))
    store(rays.owner, 0, as_int(a[3]))
    store(rays.face, 0, as_int(e[3]))
    store(rays.u, 0, root - v)
    store(rays.v, 0, v)


def aim(view_address: int, rays_address: int, lanes: int) -> None:
    """Pick points on glowing shapes, by the 32 bits in `face` and the number in `v`. They go to `direction`."""
    view, rays = view_at(view_address), rays_at(rays_address)
    if view.target_count:
        _aim_at_few(view, rays)
        return
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        index, rest = _draw_lot(
            view.emitter_shares, view.emitter_count, (rays.face[k] & 0xFFFFFFFF) * 2.0**-32
        )
        instance = instance_at(view.instances)[view.emitters[index]]
        draw = draw_at(instance.draw)
        face, rest = _draw_lot(draw.shares, draw.face_count, rest)
        root, corners = lane(sqrt(vec4(rest, 0, 0, 0)), 0), offset(draw.faces, 3 * face)
        v = root * rays.v[k]
        e, f = _edges(draw, corners)
        point = mapped(instance.matrix, corner(draw.positions, corners[0]) + e * (root - v) + f * v)
        point += load4(instance.place, 0)
        rays.owner[k], rays.face[k], rays.u[k], rays.v[k] = view.emitters[index], face, root - v, v
        for axis in range(3):
            rays.direction[axis * LANES + k] = lane(point, axis)
