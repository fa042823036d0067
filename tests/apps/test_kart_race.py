"""Whole kart races with no window, and the computer drivers."""

import copy
import math
import random

import pytest
from tests.support.karts import DT, kart_at

from p3d_apps.kart._courses import COURSES, MEADOW, VERGE
from p3d_apps.kart._items import Hazard
from p3d_apps.kart._karts import TOP_SPEED, Controls
from p3d_apps.kart._race import COUNTDOWN, KARTS, LAPS, new_race, step

on_both = pytest.mark.parametrize("course", COURSES.values(), ids=COURSES)


def assert_in_the_world(race):
    track = race.course.track
    for kart in race.karts:
        distance, offset, height = track.locate(kart.position, kart.place.distance)
        assert height > -8
        assert height < 9
        assert kart.airborne or abs(offset) < track.at(distance).width / 2 + VERGE + 1
        assert abs(offset) < 35
        assert math.hypot(*kart.velocity) < 50
        assert abs(math.remainder(kart.laps.progress - distance, track.length)) < 5


@on_both
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow
def test_a_whole_race(course, seed):
    race, finishers, seen = new_race(course, seed, seed), [], set()
    grid = [kart.number for kart in race.standings()]
    while any(kart.finish is None for kart in race.karts):
        for _ in range(10):
            step(race, {}, DT)
        assert race.time < 150
        assert_in_the_world(race)
        finishers += [k for k in race.standings() if k.finish is not None and k not in finishers]
        seen |= {hazard.kind for hazard in race.items.hazards}
        seen |= {name for name in ("spin", "drift", "airborne") for k in race.karts if getattr(k, name)}
    assert race.standings() == finishers == sorted(race.karts, key=lambda kart: kart.finish)
    assert [kart.number for kart in finishers] != grid
    assert seen == {"banana", "rocket", "spin", "drift", "airborne"}
    for kart in race.karts:
        assert len(kart.lap_times) == LAPS
        assert kart.finish == kart.lap_times[-1] > LAPS * course.track.length / (1.4 * TOP_SPEED)


@on_both
@pytest.mark.parametrize("seed", range(2))
def test_mashing_the_buttons_strands_nobody(course, seed):
    race, chance = new_race(course, 4, seed), random.Random(seed)
    race.karts = [kart_at(course, course.jump + 20 - 25 * k, number=k) for k in range(KARTS)]
    for _ in range(100):
        controls = {
            k: Controls(chance.choice((1, 1, 1, 0, -1)), chance.randint(-1, 1), *chance.choices((0, 1), k=2))
            for k in range(KARTS)
        }
        for _ in range(chance.randint(2, 40)):
            step(race, controls, DT)
        assert_in_the_world(race)
    before = [kart.laps.progress for kart in race.karts]
    for _ in range(12 * 60):
        step(race, {}, DT)
    assert min(kart.laps.progress - was for kart, was in zip(race.karts, before, strict=True)) > 60


def racing(course, *karts):
    race = new_race(course, 0, 0)
    race.karts, race.drivers, race.time = list(karts), race.drivers[: len(karts)], 0
    return race


@on_both
def test_a_driver_gets_going_from_any_pose(course):
    chance = random.Random(0)
    ends = [course.jump - 3, course.jump + 13, *(end for stretch in course.unfenced for end in stretch)]
    for distance in [*ends * 8, *(chance.uniform(0, course.track.length) for _ in range(25))]:
        kart = kart_at(course, distance, chance.choice((-11.4, 0, 11.4)), turn=chance.uniform(0, 360))
        race = racing(course, kart)
        while kart.laps.progress < distance + 60:
            step(race, {}, DT)
            assert race.time < 14


@on_both
def test_a_driver_passes_a_slow_kart_without_a_knock(course):
    quick, slow = kart_at(course, 0, speed=24), kart_at(course, 25, course.line(40), speed=10, number=1)
    race = racing(course, quick, slow)
    for _ in range(180):
        step(race, {1: Controls(0.4)}, DT)
        assert not quick.bump
    assert race.standings() == [quick, slow]


@on_both
def test_a_driver_mostly_goes_round_a_banana(course):
    hits = 0
    for distance in range(0, 720, 48):
        race = racing(course, kart_at(course, distance, course.line(distance), speed=24))
        clear = copy.deepcopy(race)
        for _ in range(100):
            step(clear, {}, DT)
        race.items.hazards.append(Hazard("banana", *clear.karts[0].place[:2], owner=5))
        for _ in range(130):
            step(race, {}, DT)
        hits += not race.items.hazards
    assert hits <= 3


def test_nobody_moves_in_the_countdown_and_a_copy_runs_the_same():
    race = new_race(MEADOW, 1, 3)
    grid = [kart.position for kart in race.karts]
    for _ in range(COUNTDOWN * 60 - 1):
        step(race, {0: Controls(1)}, DT)
    assert [kart.position for kart in race.karts] == grid
    twin = copy.deepcopy(race)
    for each in (race, twin):
        for _ in range(500):
            step(each, {0: Controls(1)}, DT)
    assert race.karts == twin.karts


def test_to_and_fro_over_the_line_earns_no_lap():
    kart = kart_at(MEADOW, -3)
    race, crossings = racing(MEADOW, kart), 0
    for _ in range(1200):
        behind = kart.laps.progress < 0
        step(race, {0: Controls(1 if behind else -1)}, DT)
        crossings += behind and kart.laps.progress >= 0
    assert crossings > LAPS
    assert kart.lap_times == ()


def test_a_photo_finish_within_one_step():
    end = LAPS * MEADOW.track.length
    karts = [kart_at(MEADOW, end - gap, 4 * k, speed=26, number=k) for k, gap in enumerate((0.3, 0.1))]
    for kart in karts:
        kart.lap_times = (-60, -30)
    race = racing(MEADOW, *karts)
    step(race, {0: Controls(1), 1: Controls(1)}, DT)
    assert [kart.finish for kart in karts] == pytest.approx([0.3 / 26, 0.1 / 26], rel=0.05)
    assert race.standings() == karts[::-1]
