"""Path-traced light as numbers."""

import re
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray

import p3d

_BOTH_SIDES = p3d.Rendering(backface_culling=False)
_OPTIONS = ("denoise", "threads", "shadows", "aperture", "focus")

light_sink: ContextVar[list[NDArray[np.float32]] | None] = ContextVar("light_sink", default=None)
"""A canvas returns only pixels, so a renderer that is made while this is set appends each view's linear light."""


def radiance(
    shapes: Any,
    camera: p3d.Camera | None,
    *,
    size: Sequence[int],
    samples: int,
    bounces: int,
    seed: int = 0,
    **options: Any,
) -> NDArray[np.float32]:
    """The light that reaches each pixel, averaged over its square: float32 (height, width, 3), linear.

    `bounces=0` shows only what glows, and 1 adds direct light. Both sides of every face are seen. Where the
    camera sees no shape, it sees an `environment` that is shown, or else the `background`, or else all the sky's
    light. There is no exposure or tone curve, and the HUD is left out. `options` are the backend's `denoise`,
    `threads`, `shadows`, `aperture` and `focus`.

    >>> lamp = p3d.sphere(p3d.white, 1).glowing(5)
    >>> light = radiance(lamp, p3d.camera((0, 0, 3), (0, 0, 0)), size=(8, 8), samples=4, bounces=0)
    >>> light[4, 4].round(3).tolist()
    [5.0, 5.0, 5.0]
    """
    if unknown := [name for name in options if name not in _OPTIONS]:
        raise TypeError(f"radiance has no option {unknown[0]!r} (its options: {', '.join(_OPTIONS)})")
    if samples is None:
        raise TypeError("radiance: samples must be a whole number, got None")
    lights: list[NDArray[np.float32]] = []
    token = light_sink.set(lights)
    try:
        with p3d.Canvas(
            size, "raytrace", mode="path", samples=samples, bounces=bounces, seed=seed, **options
        ) as canvas:
            canvas.draw([p3d.background(None), shapes], camera, rendering=_BOTH_SIDES)
    except (TypeError, ValueError) as error:
        # The arguments have the same names there, but the caller has never heard of the canvas.
        if start := re.match("Canvas: |draw: |the option ", str(error)):
            error.args = (f"radiance: {str(error)[start.end() :]}",)
        raise
    finally:
        light_sink.reset(token)
    # View textures are drawn before the view that shows them.
    return lights[-1]
