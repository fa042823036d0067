"""A view's panorama: what rays see of it, and directions that are sampled by its brightness."""

import math

from p3d.backend import ORTHO_SKY_HALF
from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, gather, gather_pairs, offset
from p3d_cpu.panorama import sky_light
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, normalized, repeated
from p3d_cpu.vector import Vec, absolute, clamp, floats, floor, ints, maximum, minimum, sqrt, to_float, where
from p3d_raytrace._kernels.layout import View
from p3d_raytrace._kernels.optics import is_direct, max_component
from p3d_raytrace._kernels.ray_layout import Rays
from p3d_raytrace._kernels.sampling import on_circle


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
def _sample_cdfs(shares: Pointer, first: Vec, count: int, random: Vec) -> tuple[Vec, Vec]:
    """The interval that holds a number, in the distribution that starts at `first`, and its place within that."""
    at = first
    while count > 1:
        half = count >> 1
        at = where(gather(offset(shares, half), at) <= random, at + half, at)
        count -= half
    low, high = gather_pairs(shares, at)
    return at - first, clamp((random - low) / (high - low), 0, 1)


@inline
def _under_tent(index: Vec, random: Vec) -> tuple[Vec, Vec]:
    """A point up to a texel from one's centre: the last centre before it, and how far past that it lies."""
    before, root = random < 0.5, sqrt(2 * minimum(random, 1 - random))
    return where(before, index - 1, index), where(before, root, 1 - root)


@inline
def _chance(shares: Pointer, at: Vec) -> Vec:
    low, high = gather_pairs(shares, at)
    return high - low


@inline
def _chance_in_row(view: View, row: Vec, column: Vec, across: Vec) -> Vec:
    """The probability of picking a texel, blended with that of the next. Column −1 is the last."""
    sky, image = view.sky, view.environment.pixels
    row, width = clamp(row, 0, image.height - 1), image.width
    left = _chance(sky.columns, row * (width + 1) + where(column >= 0, column, width - 1))
    right = _chance(sky.columns, row * (width + 1) + where(column + 1 < width, column + 1, 0))
    return _chance(sky.rows, row) * (left + (right - left) * across)


@inline
def sample_sky(view: View, u: Vec, v: Vec) -> tuple[Triple, Vec]:
    """A direction in the world, and the density with which it was picked.

    It picks a texel, and then a point under the tent over which bilinear filtering spreads that. So the density
    follows the filtered radiance, even for a sun of one texel.
    """
    sky, environment = view.sky, view.environment
    width, height = environment.pixels.width, environment.pixels.height
    row, down = _sample_cdfs(sky.rows, ints(0), height, v)
    column, across = _sample_cdfs(sky.columns, row * (width + 1), width, u)
    (row, down), (column, across) = _under_tent(row, down), _under_tent(column, across)
    upper, lower = _chance_in_row(view, row, column, across), _chance_in_row(view, row + 1, column, across)
    density = (upper + (lower - upper) * down) * (width * height / (2 * math.pi * math.pi))
    u, v = (to_float(column) + 0.5 + across) / width, (to_float(row) + 0.5 + down) / height
    # A point that went past a pole comes back on the same side, as the filter stops at the edge.
    y, radius = on_circle(v * 0.5 + 0.5)
    (ahead, right), radius = on_circle(u - floor(u)), maximum(absolute(radius), 1e-9)
    x, z = (
        right * environment.cos - ahead * environment.sin,
        0 - right * environment.sin - ahead * environment.cos,
    )
    return normalized((x * radius, y, z * radius)), density / radius
