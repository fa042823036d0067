"""AI drivers. They have the same controls as a player."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from p3d_apps.kart._courses import Course
from p3d_apps.kart._items import Hazard
from p3d_apps.kart._karts import DRIFT_TIERS, Controls, Kart, yaw_of


@dataclass(slots=True)
class Driver:
    skill: float
    """From 0 to 1."""
    lane: float
    """How far beside the racing line it likes to be."""
    swerve: float = 0
    stalled: float = 0
    reversing: float = 0
    held: float = 0
    """For how long it has had its item."""
    controls: Controls = field(default_factory=Controls)
    """What it last decided."""


def decide(
    driver: Driver, kart: Kart, karts: Sequence[Kart], hazards: Sequence[Hazard], course: Course, dt: float
) -> Controls:
    track, here = course.track, kart.place.distance
    ahead = (here + 6 + 0.36 * abs(kart.speed)) % track.length
    gaps = [
        (math.remainder(other.place.distance - here, track.length), other)
        for other in karts
        if other is not kart
    ]
    wish = _target_offset(driver, kart, course, ahead)
    in_the_way = [
        (gap, other.place.offset) for gap, other in gaps if 0 < gap < 11 and other.speed < kart.speed + 1
    ]
    in_the_way += [
        ((each.distance - here) % track.length, each.offset) for each in hazards if each.kind == "banana"
    ]
    room = kart.road.width / 2 - 1.5
    clear = _avoid_obstacle(wish, kart.place.offset, in_the_way, 20 + 12 * driver.skill, room)
    driver.swerve += (clear - wish - driver.swerve) * 8 * dt
    goal = track.point(ahead, min(max(wish + driver.swerve, -room), room))
    error = math.remainder(kart.yaw - yaw_of(goal.x - kart.x, goal.z - kart.z), 360)

    driver.stalled = driver.stalled + dt if abs(kart.speed) < 2.5 and not kart.spin and not kart.rescue else 0
    driver.reversing = 0.9 if driver.stalled > 1 else max(driver.reversing - dt, 0)
    if driver.reversing:
        driver.stalled = 0
        return Controls(-1, -math.copysign(1, error))

    bend = -track.at(ahead).curvature
    if kart.drift:
        # The nose points inwards in a drift, so it is the direction of travel that has to lead to the goal.
        error -= math.degrees(math.atan2(kart.slide, kart.speed)) * 0.6
        drift = error * kart.drift > -6 and kart.charge < DRIFT_TIERS[1] + 0.1
        steer = error / 9 - kart.drift
    else:
        steer = error / 14
        drift = (
            abs(bend) > 1 / (25 + 25 * driver.skill)
            and steer * math.copysign(1, bend) > 0.6
            and not kart.boost
        )
    throttle = -1 if abs(error) > 50 and kart.speed > 14 else 1
    return Controls(throttle, min(max(steer, -1), 1), drift, _should_use_item(driver, kart, gaps, bend, dt))


def _target_offset(driver: Driver, kart: Kart, course: Course, ahead: float) -> float:
    """The racing line, or a pad or a box that is worth leaving it for."""
    wish = course.line(ahead) + driver.lane
    worth = [*course.pads, *(() if kart.item else course.boxes)]
    near = [offset for distance, offset in worth if -12 < distance - ahead < 22]
    best = min(near, key=lambda offset: abs(offset - wish), default=wish)
    return best if abs(best - wish) < 3 + 6 * driver.skill else wish


def _avoid_obstacle(
    wish: float, now: float, things: Sequence[tuple[float, float]], sight: float, room: float
) -> float:
    """Past the nearest thing between where it is and where it wants to be, on the side that it is nearer."""
    for gap, offset in sorted(things):
        if gap < sight and min(wish, now) - 3 < offset < max(wish, now) + 3:
            side = math.copysign(3.4, now - offset)
            if abs(offset + side) > room:
                side = math.copysign(3.4, -offset)
            return wish if (wish - offset) / side > 1 else offset + side
    return wish


def _should_use_item(
    driver: Driver, kart: Kart, gaps: Sequence[tuple[float, Kart]], bend: float, dt: float
) -> bool:
    driver.held = driver.held + dt if kart.item else 0
    if kart.item == "boost":
        return not kart.boost and (kart.on_verge or abs(bend) < 1 / 90)
    low, high = (5, 45) if kart.item == "rocket" else (-14, -3)
    aimed = any(low < gap < high and abs(other.place.offset - kart.place.offset) < 3 for gap, other in gaps)
    return driver.held > 9 or (aimed and driver.held > 2.5 - driver.skill)
