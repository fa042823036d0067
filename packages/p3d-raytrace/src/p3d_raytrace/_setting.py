"""A view's camera, lights and atmosphere, as the kernels read them."""

import math
from typing import Any, NamedTuple

import numpy as np

from p3d import Shading
from p3d.backend import FrameView, Light
from p3d_cpu.uploads import in_range
from p3d_raytrace._kernels import layout
from p3d_raytrace._options import Options


class Setting(NamedTuple):
    """Equal for views that look the same, given the same scene."""

    fields: dict[str, Any]
    """Its share of a `layout.View`."""
    lights: bytes


def setting_of(view: FrameView, options: Options, size: tuple[int, int]) -> Setting:
    """`size` is in pixels. It may be coarser than the view."""
    lit = view.rendering.shading is not Shading.NO_LIGHTING
    # Wires and unlit colours have no light to follow.
    paths = options.mode == "path" and lit and not view.rendering.wireframe
    background, fog = view.background, view.fog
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
        "ambient": _quad(view.linear_ambient if paths else view.ambient),
        "light_count": len(view.lights),
        "behind": layout.BACKGROUND if background.color else layout.SKY if options.linear else layout.NOTHING,
        "bottom": _quad(np.divide(bottom, 255)),
        "top": _quad(np.divide(background.top or bottom, 255)),
    }
    if fog is not None:
        slope = in_range(1 / (fog.end - fog.start))
        fields |= {
            "fog_color": _quad(np.divide(fog.color, 255)),
            "fog_start": in_range(fog.start),
            "fog_slope": slope,
        }
    return Setting(fields, b"".join(_light(light, view, paths) for light in view.lights))


def _quad(values: Any) -> list[float]:
    return [*(in_range(float(value)) for value in values), 0]


def _camera(view: FrameView, options: Options, size: tuple[int, int]) -> dict[str, Any]:
    camera, (right, up, back) = view.camera, view.view_matrix[:3, :3]
    # Half the view's width and height: one unit ahead of the eye, or anywhere if there is no perspective.
    wide, high = 1 / view.projection_matrix.diagonal()[:2]
    return {
        "width": size[0],
        "height": size[1],
        "first_ray": _quad(up * high - right * wide - (0 if camera.ortho else back)),
        "step_x": _quad(right * (2 * wide / size[0])),
        "step_y": _quad(up * (-2 * high / size[1])),
        "forward": _quad(-back),
        "right": _quad(right),
        "up": _quad(up),
        "perspective": not camera.ortho,
        "near": in_range(camera.near),
        "far": in_range(camera.far),
        "aperture": in_range(options.aperture),
        "focus": in_range(options.focus or math.dist(camera.eye, camera.target)),
        "pixel": in_range(2 * high / size[1]),
        "corner_cosine": 1 / math.hypot(1, wide, high),
    }


def _light(light: Light, view: FrameView, paths: bool) -> bytes:
    return layout.Light.pack(
        color=_quad(light.linear_color if paths else light.color),
        direction=_quad(light.direction),
        position=_quad(light.position - view.camera.eye),
        is_lamp=light.kind != "sun",
        least_cosine=light.least_cosine,
    )
