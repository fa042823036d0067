"""A view's panorama: what rays see of it, and directions that are sampled by its brightness."""

import math

from p3d.backend import ORTHO_SKY_HALF
from p3d_cpu.compiler import inline
from p3d_cpu.memory import load, offset, store
from p3d_cpu.panorama import sky_light
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, normalized, repeated
from p3d_cpu.vector import Vec, absolute, floats, floor, lane, lowest_bit, maximum, sqrt, vec4, where
from p3d_raytrace._kernels.layout import View
from p3d_raytrace._kernels.optics import is_direct, max_component
from p3d_raytrace._kernels.ray_layout import Rays
from p3d_raytrace._kernels.sampling import on_circle
from p3d_raytrace._kernels.surfaces import sample_cdf


@inline
def sky_seen(view: View, rays: Rays) -> Triple:
    """The parallel rays of an orthographic camera would all see one point, so it sees the sky through a lens."""
    direction = load_triple(rays.direction)
    if not view.perspective:
        origin, forward = load_triple(rays.origin), repeated(view.forward)
        aside = along(origin, forward, 0 - dot(origin, forward))
        widened = along(forward, aside, floats(2 * ORTHO_SKY_HALF / (view.pixel * view.height)))
        direction = choose(is_direct(rays), widened, direction)
    return sky_light(view.environment, direction)


@inline
def is_sun(view: View, radiance: Triple) -> Vec:
    return max_component(radiance) > view.sky.sun_above


@inline
def sky_density(view: View, radiance: Triple) -> Vec:
    """About the density with which `sample_sky` picks a direction. That is enough for weights that add up to 1."""
    return maximum(max_component(radiance) - view.sky.sampled_above, 0) * view.sky.density


@inline
def _chance_in_row(view: View, row: int, column: int, across: float) -> float:
    """The probability of picking a texel, blended with that of the next. Column −1 is the last."""
    sky, image = view.sky, view.environment.pixels
    row, width = min(max(row, 0), image.height - 1), image.width
    shares, left, right = (
        offset(sky.columns, row * (width + 1)),
        column if column >= 0 else width - 1,
        column + 1 if column + 1 < width else 0,
    )
    first, second = shares[left + 1] - shares[left], shares[right + 1] - shares[right]
    chance: float = (sky.rows[row + 1] - sky.rows[row]) * (first + (second - first) * across)
    return chance


@inline
def sample_sky(view: View, scratch: Rays, lanes: int, u: Vec, v: Vec) -> tuple[Triple, Vec]:
    """A direction in the world, and the density with which it was picked.

    It picks a texel, and then a point under the tent over which bilinear filtering spreads that. So the density
    follows the filtered radiance, even for a sun of one texel.
    """
    sky, environment = view.sky, view.environment
    width, height = environment.pixels.width, environment.pixels.height
    store(scratch.u, 0, u)
    store(scratch.v, 0, v)
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        row, down = sample_cdf(sky.rows, height, scratch.v[k])
        column, across = sample_cdf(offset(sky.columns, row * (width + 1)), width, scratch.u[k])
        rest = vec4(across, down, 0, 0)
        step = where(rest < 0.5, sqrt(2 * rest) - 1, 1 - sqrt(2 - 2 * rest))
        across, down = lane(step, 0), lane(step, 1)
        scratch.u[k], scratch.v[k] = (column + 0.5 + across) / width, (row + 0.5 + down) / height
        if across < 0:
            column, across = column - 1, across + 1
        if down < 0:
            row, down = row - 1, down + 1
        upper, lower = (
            _chance_in_row(view, row, column, across),
            _chance_in_row(view, row + 1, column, across),
        )
        scratch.distance[k] = (upper + (lower - upper) * down) * width * height
    # A point that went past a pole comes back on the same side, as the filter stops at the edge.
    u, (y, radius) = load(scratch.u, 0), on_circle(load(scratch.v, 0) * 0.5 + 0.5)
    (ahead, right), radius = on_circle(u - floor(u)), maximum(absolute(radius), 1e-9)
    x, z = (
        right * environment.cos - ahead * environment.sin,
        0 - right * environment.sin - ahead * environment.cos,
    )
    return normalized((x * radius, y, z * radius)), load(scratch.distance, 0) / (
        radius * (2 * math.pi * math.pi)
    )
