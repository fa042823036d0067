"""Hundreds of lamps add up as the inverse square law says, each with its shadow."""

import numpy as np
import pytest

import p3d
from p3d_raytrace import radiance
from support.tracing import NIGHT, linear, picture, seen, wall


def lamps_and_light(count, points, mode):
    """Points and spots all around the plane Z = 0; and what each gives to points on it: (..., count, 3)."""
    rng = np.random.default_rng(count)
    places, colors = rng.uniform((-3, -3, -1), (3, 3, 3), (count, 3)), rng.integers(2, 256, (count, 3))
    places[:, 2] += np.sign(places[:, 2])
    beams, angles = rng.normal((0, 0, -1), 0.5, (count, 3)), rng.choice([25, 70, 180], count)
    beams /= np.linalg.norm(beams, axis=1, keepdims=True)
    strength = 30 / count
    lamps = [
        (
            p3d.point_light(color, strength) if angle == 180 else p3d.spot_light(color, beam, angle, strength)
        ).move(*at)
        for at, color, beam, angle in zip(places, colors.tolist(), beams, angles.tolist(), strict=True)
    ]
    ways = places - points[..., None, :]
    distances = np.linalg.norm(ways, axis=-1)
    in_beam = -(ways * beams).sum(axis=-1) / distances >= np.cos(np.radians(angles))
    shares = strength * in_beam * ways[..., 2].clip(0) / distances**3
    return lamps, places, shares[..., None] * (linear(colors) if mode == "path" else colors / 255)


@pytest.mark.parametrize("mode", ["ray", "path"])
@pytest.mark.parametrize("count", [21, 300, 3000])
def test_lamps_add_up_but_for_those_behind_a_screen(mode, count):
    lamps, places, given = lamps_and_light(count, np.zeros(3), mode)
    screen = wall(p3d.black, 0.5, 10).move_x(5.1)
    wanted = given[places[:, 0] * 0.5 < 0.1 * places[:, 2]].sum(axis=0) + 0.1
    assert 0.15 < wanted.max() < 1
    shapes = [wall(p3d.white), lamps, screen, p3d.sun((0, 0, 1), strength=0.1)]
    assert seen(mode, shapes, bounces=1, samples=1024 if mode == "path" else 1) == pytest.approx(
        wanted, abs=0.01 if mode == "ray" else 0.003
    )


def test_shared_shadow_rays_leak_no_light_into_a_closed_room():
    lamps = lamps_and_light(500, np.zeros(3), "ray")[0]
    camera = p3d.camera((0, 0, 0.2), (0, 0, 0), fov=100)
    assert not picture([NIGHT, wall(p3d.white), p3d.cube(p3d.white, 1), lamps], camera, (16, 16))[
        ..., :3
    ].any()


def test_a_path_finds_the_near_lamp_among_a_thousand_far_ones():
    far = p3d.instances(p3d.point_light(p3d.white, 1), [(1000 + k, k % 7, 1) for k in range(1000)])
    shapes = [NIGHT, wall(p3d.white), far, p3d.point_light(p3d.white, 0.5).move_z(1)]
    camera = p3d.camera((0, 0, 5), (0, 0, 0), ortho=1e-3)
    found = radiance(shapes, camera, size=(8, 8), samples=1, bounces=1)
    assert found.mean() == pytest.approx(0.5, rel=0.05)
    assert found.min() > 0.3, "one sample is enough"
