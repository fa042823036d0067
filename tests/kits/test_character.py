from dataclasses import replace

import numpy as np
import pytest

import p3d
from p3d_kits import Block, Box, BoxWorld, Character, Voxels

FLOOR = Box((-50, -1, -50), (50, 0, 50))
LAWN = BoxWorld([FLOOR])


def path(player, world, steps, dt=1 / 60, **controls):
    return [player := player.moved(world, dt, **controls) for _ in range(steps)]


@pytest.mark.parametrize("dt", [1 / 144, 1 / 60, 0.2])
def test_a_jump_never_passes_a_low_ceiling(dt):
    world = BoxWorld([FLOOR, Box((-9, 2.2, -9), (9, 2.21, 9))])
    assert max(
        p.position.y for p in path(Character((0, 0, 0)), world, 100, dt, jump=True)
    ) + 1.8 == pytest.approx(2.2)


@pytest.mark.parametrize("speed", [100, 1e5])
def test_a_fast_fall_lands_on_a_thin_floor(speed):
    world = BoxWorld([Box((-9, -0.1, -9), (9, 0, 9))])
    landed = path(Character((0, 20.3, 0), velocity=(3, -speed, 0)), world, 30)[-1]
    assert (landed.position.y, landed.velocity.y, landed.on_ground) == (0, 0, True)


@pytest.mark.parametrize("voxels", [False, True])
@pytest.mark.parametrize(("yaw", "side"), [(0, (0, 1)), (90, (1, 0)), (180, (0, -1)), (270, (-1, 0))])
def test_each_side_of_a_block_stops_and_releases_alike(yaw, side, voxels):
    world = BoxWorld([FLOOR, Box((-1, 0, -1), (1, 2, 1))])
    if voxels:
        world = Voxels([Block("gray")], floor=0)
        world.fill((-1, 0, -1), (1, 2, 1), 1)
    stopped = path(Character((3 * side[0], 0, 3 * side[1]), yaw), world, 60, forward=1)[-1]
    assert stopped.position == pytest.approx((1.3 * side[0], 0, 1.3 * side[1]))
    for controls in ({"forward": -1}, {"right": 1}, {"right": -1}):
        free = path(stopped, LAWN, 20, **controls)[-1]
        assert path(stopped, world, 20, **controls)[-1].position == pytest.approx(free.position)
        assert (free.position - stopped.position).length() > 1


def test_it_slides_along_a_wall_of_blocks_without_catching():
    world = Voxels([Block("gray")], floor=0)
    world.fill((-2, 0, -1), (30, 3, 0), 1)
    end = path(Character((0, 0, 0.3), yaw=-45), world, 180, forward=1)[-1]
    assert (end.position.z, end.velocity.x) == pytest.approx((0.3, 4.5 * 0.5**0.5))


@pytest.mark.parametrize(
    ("step", "roof", "climbs"), [(0.5, 9, True), (0.6, 9, False), (0.5, 2.2, False), (0.3, 2.2, True)]
)
def test_it_steps_up_what_is_low_if_there_is_room(step, roof, climbs):
    world = BoxWorld([FLOOR, Box((-9, 0, -30), (9, step, -1)), Box((-9, roof, -30), (9, roof + 1, 9))])
    end = path(Character((0, 0, 0)), world, 60, forward=1)[-1].position
    assert (end.y, end.z < -3) == (step * climbs, climbs)


@pytest.mark.parametrize("fps", [20, 60, 240])
def test_speeds_and_the_height_of_a_jump_are_as_given(fps):
    standing = Character((0, 0, 0), on_ground=True)
    assert max(p.position.y for p in path(standing, LAWN, fps, 1 / fps, jump=True)) == pytest.approx(
        1.25, abs=0.01
    )
    assert path(standing, LAWN, fps, 1 / fps, forward=1, right=1)[-1].velocity.length() == pytest.approx(4.5)
    assert path(standing, LAWN, fps, 1 / fps, forward=1, sprint=True)[-1].position.z == pytest.approx(
        -7 * 15 / 16
    )


def test_it_hovers_in_flight_and_sinks_slowly_in_water():
    high = Character((0, 20, 0))
    assert path(replace(high, flying=True), LAWN, 60)[-1].position.y == 20
    assert path(replace(high, flying=True), LAWN, 60, jump=True)[-1].position.y > 25
    assert 18.9 < path(high, LAWN, 60, swimming=True)[-1].position.y < 19.5
    assert path(high, LAWN, 60, swimming=True, jump=True)[-1].position.y > 22


@pytest.mark.parametrize("seed", range(5))
def test_no_wild_run_ends_inside_a_box(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform((-6, 0, -6), (6, 4, 6), (60, 3))
    world, player = (
        BoxWorld([FLOOR, *(Box(at, at + rng.uniform(0.01, 2, 3)) for at in corners)]),
        Character((0, 9, 0)),
    )
    for _ in range(300):
        if rng.random() < 0.1:
            player = replace(
                player, yaw=rng.uniform(0, 360), velocity=rng.normal(0, 15, 3) - player.position * 3
            )
        player = player.moved(world, rng.choice([1 / 60, 0.1]), forward=1, jump=rng.random() < 0.2)
        assert not any(player.overlaps(box.low, box.high) for box in world._boxes)


def test_the_usual_controls_steer_it():
    app = p3d.game3d(
        lambda computer, me: ..., lambda computer, me: me.steered(computer, LAWN), Character((0, 0, 0))
    )
    walked = p3d.simulate(app, 60, {0: [p3d.MouseMove(0, 0, 750, 9999), p3d.KeyDown("w")]})
    assert walked.position.x > 4
    assert walked.ray().direction == pytest.approx((0, 1, 0))
    assert p3d.simulate(app, 60, {0: [p3d.PadAxis(0, "left_x", -1)]}).position.x < -4


def test_a_box_world_answers_rays_as_its_shape_does():
    rng = np.random.default_rng(0)
    world = BoxWorld(
        Box(at, at + rng.uniform(-2, 2, 3), tag=k) for k, at in enumerate(rng.uniform(-3, 3, (20, 3)))
    )
    rays = [
        p3d.Ray((9, y, z), way) for y, z in rng.uniform(-3, 3, (30, 2)) for way in [(-1, 0, 0), (-9, -y, -z)]
    ]
    pairs = [(world.cast(ray), p3d.cast(ray, world.shape())) for ray in rays]
    assert [bool(ours) for ours, _ in pairs] == [bool(theirs) for _, theirs in pairs]
    for ours, theirs in filter(all, pairs):
        assert (ours.tag, ours.distance, *ours.normal) == pytest.approx(
            (theirs.tag, theirs.distance, *theirs.normal)
        )
    assert sum(map(all, pairs)) > 20
    assert BoxWorld([]).cast(rays[0]) is LAWN.cast(p3d.Ray((0, 5, 0), (0, -1, 0)), within=4) is None


def test_a_step_of_no_time_leaves_it_standing():
    standing = Character((0, 0, 0)).moved(LAWN, 1 / 60)
    assert standing.on_ground and standing.moved(LAWN, 0) == standing
