"""What gets through one point of a cut-out, a translucent face or glass."""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import srgb_to_linear
from p3d_cpu.memory import address_of, load4, offset, store
from p3d_cpu.sampler import cutout_threshold
from p3d_cpu.vec4 import dot3, from_lane, transform, with_w
from p3d_cpu.vector import Vec, clamp, lane, least, sqrt, vec4
from p3d_raytrace._kernels.base_color import color_at, squared_span_at, uv_at
from p3d_raytrace._kernels.layout import (
    ALPHA_TESTED,
    BLOCKS_LIGHTS,
    GLASS,
    TRANSLUCENT,
    VISIBLE,
    Instance,
    View,
)
from p3d_raytrace._kernels.optics import fresnel
from p3d_raytrace._kernels.readers import instance_at, rays_at, view_at, worker_at
from p3d_raytrace._kernels.surfaces import shading_normal


@inline
def _all(value: float) -> Vec:
    return vec4(value, value, value, value)


@inline
def unreflected(
    view: View, instance: Instance, face: int, u: float, v: float, direction: Vec, index: float
) -> float:
    """The share of light that crosses a face of glass. It leaves a slab or a ball at the angle that it came in at."""
    draw = instance.draw
    normal = transform(instance.normal_matrix, load4(draw.planes, 4 * face))
    if view.smooth and address_of(draw.mesh.normals):
        normal = shading_normal(view, instance, draw, offset(draw.mesh.faces, 3 * face), u, v)
    cosine = sqrt(clamp(_all(dot3(normal, direction) ** 2 / dot3(normal, normal)), 1e-12, 1))
    share: float = 1 - lane(fresnel(cosine, _all(1 / index))[0], 0)
    return share * (1 - draw.material.shiny)


@inline
def filtered(instance: Instance, color: Vec, alpha: float, is_glass: bool, clear: float) -> Vec:
    """The tint and the share of a sun's or lamp's light behind a face. Glass lets its `clear` share through."""
    tint, share = _all(1), 1 - alpha
    if is_glass:
        share += alpha * clear
        tint += (color - 1) * (alpha * clear / max(share, 1e-20))
    elif not instance.kind & ALPHA_TESTED:
        # Only the hue counts, so that a grey veil lets by just what it does not cover.
        tint += (color - least(with_w(color, 1))) * alpha
    return with_w(tint, share)


def transmit(
    view_address: int,
    worker_address: int,
    rays_address: int,
    instance_address: int,
    face: int,
    k: int,
    wanted: int,
) -> None:
    """Replaces the worker's `crossing` with a tint, and the share of light that it multiplies, for ray `k`."""
    view, worker, instance = view_at(view_address), worker_at(worker_address), instance_at(instance_address)
    rays, texture, sees = rays_at(rays_address), instance.draw.maps.color, wanted == VISIBLE
    u, v, span = worker.crossing[0], worker.crossing[1], 0.0
    direction = from_lane(rays.direction, k)
    if texture.level_count > 1 and not view.paths:
        # A shadow ray is as wide as the pixel that it starts from.
        way = (
            rays.history[k] + worker.crossing[2] if sees else worker.rays.history[k] + worker.rays.distance[k]
        )
        span = squared_span_at(view, instance, face, direction, way, sees and rays.state[k] < 256)
    color = clamp(color_at(instance, face, u, v, span), 0, 1)
    alpha = lane(color, 3) if instance.kind & TRANSLUCENT else 1.0
    if instance.kind & ALPHA_TESTED:
        if not span > 1:
            alpha = 1.0 if alpha >= 0.5 else 0.0
        elif sees:
            uv = uv_at(instance.draw, face, u, v)
            threshold = cutout_threshold(texture, _all(lane(uv, 0)), _all(lane(uv, 1)), _all(span))
            alpha = 1.0 if alpha >= lane(threshold, 0) else 0.0
        else:
            # A shadow can be partial, so it takes the mean of the hashed test, and has no noise.
            alpha = min(max(0.5 + (alpha - 0.5) / min((span - 1) / 3, 1.0), 0.0), 1.0)
    passed = vec4(1, 1, 1, 1 - alpha)
    # A path finds a glowing shape behind glass by itself, so only suns and lamps shine straight through.
    if wanted == BLOCKS_LIGHTS:
        is_glass, index = instance.kind & GLASS != 0, instance.draw.material.glassy
        clear = unreflected(view, instance, face, u, v, direction, index) if is_glass else 0.0
        passed = filtered(instance, srgb_to_linear(color) if view.paths else color, alpha, is_glass, clear)
    store(worker.crossing, 0, passed)
