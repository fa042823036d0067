"""A walker on slopes, steps, platforms and a whole level. Expected values are from geometry and mechanics."""

import math
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest

import p3d
from p3d_kits import Chase, Follow, orbit_camera
from p3d_physics import Body, Hinge, Physics, Walker

DT = 1 / 60


def block(size, top=(0, 0, 0)):
    return p3d.box("gray", *size).move_y(-size[1] / 2).move(top)


def as_mesh(shape):
    faces = [face.points for face in shape.polygons()]
    points = [face[k] for face in faces for n in range(1, len(face) - 1) for k in (0, n, n + 1)]
    return p3d.mesh("gray", points, np.arange(len(points)).reshape(-1, 3))


def level(*shapes, mesh=False):
    shape = p3d.group3d([block((60, 1, 60)), *shapes])
    return Body(as_mesh(shape) if mesh else shape, fixed=True, tag="level")


def ramp(degrees):
    """It rises along X from the origin."""
    return block((20, 1, 20)).rotate_z(degrees)


def world_of(*bodies, at=(0, 0, 0), **options):
    return Physics([*bodies, Walker(at, tag="me", **options)], gravity=-20).after(DT)


def run(world, steps, velocity=(0, 0, 0), jumps=(), each=lambda world, time: world):
    return [
        world := each(world, (k + 1) * DT).steered("me", velocity, jump=8 * (k in jumps)).after(DT)
        for k in range(steps)
    ]


def feet(world):
    return world["me"].position


def heights(worlds):
    return [feet(world).y for world in worlds]


both = pytest.mark.parametrize("mesh", [False, True])


@both
@pytest.mark.parametrize(("slope", "limit"), [(20, 45), (45, 45), (48, 45), (35, 30), (55, 60)])
def test_it_climbs_slopes_up_to_its_limit(slope, limit, mesh):
    end = feet(
        run(world_of(level(ramp(slope), mesh=mesh), at=(-1, 0, 0), max_slope=limit), 45, (4, 0, 1))[-1]
    )
    if slope <= limit:
        assert end == pytest.approx((2, 2 * math.tan(math.radians(slope)), 0.75), abs=0.25)
    else:
        assert end.x < 0 and end.y < 0.1 and end.z == pytest.approx(0.75, abs=0.05)


@both
def test_it_stands_still_on_a_slope_and_slides_off_a_steep_one(mesh):
    start = world_of(level(ramp(40), mesh=mesh), at=(2, 2 * math.tan(math.radians(40)), 0))
    assert feet(run(start, 60)[-1]) == feet(start) and feet(start).x == 2
    end = run(world_of(level(ramp(60), mesh=mesh), at=(1, 2.5, 0)), 60)[-1]["me"]
    assert end.on_ground and end.position.y < 0.02


@both
@pytest.mark.parametrize("speed", [1, 12])
@pytest.mark.parametrize(("height", "step"), [(0.1, 0.4), (0.4, 0.4), (0.44, 0.4), (0.15, 0.1), (0.7, 0.7)])
def test_it_climbs_steps_up_to_its_limit(height, step, speed, mesh):
    world = world_of(level(block((20, 1, 20), (10.35, height, 0)), mesh=mesh), step=step)
    assert feet(run(world, 30, (speed, 0, 0))[-1]).y == pytest.approx(height * (height <= step), abs=0.01)


@both
@pytest.mark.parametrize("stairs", [False, True])
def test_it_keeps_to_the_ground_going_down(stairs, mesh):
    shapes = (
        [block((9, 0.3, 9), (4.5 + 0.3 * k, 0.3 * (k + 1), 0)) for k in range(10)] if stairs else [ramp(45)]
    )
    way = run(world_of(level(*shapes, mesh=mesh), at=(3, 3, 0)), 30, (-8, 0, 0))
    assert all(world["me"].on_ground for world in way)
    assert feet(way[-1]) == pytest.approx((-1, 0, 0), abs=0.01)


