"""A race of eight karts, one step at a time."""

import itertools
import math
import random
from collections.abc import Mapping
from dataclasses import dataclass

from p3d_apps.kart import _items
from p3d_apps.kart._courses import Course
from p3d_apps.kart._drivers import Driver, decide
from p3d_apps.kart._items import Items
from p3d_apps.kart._karts import Controls, Kart, collide, drive, on_the_grid

KARTS, LAPS, COUNTDOWN = 8, 3, 3
_REACTION = 4
"""The steps between a computer driver's decisions. They take turns, which keeps every step cheap."""


@dataclass(slots=True)
class Race:
    """Changed in place. The first karts are the players'."""

    course: Course
    players: int
    karts: list[Kart]
    drivers: list[Driver]
    items: Items
    chance: random.Random
    time: float = -COUNTDOWN
    steps: int = 0

    def standings(self) -> list[Kart]:
        return sorted(
            self.karts,
            key=lambda kart: (math.inf if kart.finish is None else kart.finish, -kart.laps.progress),
        )


def new_race(course: Course, players: int, seed: int) -> Race:
    """The players start at the back."""
    chance = random.Random(seed)
    karts = [on_the_grid(course, number, (number - players) % KARTS) for number in range(KARTS)]
    drivers = [Driver(chance.random(), chance.uniform(-1.5, 1.5)) for _ in karts]
    return Race(course, players, karts, drivers, Items([0] * len(course.boxes)), chance)


def step(race: Race, controls: Mapping[int, Controls], dt: float) -> None:
    """The computer drives each kart that has no controls here, or has finished."""
    race.time += dt
    if race.time <= 0:
        return
    race.steps += 1
    course, rival = race.course, max((race.karts[number].laps.progress for number in controls), default=None)
    for kart, driver in zip(race.karts, race.drivers, strict=True):
        before, given, power = kart.laps.progress, controls.get(kart.number), 1.0
        if given is None or kart.finish is not None:
            if (race.steps + kart.number) % _REACTION == 0:
                driver.controls = decide(driver, kart, race.karts, race.items.hazards, course, _REACTION * dt)
            given = driver.controls
            # Rubber-banding: far ahead of the players it eases off a little, and far behind it tries harder.
            lead = 0 if rival is None else before - rival
            power = 0.9 + 0.08 * driver.skill - min(max(lead / 900, -0.05), 0.14)
        drive(kart, given, course, dt, power)
        if given.use:
            _items.use(race.items, kart, course)
        _time_laps(race, kart, before, dt)
    for a, b in itertools.combinations(race.karts, 2):
        if abs(a.x - b.x) < 3 and abs(a.z - b.z) < 3:
            collide(a, b)
    _items.advance(race.items, race.standings(), course, race.chance, dt)


def _time_laps(race: Race, kart: Kart, before: float, dt: float) -> None:
    if len(kart.lap_times) < kart.laps.done <= LAPS:
        # To the moment within the step, for a photo finish.
        beyond = (kart.laps.progress - kart.laps.done * kart.laps.length) / (kart.laps.progress - before)
        kart.lap_times = (*kart.lap_times, race.time - beyond * dt)
        kart.finish = kart.lap_times[-1] if len(kart.lap_times) == LAPS else None
