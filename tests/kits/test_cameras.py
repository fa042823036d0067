import math

import numpy as np
import pytest

import p3d
import p3d_kits as kits

SCREEN = p3d.Screen(800, 600)


def test_a_heading_is_where_a_turned_shape_points():
    nose = p3d.polygon3d("red", [(0, 0, -1), (1, 0, 0), (0, 1, 0)]).rotate(25, 130, 0)
    assert kits.heading(130, 25) == pytest.approx(nose.polygons()[0].points[0])


@pytest.mark.parametrize("pitch", [-90, -30, 0, 90])
def test_the_right_hand_stays_on_the_right_at_any_pitch(pitch):
    camera = kits.first_person_camera((1, 2, 3), 90, pitch, fov=90)
    assert p3d.project(camera, SCREEN, camera.target + p3d.Vec3(0, 0, -0.5)) == pytest.approx(
        (150, 0), abs=1e-9
    )


def test_a_cockpit_rolls_with_its_vehicle():
    camera = kits.cockpit_camera((0, 10, 0), (2, 0, 0), up=(0, 0, 1), seat=(1, 2, 3), fov=90)
    assert camera.eye == pytest.approx((-3, 9, 2))
    assert p3d.project(camera, SCREEN, (-2, 9, 3)) == pytest.approx((0, 300))


def test_an_orbit_keeps_its_distance_and_a_map_its_heading():
    assert kits.orbit_camera((1, 0, 0), 90, 30, 2).eye == pytest.approx((1 + 3**0.5, 1, 0))
    above = kits.top_down_camera((5, 0, 5), 20, yaw=90, ortho=6)
    assert p3d.project(above, SCREEN, (4, 0, 5)) == pytest.approx((0, 100), abs=1e-9)


@pytest.mark.parametrize("fps", [5, 30, 144])
def test_a_camera_lags_alike_at_any_frame_rate(fps):
    follow, chase = kits.Follow((0, 0, 9), lag=0.5), kits.Chase(6, 2, lag=0.5)
    for step in range(3 * fps + 1):
        time = step / fps
        follow = follow.after((4 * time, 0, 0), 1 / fps)
        chase = chase.after((0, 0, 0), kits.heading(100 * time), 1 / fps)
    # x' = (goal − x) / lag, for a goal that moves evenly from rest.
    late = 3 - 0.5 * (1 - math.exp(-3 / 0.5))
    assert follow.camera().eye == pytest.approx((4 * late, 0, 9))
    assert chase.camera().eye == pytest.approx(kits.heading(100 * late) * -6 + p3d.Vec3(0, 2, 0))


@pytest.mark.parametrize("kind", ["boxes", "voxels"])
def test_the_chase_camera_keeps_out_of_walls(kind):
    walls = [
        ((-4, 0, -4), (-3, 9, 4)),
        ((3, 0, -4), (4, 9, 4)),
        ((-4, 0, 3), (4, 9, 4)),
        ((-4, 0, -4), (4, 9, -3)),
    ]
    world = kits.BoxWorld(kits.Box(*wall) for wall in walls)
    if kind == "voxels":
        world = kits.Voxels([kits.Block("gray")])
        for wall in walls:
            world.fill(*wall, 1)
    for x, z, yaw in np.random.default_rng(0).uniform((-2.5, -2.5, 0), (2.5, 2.5, 360), (40, 3)):
        eye = kits.Chase(distance=12).after((x, 0, z), kits.heading(yaw), 0).camera(world).eye
        assert max(abs(eye.x), abs(eye.z)) == pytest.approx(3 - 0.3, abs=0.01)


def test_backed_against_a_wall_the_chase_camera_keeps_half_the_gap():
    wall = kits.BoxWorld([kits.Box((-9, -9, 0.25), (9, 9, 1))])
    eye = kits.Chase(margin=0.3).after((0, 0, 0), (0, 0, -1), 0).camera(wall).eye
    assert eye.z == pytest.approx(0.125, abs=0.002)


def test_a_cockpit_that_climbs_straight_up_keeps_its_seat():
    # Forward is +Y and −Z stands in for up, so right is Y × −Z = −X.
    assert kits.cockpit_camera((0, 0, 0), (0, 1, 0), seat=(1, 2, 3)).eye == pytest.approx((-1, -3, -2))


class OnlyRays:
    """A world that answers rays and nothing else, as a physics world does."""

    def __init__(self, shape):
        self.shape = shape

    def cast(self, ray, within=math.inf):
        hit = p3d.cast(ray, self.shape)
        return hit if hit and hit.distance <= within else None