def test_the_seams_of_a_mesh_do_not_slow_it():
    tiles = [block((0.5, 3, 0.5), (x / 2, 3 * (z < 0), z / 2)) for x in range(-2, 12) for z in (-1, 0, 1)]
    world = world_of(Body(as_mesh(p3d.group3d(tiles)), fixed=True), at=(0, 0, 0.06))
    way = np.array([feet(each) for each in run(world, 60, (4, 0, -2))])
    assert np.diff(way[:, 0]) == pytest.approx(4 * DT, rel=0.05)
    assert way[:, 1] == pytest.approx(0, abs=0.003)


def test_a_jump_is_as_high_as_mechanics_says_unless_it_bumps_its_head():
    assert max(heights(run(world_of(level()), 50, jumps=[0]))) == pytest.approx(8**2 / 40, abs=0.01)
    way = run(world_of(level(block((9, 0.01, 9), (0, 2.31, 0)))), 22, jumps=[0])
    assert max(heights(way)) == pytest.approx(0.5, abs=0.01) and way[-1]["me"].on_ground


@pytest.mark.parametrize(("late", "jumps"), [(4, True), (12, False)])
def test_a_jump_just_after_an_edge_counts(late, jumps):
    way = run(world_of(Body(block((2, 1, 2)), fixed=True)), 40, (5, 0, 0))
    off = next(world for world in way if not world["me"].on_ground)
    assert (run(off, late + 1, jumps=[late])[-1]["me"].velocity.y > 7) == jumps


@pytest.mark.parametrize(("early", "jumps"), [(4, True), (12, False)])
def test_a_jump_just_before_landing_counts(early, jumps):
    way = run(world_of(level(), at=(0, 3, 0)), 40)
    landing = next(k for k, world in enumerate(way) if world["me"].on_ground)
    assert (feet(run(way[landing - early], early + 9, jumps=[0])[-1]).y > 0.5) == jumps


def test_there_is_no_second_jump_in_the_air():
    assert max(heights(run(world_of(level()), 40, jumps=range(20)))) == pytest.approx(1.6, abs=0.01)


@pytest.mark.parametrize("velocity", [(0, 8, 0), (0, -5, 0), (6, 0, -2), (3, 3, 0)])
@pytest.mark.parametrize("jumps", [(), (5,)])
def test_it_rides_a_platform(velocity, jumps):
    world, velocity = world_of(Body(block((3, 0.2, 3)), fixed=True, tag="lift")), p3d.Vec3(*velocity)
    way = run(world, 90, jumps=jumps, each=lambda world, time: world.placed("lift", velocity * time))
    assert feet(way[-1]) == pytest.approx(velocity * 1.5, abs=0.15 if jumps else 0.01)
    assert way[-1]["me"].on_ground and all(world["me"].on_ground for world in way) != bool(jumps)


def test_it_goes_round_with_a_turntable():
    world = world_of(Body(block((9, 0.2, 9)), fixed=True, tag="table"), at=(3, 0, 0))
    end = run(world, 60, each=lambda world, time: world.placed("table", (0, 0, 0), (0, 90 * time, 0)))[-1]
    assert feet(end) == pytest.approx((0, 0, -3), abs=0.01)
    assert end["me"].matrix[:3, 0] == pytest.approx((0, 0, -1), abs=0.01)


def test_its_weight_tips_a_see_saw():
    pivot = Body(p3d.cube("red", 0.1), (0, 0.1, 0), fixed=True, tag="pivot")
    plank = Body(p3d.box("red", 6, 0.1, 1), (0, 0.8, 0), mass=30, tag="plank")
    world = Physics([level(), pivot, plank, Walker((2, 0.85, 0), tag="me")])
    way = run(world.joined(Hinge("plank", "pivot", (0, 0.8, 0), axis=(0, 0, 1))), 90)
    assert way[-1]["plank"].matrix[1, 0] == pytest.approx(-0.75 / 3, abs=0.02)
    assert all(world["me"].on_ground for world in way) and feet(way[-1]).x == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("speed", [1, 10])
