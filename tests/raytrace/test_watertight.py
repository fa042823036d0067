"""No ray slips between faces, and no face shadows itself."""

import numpy as np
import pytest

import p3d
from p3d_raytrace import radiance
from support.tracing import NIGHT, grid, picture, wall

SCALES = pytest.mark.parametrize("scale", [0.001, 1, 10_000])
TURNS = [(0, 0, 0), (0, 90, 0), (0, 180, 0), (0, 270, 0), (90, 0, 0), (-90, 0, 0)]


def camera_at(eye, target, scale=1, place=(0, 0, 0), **lens):
    eye, target = (np.multiply(point, scale) + place for point in (eye, target))
    return p3d.camera(eye, target, near=scale / 100, far=scale * 1e5, **lens)


# Rays go as packets where pixels are close, and alone where they are far apart.
@pytest.mark.parametrize("fov", [1, 90])
@pytest.mark.parametrize("cells", [8, 32])
@pytest.mark.parametrize("stretch", [(1, 1, 1), (-1, 1, 1), (1, 1, 0)])
@SCALES
def test_rays_at_edges_and_vertices_hit(fov, cells, stretch, scale):
    half = np.tan(np.radians(fov / 2))
    # Pixels are sampled a hair off their centres.
    x, y = (1 + 2.0**-9) * half / 16, (1 - 2.0**-11) * half / 16
    sheet = grid(p3d.black, cells, 4 * half).scale(*stretch).move(x, y, 0).scale(scale)
    assert not picture(sheet, camera_at((0, 0, 1), (0, 0, 0), scale, fov=fov), (16, 16))[..., :3].any()


ROOMS = {
    "planes": [wall(p3d.white, -1, 2).rotate(*turn) for turn in TURNS],
    "fine planes": [grid(p3d.white, 12).move_z(-1).rotate(*turn) for turn in TURNS],
    "boxes": [p3d.box(p3d.white, 2, 2, 0.1).move_z(-1.05).rotate(*turn) for turn in TURNS],
    "cube": [p3d.cube(p3d.white, 2)],
    "sphere": [p3d.sphere(p3d.white, 1)],
    "mirrored": [p3d.sphere(p3d.white, 1).scale(-1, 2, 0.7)],
}


@pytest.mark.parametrize("name", ROOMS)
@pytest.mark.parametrize("away", [0, 3000])
@SCALES
def test_no_light_gets_into_a_closed_room(name, away, scale):
    place = np.array([1, -0.7, 0.4]) * away * scale
    for turn in [(0, 0, 0), (17, 33, 71)]:
        room = p3d.group3d(ROOMS[name]).rotate(*turn).scale(scale).move(*place)
        camera = camera_at((0.1, 0.2, 0.3), (1, 1, 1), scale, place, fov=100)
        assert not radiance([room, p3d.ambient(1)], camera, size=(24, 24), samples=8, bounces=6).any()


@pytest.mark.parametrize("name", ["planes", "boxes", "cube"])
@pytest.mark.parametrize("seed", range(4))
def test_no_light_shows_in_the_very_corner_of_a_room(name, seed):
    turn = np.random.default_rng(seed).uniform(0, 360, 3) * bool(seed)
    room = p3d.group3d(ROOMS[name]).rotate(*turn)
    corner = p3d.cube(p3d.white, 1e-9).move(1, 1, 1).rotate(*turn).bounds()[0]
    camera = camera_at((0.1, 0.2, 0.3), corner, fov=0.002)
    assert not radiance([room, p3d.ambient(1)], camera, size=(32, 32), samples=16, bounces=2).any()


SLIVERS = grid(p3d.white, 12, 1).scale(40, 4000, 1)


@pytest.mark.parametrize(
    "ground",
    [
        wall(p3d.white),
        grid(p3d.white, 12, 40),
        *(grid(p3d.white, 12, 40).scale(x, 1, z) for x, z in [(-1, 1), (1, 0)]),
        SLIVERS,
    ],
)
@pytest.mark.parametrize("away", [0, 10_000])
@pytest.mark.parametrize("fov", [2, 60])
@SCALES
def test_a_tilted_ground_under_a_low_sun_has_no_speckles(ground, away, fov, scale):
    place = np.array([1, -0.7, 0.4]) * away * scale
    shapes = (
        p3d.group3d([ground, p3d.sun((24, 0, 7), strength=1)]).rotate(-20, 15, 40).scale(scale).move(*place)
    )
    camera = camera_at((1, 1, 4), (0, 0, 0), scale, place, fov=fov)
    assert np.unique(picture([NIGHT, shapes], camera, (24, 24))[..., :3]).tolist() == [71]
    assert radiance([NIGHT, shapes], camera, size=(24, 24), samples=2, bounces=3) == pytest.approx(
        0.28, abs=1e-3
    )


@pytest.mark.parametrize("cells", [1, 12])
def test_a_tiny_thing_on_a_huge_tilted_ground_casts_its_shadow(cells):
    def shade(size):
        things = [grid(p3d.white, cells, size), p3d.cube(p3d.white, 0.1).move_z(0.05), p3d.sun((1, 0, 1))]
        shapes = p3d.group3d(things).rotate(-20, 15, 40)
        return picture(shapes, camera_at((0.1, 0.1, 0.5), (0, 0, 0), fov=40), (64, 64))[..., 0]

    small = shade(4)
    assert (small == 64).sum() > 100
    assert (np.abs(shade(10_000) - small) > 1).mean() < 0.02


@SCALES
def test_a_smooth_ball_does_not_shadow_its_lit_side(scale):
    ball, camera = p3d.sphere(p3d.white, scale), camera_at((0, 0, 3), (0, 0, 0), scale)
    with_shadows, without = (picture(ball, camera, (96, 96), shadows=on) for on in (True, False))
    assert (np.abs(with_shadows - without) > 6).mean() < 0.001
