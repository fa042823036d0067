"""How one kart drives, and what items do to it."""

import math
import random

import numpy as np
import pytest
from tests.support.karts import DT, kart_at

from p3d_apps.kart import _items
from p3d_apps.kart._courses import CANYON, COURSES, GAP, MEADOW, VERGE, Course
from p3d_apps.kart._karts import RADIUS, TOP_SPEED, Controls, collide, drive
from p3d_kits import Track

RING = [(3000 * math.cos(a), 0, -3000 * math.sin(a)) for a in np.linspace(0, math.tau, 12, endpoint=False)]
# Level, nearly straight, and so wide that a kart can circle on it.
FIELD = Course("field", "Field", Track(RING, 400), 9000, (), pads=((2000, 0),), item_rows=(3000,))
GAS = Controls(1)
on_both = pytest.mark.parametrize("course", COURSES.values(), ids=COURSES)


def hold(kart, controls, seconds, course=FIELD):
    for _ in range(round(seconds / DT)):
        drive(kart, controls, course, DT)
    return kart


def test_it_speeds_up_brakes_and_reverses():
    kart = kart_at(FIELD, 0)
    assert hold(kart, GAS, 2).speed > 0.75 * TOP_SPEED
    assert hold(kart, GAS, 6).speed == pytest.approx(TOP_SPEED, rel=0.01)
    assert hold(kart, Controls(-1), 1).speed < 0
    assert -TOP_SPEED / 2 < hold(kart, Controls(-1), 3).speed < -5


@pytest.mark.parametrize(("speed", "side"), [(26, 1), (26, -1), (-8, 1)])
def test_it_goes_the_way_it_is_steered_and_grips(speed, side):
    kart = hold(kart_at(FIELD, 100, speed=speed), Controls(math.copysign(1, speed), side), 1)
    assert kart.place.offset * side > 2
    assert abs(kart.speed) > 0.9 * abs(speed)
    assert abs(hold(kart, Controls(), 0.6).slide) < 0.1


@pytest.mark.parametrize(("seconds", "boost"), [(0.3, 0), (0.8, 0.6), (1.5, 1.2)])
def test_a_drift_turns_tighter_and_charges_a_boost(seconds, boost):
    kart, plain = (hold(kart_at(FIELD, 0, speed=26), Controls(1, 1, on), seconds) for on in (True, False))
    assert kart.yaw < plain.yaw
    assert hold(kart, GAS, DT).boost == boost
    assert (hold(kart, GAS, 0.5).speed > TOP_SPEED) == bool(boost)


def test_a_verge_is_slow_and_a_pad_is_quick():
    assert hold(kart_at(FIELD, 0, 202, speed=26), GAS, 1.5).speed < TOP_SPEED / 2
    assert hold(kart_at(FIELD, 1990, speed=26), GAS, 1).speed > 1.25 * TOP_SPEED
    assert hold(kart_at(FIELD, 1990, 4, speed=26), GAS, 1).speed == pytest.approx(TOP_SPEED)


def test_facing_backwards_is_the_wrong_way():
    assert hold(kart_at(FIELD, 50, turn=180), GAS, 1).wrong_way == pytest.approx(1)
    assert hold(kart_at(FIELD, 50), GAS, 1).wrong_way == 0


@on_both
@pytest.mark.parametrize("speed", [20, 26, 36])
def test_the_jump_is_cleared_at_speed(course, speed):
    kart = hold(kart_at(course, course.jump - 9, speed=speed), GAS, 1.5, course)
    assert not kart.shield
    assert kart.place.distance > course.jump + GAP


@on_both
@pytest.mark.parametrize(
    ("start", "turn", "speed"), [(-1, 0, 0), (-1, 0, 8), (-1, 75, 26), (GAP + 1, 180, 5), (GAP + 1, 180, 15)]
)
def test_a_failed_jump_ends_in_one_rescue_beyond_the_gap(course, start, turn, speed):
    kart = kart_at(course, course.jump + start, turn=turn, speed=speed)
    for _ in range(240):
        if hold(kart, Controls(0.3), DT, course).rescue:
            break
        assert kart.place.height > -0.7 or course.is_gap(kart.place.distance)
    assert kart.rescue
    assert not hold(kart, Controls(), 3, course).shield
    assert course.jump + GAP < kart.place.distance == pytest.approx(kart.laps.progress)


@pytest.mark.parametrize("turn", [15, 50, 90, -90, -130])
def test_walls_hold_at_any_speed(turn):
    kart = kart_at(MEADOW, 10, turn=turn, speed=200)
    for _ in range(60):
        assert abs(hold(kart, GAS, DT, MEADOW).place.offset) <= 8 + VERGE - RADIUS + 1e-6


def test_a_kart_with_its_nose_to_a_wall_steers_away_without_reversing():
    kart = hold(kart_at(MEADOW, 10, 11.9, turn=-90), GAS, 1, MEADOW)
    assert hold(kart, Controls(1, -1), 2, MEADOW).place.offset < 10


@pytest.mark.parametrize("distance", range(295, 380, 12))
def test_a_fall_from_the_bridge_is_no_short_cut(distance):
    kart = kart_at(CANYON, distance, 11, turn=-90, speed=8)
    assert hold(kart, GAS, 1.5, CANYON).rescue
    assert kart.laps.progress == pytest.approx(distance, abs=8)
    assert kart.position == pytest.approx(CANYON.track.point(kart.laps.progress))


def test_a_kart_that_has_cut_across_is_brought_back():
    kart = kart_at(MEADOW, 20)
    kart.x, kart.y, kart.z = MEADOW.track.point(80)
    assert hold(kart, GAS, DT, MEADOW).place.distance == kart.laps.progress == 20


def test_a_bump_keeps_momentum_and_parts_the_karts():
    a, b = kart_at(FIELD, 0, speed=26), kart_at(FIELD, 1.5, 0.5, turn=20, speed=10)
    momentum = np.add(a.velocity, b.velocity)
    collide(a, b)
    assert np.add(a.velocity, b.velocity) == pytest.approx(momentum)
    assert math.dist(a.position, b.position) == pytest.approx(2 * RADIUS)
    assert a.speed < b.speed


def test_a_box_gives_one_item_and_comes_back():
    karts = [kart_at(FIELD, *FIELD.boxes[0], number=k) for k in (0, 1)]
    items, chance = _items.Items([0] * 4), random.Random(0)
    _items.advance(items, karts, FIELD, chance, DT)
    assert [bool(kart.item) for kart in karts] == [True, False]
    _items.advance(items, karts, FIELD, chance, _items.BOX_SECONDS)
    assert items.boxes == [_items.BOX_SECONDS, 0, 0, 0]


@pytest.mark.parametrize(("item", "other"), [("banana", (-20, 0)), ("rocket", (30, 3)), ("boost", (0, 9))])
def test_items(item, other):
    user, rival = kart_at(FIELD, 0, speed=26), kart_at(FIELD, *other, speed=26, number=1)
    user.item, items = item, _items.Items([0] * 4)
    _items.use(items, user, FIELD)
    for _ in range(100):
        _items.advance(items, [hold(user, GAS, DT), hold(rival, GAS, DT)], FIELD, random.Random(0), DT)
    assert (user.item, user.spin, items.hazards) == (None, 0, [])
    assert bool(rival.shield) == (item != "boost")
    assert user.speed > rival.speed + 5