def test_a_moving_wall_pushes_it_but_not_through_another(speed):
    def each(world, time):
        return world.placed("wall", (speed * time - 1, 0, 0))

    wall = Body(block((1, 3, 9), (0, 3, 0)), (-1, 0, 0), fixed=True, tag="wall")
    assert feet(run(world_of(level(), wall), 60, each=each)[-1]) == pytest.approx(
        (speed - 0.2, 0, 0), abs=0.05
    )
    way = run(world_of(level(block((0.1, 3, 9), (0.55, 3, 0)), mesh=True), wall), 60, each=each)
    assert max(feet(world).x for world in way) < 0.25 and min(heights(way)) > -0.02


@pytest.mark.parametrize("way", [(0, -1, 0), (1, 0, 0)], ids=["press", "wall"])
def test_it_can_walk_out_of_what_has_closed_on_it(way):
    def each(world, time):
        return world.placed("press", p3d.Vec3(*way) * (3 * time - 4) + p3d.Vec3(0, 1, 0))

    press = Body(p3d.cube("red", 3), p3d.Vec3(*way) * -4 + p3d.Vec3(0, 1, 0), fixed=True, tag="press")
    caught = run(world_of(level(block((1, 3, 20), (0.81, 3, 0))), press), 60, each=each)[-1]
    assert "press" in caught.touching("me") and feet(caught).y == pytest.approx(0, abs=0.02)
    out = run(caught, 60, (0, 0, 4))[-1]
    assert caught["me"].squeezed and not out["me"].squeezed
    assert feet(out).z > 3 and out["me"].on_ground
    assert feet(run(out.placed("me", (-0.5, 0, 4)), 60, (0, 0, -4))[-1]).z == pytest.approx(1.8, abs=0.02)


@pytest.mark.parametrize("speed", [3, 10, 30])
def test_it_cannot_walk_into_a_wall_that_pushes_it(speed):
    wall = Body(block((1, 3, 9), (0, 3, 0)), (-1, 0, 0), fixed=True, tag="wall")
    way = run(
        world_of(level(), wall),
        30,
        (-6, 0, 0),
        each=lambda w, time: w.placed("wall", (speed * time - 1, 0, 0)),
    )
    assert feet(way[-1]).x == pytest.approx(speed / 2 - 0.2, abs=0.1)


@pytest.mark.parametrize("speed", [3, 15])
@pytest.mark.parametrize("height", [0, 4])
def test_a_lift_that_comes_up_under_it_takes_it(speed, height):
    lift = Body(block((3, 1, 3)), (0, -0.5, 0), fixed=True, tag="lift")
    world = world_of(level(), lift, at=(0, height, 0))
    way = run(world, 60, each=lambda world, time: world.placed("lift", (0, speed * time - 0.5, 0)))
    assert feet(way[-1]).y == pytest.approx(speed - 0.5, abs=0.1)


def test_two_that_start_in_one_place_can_part():
    end = run(world_of(level(), Walker((0, 0, 0), tag="twin")), 60, (3, 0, 0))[-1]
    assert feet(end).x == pytest.approx(3, abs=0.6) and feet(end).y == pytest.approx(0, abs=0.01)
    assert end["twin"].position.y == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("mass", "moves"), [(0.5, True), (20, True), (2000, False)])
def test_it_pushes_a_crate_that_is_not_too_heavy(mass, moves):
    end = run(
        world_of(level(), Body(p3d.cube("red", 1), (1, 0.5, 0), mass=mass, tag="crate")), 60, (3, 0, 0)
    )[-1]
    assert end["crate"].position.x == pytest.approx(3.6 if moves else 1, abs=0.4 if moves else 0.01)
    assert end["crate"].position.x - feet(end).x == pytest.approx(0.8, abs=0.1)


