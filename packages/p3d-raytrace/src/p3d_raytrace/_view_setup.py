"""A view's camera, lights and atmosphere, as the kernels read them."""

import math
from typing import Any, NamedTuple

import numpy as np

from p3d import Shading
from p3d.backend import FrameView
from p3d_cpu.shading import float4, pack_fog, pack_light
from p3d_cpu.uploads import in_range
from p3d_raytrace._draws import Draws
from p3d_raytrace._kernels import layout
from p3d_raytrace._light_tree import light_tree, neighbours_together
from p3d_raytrace._options import Options
from p3d_raytrace._sky import Sky

# With more lights than this, faint lamps share shadow rays, and paths pick lamps from a tree.
_FEW_LIGHTS = 20
_SHARED_BELOW = 1 / 255


class ViewSetup(NamedTuple):
    """Equal for views that look the same, given the same scene."""

    fields: dict[str, Any]
    """Values for a `layout.View`."""
    lights: bytes
    linear_lights: bytes
    light_tree: bytes
    sky: Sky


def traces_paths(view: FrameView, options: Options) -> bool:
    """Wires and unlit colours have no light to follow."""
    return (
        options.mode == "path"
        and view.rendering.shading is not Shading.NO_LIGHTING
        and not view.rendering.wireframe
    )


def view_setup(
    view: FrameView,
    options: Options,
    size: tuple[int, int],
    draws: Draws,
    has_pbr: bool,
    keeps_light: bool = False,
) -> ViewSetup:
    """`size` is in pixels. It may be coarser than the view."""
    lit = view.rendering.shading is not Shading.NO_LIGHTING
    paths = traces_paths(view, options)
    lights, tree, depth = list(view.lights), b"", 0
    if len(lights) > _FEW_LIGHTS and (lamps := [light for light in lights if light.kind != "sun"]):
        lights = [light for light in lights if light.kind == "sun"]
        if paths:
            tree, depth = light_tree(lamps, view.camera.eye)
        else:
            lights += neighbours_together(lamps)
    background = view.background
    # Where the background is transparent, mirrors show white.
    bottom = background.color or (255, 255, 255)
    fields = _camera(view, options, size) | {
        "paths": paths,
        "lit": lit,
        "culling": view.rendering.backface_culling,
        "smooth": view.rendering.shading is not Shading.FLAT,
        "shadows": options.shadows and not view.rendering.wireframe,
        "bounces": options.bounces,
        # Any whole number will do, and neighbours get unrelated noise.
        "seed": int(options.seed) * 0x2545F491 % (2**31 - 1),
        "ambient": float4(view.linear_ambient if paths else view.ambient),
        "fog": pack_fog(view, white=1),
        "light_count": len(lights),
        "shared_below": _SHARED_BELOW if len(lights) > _FEW_LIGHTS else 0,
        "light_tree_depth": depth,
        "behind": _behind(view, keeps_light),
        "bottom": float4(np.divide(bottom, 255)),
        "top": float4(np.divide(background.top or bottom, 255)),
        "linear_ambient": float4(view.linear_ambient),
        "exposure": in_range(view.rendering.exposure),
        "tone_map": view.rendering.tone_map,
    }

    def packed(linear: bool) -> bytes:
        return b"".join(pack_light(light, view.camera.eye, linear) for light in lights)

    linear_lights = packed(True) if has_pbr and not paths else b""
    return ViewSetup(fields, packed(paths), linear_lights, tree, draws.sky(view.environment, paths, has_pbr))


def _behind(view: FrameView, keeps_light: bool) -> int:
    if view.environment and view.environment.show:
        return layout.SHOWN_PANORAMA
    return layout.BACKGROUND if view.background.color else layout.SKY if keeps_light else layout.NOTHING


def _camera(view: FrameView, options: Options, size: tuple[int, int]) -> dict[str, Any]:
    camera, (right, up, back) = view.camera, view.view_matrix[:3, :3]
    # Half the view's width and height: one unit ahead of the eye, or anywhere if there is no perspective.
    wide, high = 1 / view.projection_matrix.diagonal()[:2]
    return {
        "width": size[0],
        "height": size[1],
        "first_ray": float4(up * high - right * wide - (0 if camera.ortho else back)),
        "step_x": float4(right * (2 * wide / size[0])),
        "step_y": float4(up * (-2 * high / size[1])),
        "forward": float4(-back),
        "right": float4(right),
        "up": float4(up),
        "perspective": not camera.ortho,
        "near": in_range(camera.near),
        "far": in_range(camera.far),
        "aperture": in_range(options.aperture),
        "focus": in_range(options.focus or math.dist(camera.eye, camera.target)),
        "pixel": in_range(2 * high / size[1]),
        "corner_cosine": 1 / math.hypot(1, wide, high),
    }
