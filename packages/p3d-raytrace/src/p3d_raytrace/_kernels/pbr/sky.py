"""A view's panorama: what rays see of it, and directions that are sampled by its brightness."""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.memory import load, offset, store
from p3d_cpu.panorama import sky_light
from p3d_cpu.triples import Triple, along, choose, dot, load_triple, repeated, scaled
from p3d_cpu.vector import Vec, floats, lowest_bit, maximum, sqrt
from p3d_raytrace._kernels.layout import Rays, View
from p3d_raytrace._kernels.optics import is_direct, max_component
from p3d_raytrace._kernels.sampling import on_circle
from p3d_raytrace._kernels.surfaces import sample_cdf

# Parallel rays would all see one point, so an orthographic camera sees the sky through a lens of 45°.
_LENS_HEIGHT = 2 * math.tan(math.radians(45 / 2))


@inline
def sky_seen(view: View, rays: Rays) -> Triple:
    direction = load_triple(rays.direction)
    if not view.perspective:
        origin, forward = load_triple(rays.origin), repeated(view.forward)
        aside = along(origin, forward, 0 - dot(origin, forward))
        widened = along(forward, aside, floats(_LENS_HEIGHT / (view.pixel * view.height)))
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
def sample_sky(view: View, scratch: Rays, lanes: int, u: Vec, v: Vec) -> tuple[Triple, Vec]:
    """A direction in the world, and the density with which it was picked."""
    sky, environment = view.sky, view.environment
    width, height = environment.pixels.width, environment.pixels.height
    store(scratch.u, 0, u)
    store(scratch.v, 0, v)
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        row, down = sample_cdf(sky.rows, height, scratch.v[k])
        columns, span = offset(sky.columns, row * (width + 1)), sky.heights[row] - sky.heights[row + 1]
        column, across = sample_cdf(columns, width, scratch.u[k])
        chance = (sky.rows[row + 1] - sky.rows[row]) * (columns[column + 1] - columns[column])
        scratch.u[k], scratch.v[k] = (column + across) / width, sky.heights[row] - span * down
        scratch.distance[k] = chance * width / (2 * math.pi * span)
    y, (cosine, sine) = load(scratch.v, 0), on_circle(load(scratch.u, 0))
    level = (
        sine * environment.cos - cosine * environment.sin,
        0 - sine * environment.sin - cosine * environment.cos,
    )
    x, _, z = scaled((level[0], y, level[1]), sqrt(maximum((1 - y) * (1 + y), 0)))
    return (x, y, z), load(scratch.distance, 0)
