"""Fog under one plain sun, which skips the lighting stage, follows the distance from the eye."""

import numpy as np
import pytest

import p3d


@pytest.mark.parametrize("start", [-2, 0, 4, 6, 8, 30])
def test_a_wall_fades_towards_the_corners_of_a_wide_view(start):
    wall = p3d.plane(p3d.white, 40, 40).rotate(90, 0, 0).glowing()
    with p3d.Canvas((96, 48), "software") as canvas:
        pixels = canvas.draw(
            [wall, p3d.fog(p3d.black, start, start + 9)], p3d.camera((0, 0, 5), (0, 0, 0), fov=90)
        )
    y, x = (np.mgrid[-24:24, -48:48] + 0.5) / 24
    share = ((5 * np.sqrt(1 + x * x + y * y) - start) / 9).clip(0, 1)
    assert np.abs(pixels[..., 0] - 255 * (1 - share)).max() <= 1
