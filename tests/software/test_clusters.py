"""With many lamps the far ones are merged, which must hardly show."""

import numpy as np
import pytest

import p3d
from p3d_software import _lights
from support.raycast import draw

SIZE = (640, 360)
CAMERAS = [
    p3d.camera((4, 14, 34), (0, 0, 8)),
    p3d.camera((2, 1.7, 30), (0, 1.5, 0)),
    p3d.camera((9, 30, 70), (0, 0, 0), fov=12),
    p3d.camera((30, 30, 30), (0, 0, 0), ortho=20),
]


@pytest.fixture(scope="module")
def night():
    rng = np.random.default_rng(0)
    places, colors = (
        rng.uniform((-30, 0.5, -30), (30, 4, 30), (256, 3)),
        rng.integers(2, 256, (256, 3)).tolist(),
    )
    lamps = [
        p3d.spot_light(colors[k], direction=rng.normal(size=3), angle=rng.uniform(10, 120), strength=2)
        if k % 4 == 0
        else p3d.point_light(colors[k], 1, shadows=k == 1)
        for k in range(256)
    ]
    plots = rng.uniform((-30, 0, -30), (30, 2, 30), (3, 40, 3))
    return [
        p3d.sun(strength=0.1),
        p3d.plane("white", 70, 70),
        p3d.instances(p3d.cube("white", 2), plots[0], rotations=rng.uniform(0, 90, (40, 3))),
        p3d.instances(p3d.sphere("white", 1).material(specular=1), plots[1]),
        p3d.instances(p3d.sphere("white", 1).fade(0.7), plots[2]),
        [lamp.move(*place) for lamp, place in zip(lamps, places, strict=True)],
    ]


@pytest.mark.parametrize("camera", CAMERAS)
def test_clusters_are_within_three_levels_of_the_sum_over_all_lamps(night, monkeypatch, camera):
    clustered = draw(night, camera, SIZE, p3d.Rendering())
    monkeypatch.setattr(_lights, "_FEWEST_CLUSTERED", 1000)
    assert 0 < np.abs(clustered - draw(night, camera, SIZE, p3d.Rendering())).max() <= 3


def test_far_lamps_that_are_each_too_faint_to_see_add_up():
    places = np.random.default_rng(0).uniform((-40, 30, -40), (40, 60, 40), (256, 3))
    lamps = p3d.instances(p3d.point_light("white", 3), places)
    expected = 255 * (3 * places[:, 1] / np.linalg.norm(places, axis=1) ** 3).sum()
    scene = [p3d.sun(strength=0), p3d.ambient(0), p3d.plane("white", 9, 9), lamps]
    pixels = draw(scene, p3d.camera((0, 1, 0.1), (0, 0, 0), fov=20), rendering=p3d.Rendering())
    assert expected > 40 and np.abs(pixels[..., :3] - expected).max() <= 1


def test_clusters_are_the_same_on_any_number_of_threads(night):
    one, several = (draw(night, CAMERAS[0], SIZE, p3d.Rendering(), threads=n) for n in (1, 5))
    assert (one == several).all()