@pytest.mark.parametrize("kind", ["chase", "follow", "orbit"])
def test_with_rays_alone_a_camera_and_its_near_plane_stay_in_a_room(kind):
    room = OnlyRays(p3d.cube("gray", 6).rotate(0, 25, 0))
    for x, z, yaw in np.random.default_rng(1).uniform((-2.6, -2.6, 0), (2.6, 2.6, 360), (8, 3)):
        at, ahead = p3d.Vec3(x, 0, z).rotate(0, 25, 0), kits.heading(yaw)
        camera = {
            "chase": lambda: kits.Chase(12).after(at, ahead, 0).camera(room, near=0.5),  # noqa: B023
            "follow": lambda: kits.Follow(ahead * 12).after(at, 0).camera(room, near=0.5),  # noqa: B023
            "orbit": lambda: kits.orbit_camera(at, yaw, 20, 12, room, near=0.5),  # noqa: B023
        }[kind]()
        assert max(map(abs, camera.eye.rotate(0, -25, 0))) == pytest.approx(2.7, abs=0.02)
        for across, up in [(-400, -300), (-400, 300), (400, -300), (400, 300)]:
            way = p3d.ray_at(camera, SCREEN, across, up).direction
            corner = camera.eye + way * camera.near / way.dot((camera.target - camera.eye).normalized())
            assert max(map(abs, corner.rotate(0, -25, 0))) < 3


@pytest.mark.parametrize(
    "camera",
    [
        kits.orbit_camera((0, 0, 0), 130, 20, 9),
        kits.orbit_camera((0, 0, 0), -40, 70, 9),
        kits.top_down_camera((0, 0, 0), 9, yaw=70),
        kits.isometric_camera((0, 0, 0), 9, 1),
        p3d.camera((0, 9, 0), (0, 0, 0)),
        p3d.camera((0, 9, 0), (0, 0, 0), up=(1, 0, 0)),
    ],
)
def test_steering_leads_the_way_that_the_stick_points_on_the_screen(camera):
    for stick in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        way = kits.steering(camera, stick)
        seen = np.array(p3d.project(camera, SCREEN, way))
        assert (way.y, way.length(), *seen / np.linalg.norm(seen)) == pytest.approx((0, 1, *stick), abs=1e-6)


def test_steering_is_no_faster_diagonally_and_keeps_a_gentle_tilt():
    camera, keys = p3d.camera((0, 0, 5), (0, 0, 0)), p3d.Keyboard(keys=frozenset("wd"))
    assert kits.steering(camera, keys) == pytest.approx((0.5**0.5, 0, -(0.5**0.5)))
    app = p3d.game3d(lambda computer, way: ..., lambda computer, way: kits.steering(camera, computer), None)
    assert p3d.simulate(app, 1, {0: [p3d.KeyDown("d"), p3d.PadAxis(0, "left_x", 1)]}) == (1, 0, 0)
    assert kits.steering(camera, (0.3, 0)) == (0.3, 0, 0)
    assert kits.steering(camera, p3d.Gamepad()) == (0, 0, 0)


def test_a_turned_orbit_keeps_its_distance_and_never_goes_over_the_top():
    orbit = kits.Orbit(elevation=0, distance=5).after((1, 2, 3), 0)
    assert orbit.turned(90, 30).camera().eye == pytest.approx((1 + 5 * math.sqrt(0.75), 4.5, 3))
    assert [orbit.turned(0, tilt).elevation for tilt in (-500, 500)] == [-10, 80]


@pytest.mark.parametrize("fps", [10, 144])
def test_an_orbit_lags_more_in_height(fps):
    orbit = kits.Orbit(lag=0.1, vertical_lag=0.4).after((0, 0, 0), 0)
    for k in range(1, 4 * fps + 1):
        orbit = orbit.after((k / fps, k / fps, 0), 1 / fps)
    assert orbit.camera().target == pytest.approx((3.9, 3.6, 0), abs=1e-3)


def test_an_orbit_comes_in_at_once_for_a_wall_and_backs_away_gently():
    wall = kits.BoxWorld([kits.Box((-9, -9, 3), (9, 9, 4))])
    orbit = kits.Orbit(elevation=0, distance=8).after((0, 0, 0), 0).after((0, 0, 0), 1 / 60, wall)
    assert orbit.camera().eye.z == pytest.approx(2.7, abs=0.01)
    assert 2.7 < orbit.after((0, 0, 0), 1 / 60).camera().eye.z < 3
    assert orbit.after((0, 0, 0), 5).camera().eye.z == pytest.approx(8, abs=0.01)
