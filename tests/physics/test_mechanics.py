"""Bodies and joints against mechanics."""

import math

import numpy as np
import pytest
from pytest import approx

import p3d
from p3d_physics import Ball, Body, Hinge, Physics, Rope, Spring, Weld
from support.worlds import BALL, CUBE, DT, FLOOR, G, history

BEAD = p3d.sphere("red", 0.05)


def period(values):
    values = np.array(values)
    rising = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    times = rising - values[rising] / (values[rising + 1] - values[rising])
    return np.diff(times).mean() * DT


def test_free_fall_follows_a_parabola():
    ball = Physics([Body(BALL, (0, 100, 0), velocity=(3, 0, 0), tag=1)]).after(2)[1]
    assert ball.position == approx((6, 100 - G * 2, 0), abs=0.05)
    assert ball.velocity == approx((3, -G * 2, 0), abs=1e-3)


def test_drag_slows_a_body_exponentially():
    ball = Physics([Body(BALL, velocity=(4, 0, 0), spin=(0, 90, 0), drag=0.5, tag=1)], 0).after(2)[1]
    assert (ball.velocity.x, ball.spin.y) == approx((4 / math.e, 90 / math.e), rel=0.01)


@pytest.mark.parametrize("bounce", [0, 0.5, 0.8])
def test_a_ball_comes_back_to_bounce_squared_of_its_height(bounce):
    worlds = history(Physics([FLOOR, Body(BALL, (0, 5.5, 0), bounce=bounce, tag=1)]), 130)
    assert max(w[1].position.y for w in worlds[64:]) - 0.5 == approx(5 * bounce**2, abs=0.08)


@pytest.mark.parametrize(("bounce", "speeds"), [(0, (1, 1)), (1, (-2, 2))])
def test_a_collision_keeps_momentum(bounce, speeds):
    light = Body(BALL, (-2, 0, 0), velocity=(4, 0, 0), mass=1, bounce=bounce, tag="light")
    world = Physics([light, Body(BALL, mass=3, tag="heavy")], gravity=0).after(1)
    assert (world["light"].velocity.x, world["heavy"].velocity.x) == approx(speeds, abs=0.05)
    assert world["light"].velocity.x + 3 * world["heavy"].velocity.x == approx(4, abs=1e-4)


def test_with_no_gravity_a_slow_body_drifts_on():
    assert Physics([Body(BALL, velocity=(0.01, 0, 0), tag=1)], 0).after(5)[1].position.x == approx(
        0.05, rel=0.01
    )


def test_a_push_off_centre_moves_and_turns_a_cube():
    world = Physics([Body(CUBE, rotation=(0, 90, 0), mass=2, tag=1)], 0).pushed(1, (0, 0, -1), at=(0.5, 0, 0))
    for each in (world, world.after(0.5)):
        assert each[1].velocity == approx((0, 0, -0.5), abs=1e-5)
        assert each[1].spin == approx((0, math.degrees(0.5 / (2 / 6)), 0), abs=0.01)


@pytest.mark.parametrize("friction", [0.2, 0.5, 0.8])
@pytest.mark.parametrize("extra", [-1.5, 1.5])
def test_a_box_slides_where_the_slope_passes_the_arctangent_of_the_friction(friction, extra):
    angle = math.degrees(math.atan(friction)) + extra
    start, how = p3d.Vec3(0, 0.1, 0).rotate(0, 0, angle), {"rotation": (0, 0, angle), "friction": friction}
    slope, box = Body(FLOOR.shape, fixed=True, **how), Body(p3d.box("red", 1, 0.2, 1), start, tag=1, **how)
    pull = G * (math.sin(math.radians(angle)) - friction * math.cos(math.radians(angle)))
    assert Physics([slope, box]).after(2)[1].position.distance(start) == approx(max(0, 2 * pull), abs=0.04)


def test_a_small_ball_rolls_on_at_five_sevenths_of_its_speed():
    world = Physics([FLOOR, Body(BEAD, (-15, 0.05, 0), velocity=(7, 0, 0), tag=1)]).after(3)
    assert world[1].velocity.x == approx(5, rel=0.05)


def test_a_tower_of_ten_stands_for_a_minute():
    world = Physics([FLOOR, [Body(CUBE, (0, 0.5 + k, 0), tag=k) for k in range(10)]]).after(60)
    assert world[9].position == approx((0, 9.5, 0), abs=0.04)
    assert world[9].velocity == (0, 0, 0)
    assert world.removed(0).after(2)[9].position.y < 8.6


@pytest.mark.parametrize("kind", ["box", "plane", "polygon", "carried", "loose"])
def test_a_ball_at_300_metres_a_second_does_not_pass_a_thin_wall(kind):
    shape = {
        "plane": p3d.plane("gray", 4, 4).rotate_z(-90),
        "polygon": p3d.polygon3d("gray", [(0, -2, -2), (0, 2, -2), (0, 0, 2)]),
    }.get(kind, p3d.box("gray", 0.02, 4, 4))
    for start, radius in [(-7, 0.05), (-8.3, 0.005), (-11, 0.3)]:
        wall = Body(shape, fixed=kind != "loose", mass=1000, tag="wall")
        world = Physics([wall, Body(p3d.sphere("red", radius), (start, 0, 0), tag=1)], 0)
        world = world.placed("wall", (0, 0.1, 0)) if kind == "carried" else world
        world = world.pushed(1, (300 * world[1].mass, 0, 0)).after(0.5)
        assert world[1].position.x < 0