def test_a_crate_stays_put_under_it_and_is_free_of_its_weight_afterwards():
    crate = Body(p3d.cube("red", 1), (0, 0.5, 0), tag="crate")
    world = run(world_of(level(), crate, at=(0.3, 1, 0.2)), 90)[-1]
    assert feet(world) == pytest.approx((0.3, 1, 0.2), abs=0.005)
    world = world.removed("me").after(DT).placed("crate", (0, 9, 0)).after(0.5)
    assert world["crate"].velocity == pytest.approx((0, -10, 0), abs=0.01)


def test_sensors_contacts_and_touching_feel_it():
    coin = Body(p3d.sphere("gold", 0.2), (2, 0.2, 0), fixed=True, sensor=True, tag="coin")
    wall = Body(block((1, 3, 9), (4, 3, 0)), fixed=True, tag="wall")
    way = run(world_of(level(), coin, wall, at=(0, 0.9, 0)), 70, (4, 0, 0))
    contacts = [contact for world in way for contact in world.contacts]
    assert [set(each.tags) for each in contacts] == [{"me", "level"}, {"me", "coin"}, {"me", "wall"}]
    assert (contacts[0].speed, contacts[2].speed) == pytest.approx((6, 4), abs=0.4)
    assert contacts[2].point.x == pytest.approx(3.5, abs=0.03)
    assert any(world.touching("coin") == {"me"} for world in way)
    assert run(way[-1], 3)[-1].touching("me") == {"level", "wall"}


def test_it_is_teleported_knocked_about_and_drawn_at_its_feet():
    world = world_of(level(block((1, 9, 9), (2, 9, 0))), shape=p3d.cube("red", 1).move_y(0.5).tag("body"))
    there = world.placed("me", (5, -0.2, 1)).after(DT)
    assert feet(there) == pytest.approx((5, 0, 1), abs=0.003) and there["me"].on_ground
    assert p3d.cast(p3d.Ray((5, 9, 1), (0, -1, 0)), there.shape()).point.y == pytest.approx(1, abs=0.003)
    thrown = run(there.pushed("me", (70 * 3, 70 * 5, 0)), 30)
    assert (max(heights(thrown)), feet(thrown[-1]).x) == pytest.approx((5**2 / 40, 6.5), abs=0.05)
    assert "me" not in there.removed("me").after(DT)


def test_it_can_jump_out_of_a_crack_between_steep_faces():
    way = run(world_of(level(ramp(60), ramp(-60)), at=(0.2, 2, 0)), 60, jumps=[45])
    assert way[44]["me"].on_ground and feet(way[-1]).y > feet(way[44]).y + 1


