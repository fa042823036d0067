"""A panorama as plain lights, and as a gradient."""

from dataclasses import replace

import numpy as np

from p3d_core._errors import MAX_SUNS
from p3d_core._frame.frame import FrameView
from p3d_core._frame.light import Light
from p3d_core._geometry.arrays import unit_rows
from p3d_core._geometry.vec import Vec3
from p3d_core._pbr.panorama import ORTHO_SKY_HALF, diffuse_light
from p3d_core._pbr.sphere_maps import equirect_sample
from p3d_core._pbr.tone_map import DISPLAY_GAMMA, displayed
from p3d_core._scene.atmosphere import Background
from p3d_core._surface.srgb import color_of

_RAYS_ON_A_SIDE = 12


def with_classic_lights(view: FrameView) -> FrameView:
    """Its panorama as more ambient light, and a sun on the side that is brightest."""
    environment = view.environment
    if environment is None:
        return view
    towards = unit_rows(environment.panorama.irradiance[1:4].sum(axis=1) @ environment.matrix + (0, 1e-30, 0))
    bright, dark = diffuse_light(environment, np.array([towards, -towards]))
    # What faces neither way gets no sun, so the ambient light lies between the two.
    around = np.minimum(0.75 * dark + 0.25 * bright, bright)
    shown = around ** (1 / DISPLAY_GAMMA)
    sun = Light("sun", tuple((bright ** (1 / DISPLAY_GAMMA) - shown).tolist()), Vec3(*towards.tolist()))
    has_room = sum([light.kind == "sun" for light in view.lights]) < MAX_SUNS
    return replace(
        view,
        environment=None,
        ambient=tuple((shown + view.ambient).tolist()),
        linear_ambient=tuple((around + view.linear_ambient).tolist()),
        lights=(sun, *view.lights) if has_room else view.lights,
    )


def sky_gradient(view: FrameView) -> Background:
    """The gradient that is nearest to what the view shows of its panorama."""
    environment, rendering = view.environment, view.rendering
    assert environment is not None
    half = ORTHO_SKY_HALF if view.camera.ortho else 1 / view.projection_matrix[1, 1]
    steps = (np.arange(_RAYS_ON_A_SIDE) + 0.5) * 2 / _RAYS_ON_A_SIDE - 1
    x, y = np.meshgrid(steps * half * view.rect.width / view.rect.height, steps * half)
    rays = np.stack([x, y, -np.ones_like(x)], axis=-1) @ view.view_matrix[:3, :3] @ environment.matrix.T
    light = environment.strength * equirect_sample(environment.panorama.pixels, unit_rows(rays))
    slope, middle = np.polyfit(
        steps, displayed(light, rendering.exposure, rendering.tone_map).mean(axis=1), 1
    )
    return Background(color_of(middle - slope), color_of(middle + slope))