def test_a_platform_carries_a_box_that_had_fallen_asleep_and_then_stops():
    world = Physics(
        [Body(p3d.box("gray", 4, 0.5, 4), fixed=True, tag="lift"), Body(CUBE, (0, 0.75, 0), tag=1)]
    )
    world = world.after(2)
    for k in range(1, 121):
        world = world.placed("lift", (k / 120, k / 120, 0)).after(DT)
    assert world["lift"].velocity == approx((0.5, 0.5, 0), abs=1e-3)
    assert world[1].position == approx((1, 1.75, 0), abs=0.05)
    world = world.after(1)
    assert (*world["lift"].position, *world["lift"].velocity) == approx((1, 1, 0, 0, 0, 0), abs=1e-5)


def test_a_long_step_carries_a_body_evenly():
    world = Physics([Body(CUBE, fixed=True, tag=1)]).placed(1, (2, 0, 0), (0, 60, 0))
    assert world[1].position == (0, 0, 0)
    body = world.after(2)[1]
    assert (*body.position, *body.rotation) == approx((2, 0, 0, 0, 60, 0), abs=1e-3)
    assert (*body.velocity, *body.spin) == approx((1, 0, 0, 0, 30, 0), abs=0.02)


def test_placing_a_moving_body_puts_it_there_at_rest():
    world = Physics([FLOOR, Body(CUBE, (0, 9, 0), tag=1)]).after(1).placed(1, (3, 20, 0), (10, 20, 30))
    assert (*world[1].position, *world[1].rotation) == approx((3, 20, 0, 10, 20, 30), abs=1e-3)
    assert world.after(1)[1].position == approx((3, 20 - G / 2, 0), abs=0.03)


@pytest.mark.parametrize(
    "joint", [Hinge(1, at=(0, 2, 0), axis=(0, 0, 1)), Ball(1, at=(0, 2, 0)), Rope(1, to=(0, 2, 0))]
)
@pytest.mark.parametrize("degrees", [0.5, 5])
def test_a_pendulum_has_its_period_and_keeps_swinging(joint, degrees):
    start = p3d.Vec3(0, -2, 0).rotate(0, 0, degrees) + p3d.Vec3(0, 2, 0)
    xs = [w[1].position.x for w in history(Physics([Body(BEAD, start, tag=1)]).joined(joint), 520)]
    assert period(xs) == approx(2 * math.pi * math.sqrt(2 / G), rel=0.005)
    assert max(xs[-170:]) == approx(start.x, rel=0.05)


def test_a_spring_sags_by_weight_over_stiffness_and_has_its_period():
    def hung(damping):
        return Physics([Body(BALL, mass=2, tag=1), Spring(1, to=(0, 3, 0), stiffness=50, damping=damping)])

    sag = 2 * G / 50
    assert hung(20).after(4)[1].position.y == approx(-sag, rel=0.01)
    assert period([w[1].position.y + sag for w in history(hung(0), 300)]) == approx(math.tau / 5, rel=0.01)


def test_a_rope_is_slack_until_its_length():
    world = Physics([Body(BALL, tag=1), Rope(1, to=(0, 1, 0), length=4)])
    assert (world.after(0.5)[1].position.y, world.after(3)[1].position.y) == approx((-G / 8, -3), abs=0.02)


def test_a_motor_turns_a_hinge_counter_clockwise_as_far_as_its_limit():
    hinge = Hinge("door", "post", (0, 0, 0), motor=30, torque=50, limits=(-10, 80), tag="hinge")
    door = Body(p3d.box("red", 2, 1, 0.1), (1, 0, 0), rotation=(25, 0, 0), tag="door")
    world = Physics([hinge, door, Body(CUBE, rotation=(5, 40, 70), fixed=True, tag="post")])
    assert world.after(1).angle("hinge") == approx(30, abs=0.3)
    assert world.after(1)["door"].position == approx(p3d.Vec3(1, 0, 0).rotate(0, 30, 0), abs=0.01)
    assert world.after(4).angle("hinge") == approx(80, abs=0.5)
    assert world.after(1).driven("hinge", -60).after(2).angle("hinge") == approx(-10, abs=0.5)
    assert world.after(1).driven("hinge", 0).after(1).angle("hinge") == approx(30, abs=0.5)


def test_a_motor_gives_no_more_than_its_torque_and_can_be_freed():
    world = Physics([Body(CUBE, mass=6, tag=1), Hinge(1, motor=1000, torque=2, tag="axle")]).after(1)
    assert world[1].spin.y == approx(math.degrees(2), rel=0.01)
    assert world.driven("axle", None).after(1)[1].spin.y == approx(math.degrees(2), rel=0.01)


def test_a_weld_holds_until_it_or_a_body_is_removed():
    arm = Body(CUBE, (2, 0, 0), rotation=(0, 0, 20), tag="arm")
    world = Physics([Body(CUBE, fixed=True, tag="wall"), arm, Weld("arm", "wall", tag="glue")]).after(1)
    assert (*world["arm"].position, *world["arm"].rotation) == approx((2, 0, 0, 0, 0, 20), abs=0.02)
    for tag in ("glue", "wall"):
        assert "glue" not in world.removed(tag)
        assert world.removed(tag).after(1)["arm"].position.y == approx(-G / 2, abs=0.03)