def cave():
    """A rough bowl of triangles, with leaning slabs, stairs and a low roof, as one mesh."""
    x, z = np.mgrid[-9:9:25j, -9:9:25j]
    y = np.sin(x) * np.cos(0.8 * z) * 0.6 + np.maximum(np.hypot(x, z) - 6, 0) ** 2 * 1.5
    k = np.arange(625).reshape(25, 25)[:-1, :-1].ravel()
    faces = np.concatenate([np.c_[k, k + 1, k + 26], np.c_[k, k + 26, k + 25]])
    rng = np.random.default_rng(0)
    slabs = [
        block((2, 1, 1)).rotate(*rng.uniform(-50, 50, 3)).move(rng.uniform((-5, 0, -5), (5, 1.2, 5)))
        for _ in range(9)
    ]
    stairs = [block((2, 2, 0.4), (3, 0.3 * n, 0.4 * n)) for n in range(5)]
    ground = p3d.mesh("gray", np.c_[x.ravel(), y.ravel(), z.ravel()], faces)
    return ground, as_mesh(
        p3d.group3d([ground, *slabs, *stairs, block((3, 0.2, 3), (-3, 2.4, 0)).rotate_z(9)])
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_never_falls_through_or_gets_stuck(seed):
    (ground, shape), rng = cave(), random.Random(seed)
    world = world_of(Body(shape, fixed=True), at=(0, 4, 0))
    for _ in range(14):
        velocity = p3d.Vec3(rng.choice([2, 6, 15]), 0, 0).rotate(0, rng.uniform(0, 360), 0)
        way = run(world, 25, velocity, jumps=[rng.randrange(50)])
        world = way[-1]
        for each in way[::6]:
            assert p3d.cast(p3d.Ray(feet(each) + p3d.Vec3(0, 0.02, 0), (0, -1, 0)), ground)
        ways_out = (run(world, 12, p3d.Vec3(5, 0, 0).rotate(0, yaw, 0), [0])[-1] for yaw in range(0, 360, 45))
        assert any(feet(out).distance(feet(world)) > 0.5 for out in ways_out)


def test_an_old_or_pickled_world_has_the_same_future():
    crates = [Body(p3d.cube("red", 0.8), (1.5 + k, 0.4, 0.2 * k), mass=9, tag=k) for k in range(3)]

    def go(world, first):
        for k in range(first, 90):
            yield (world := world.steered("me", (3, 0, math.sin(k / 9)), jump=7 * (k % 37 == 30)).after(DT))

    way = list(go(world_of(level(), *crates), 0))
    for k in (3, 30, 59, 66):
        for old in (way[k], pickle.loads(pickle.dumps(way[k]))):
            *_, end = go(old, k + 1)
            assert all(np.array_equal(end[tag].matrix, way[-1][tag].matrix) for tag in ("me", 0, 1, 2))


@pytest.mark.parametrize("height", [0, 1])
def test_cameras_pass_over_the_walker_that_they_follow_and_stop_at_walls(height):
    world = world_of(level(block((20, 9, 1), (0, 9, 3.5)), mesh=True))
    for z, kept in ((0, 2.7), (-9, None)):
        world = run(world.placed("me", (0, 0, z)), 3, (0, 0, 0))[-1]
        at = feet(world) + p3d.Vec3(0, height, 0)
        for camera in (
            Follow((0, 3, 6)).after(at, 0).camera,
            Chase().after(feet(world), (0, 0, -1), 0).camera,
            lambda world=None, at=at: orbit_camera(at, 0, 20, 6, world),
        ):
            assert camera(world).eye.z == pytest.approx(kept or camera().eye.z, abs=0.01)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Walker((0, math.nan, 0), tag="me"), "position"),
        (lambda: Walker((0, 0, 0), tag=None), "tag"),
        (lambda: Walker((0, 0, 0), tag="me", height=0.5), "height must be at least twice"),
        (lambda: Walker((0, 0, 0), tag="me", max_slope=90), "max_slope"),
        (lambda: Walker((0, 0, 0), tag="me", step=-1), "step"),
        (lambda: Walker((0, 0, 0), tag="me", shape="red"), "shape"),
        (lambda: world_of(level()).steered("level", (1, 0, 0)), "not a Walker"),
        (lambda: world_of().steered("me", (math.inf, 0, 0)), "velocity"),
        (lambda: world_of().steered("me", (0, 0, 0), jump=-1), "jump"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


def test_a_walker_can_be_copied_with_changes():
    tall = Walker((0, 0, 0), tag="me", height=3, mass=50)
    short = replace(tall, height=1, position=(-2, 0, 0))
    assert (short.height, short.mass, short.tag, tall.height) == (1, 50, "me", 3)
    lintel = level(block((1, 2, 9), (1, 3.5, 0)))
    ends = [feet(run(Physics([lintel, each]), 60, (5, 0, 0))[-1]).x for each in (tall, short)]
    assert ends == pytest.approx([0.2, 3], abs=0.05)


def test_a_sensor_around_it_does_not_squeeze_it():
    zone = Body(p3d.cube("red", 4), fixed=True, sensor=True, tag="zone")
    assert not run(world_of(level(), zone), 3)[-1]["me"].squeezed
