"""Clusters of lamps, against the same lamps drawn a few at a time."""

import numpy as np
import pytest

import p3d
from p3d_gpu.layout import LAYOUTS

CAMERA, DARK = (
    p3d.camera((0, 7, 12), (0, 0, 0)),
    [p3d.sun(strength=0), p3d.ambient(0), p3d.background("black")],
)


def test_each_uniform_block_fits_what_every_driver_has():
    assert max(4 * layout.size for layout in LAYOUTS.values()) <= 16384


@pytest.mark.parametrize("specular", [0, 0.8])
@pytest.mark.parametrize("spots", [0, 1, 128])
def test_the_light_of_256_lamps_is_the_sum_of_its_parts(gl, spots, specular):
    random = np.random.default_rng(spots)
    places, colors = (
        random.uniform((-9, 0.4, -9), (9, 1.5, 9), (256, 3)),
        random.integers(2, 256, (256, 3)).tolist(),
    )
    beams = random.uniform((-0.4, -1, -0.4), (0.4, -1, 0.4), (256, 3))
    lamps = [
        (p3d.spot_light(color, beams[k], 30, 0.1) if k < spots else p3d.point_light(color, 0.1)).move(place)
        for k, (color, place) in enumerate(zip(colors, places, strict=True))
    ]
    things = p3d.group3d([p3d.plane("white", 20, 20), p3d.sphere("white", 2)]).material(specular=specular)
    with p3d.Canvas((160, 120), gl) as canvas:
        whole = canvas.draw([things, DARK, lamps], CAMERA)[..., :3]
        parts = [canvas.draw([things, DARK, lamps[k : k + 16]], CAMERA)[..., :3] for k in range(0, 256, 16)]
    # Each part is rounded by itself, which moves the sum by up to 8.
    errors = np.abs(whole - np.sum(parts, axis=0, dtype=int).clip(0, 255))
    assert whole.mean() > 10
    assert errors.max() <= 8
