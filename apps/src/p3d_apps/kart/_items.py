"""Item boxes, and what comes out of them."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from p3d_apps.kart._courses import VERGE, Course
from p3d_apps.kart._karts import ITEMS, Item, Kart

_MOST_HAZARDS, _REACH = 16, 1.6
_ROCKET_SPEED = 50
BOX_SECONDS = 2.5


@dataclass(slots=True)
class Hazard:
    """A banana or a rocket, in the track's terms."""

    kind: Item
    distance: float
    offset: float
    owner: int
    age: float = 0


@dataclass(slots=True)
class Items:
    boxes: list[float]
    """For each box of the course, the seconds until it is back."""
    hazards: list[Hazard] = field(default_factory=list)


def use(items: Items, kart: Kart, course: Course) -> None:
    if kart.item is None or kart.roulette or kart.spin or kart.rescue:
        return
    distance = (kart.place.distance + (2.5 if kart.item == "rocket" else -2.8)) % course.track.length
    if kart.item == "boost":
        kart.boost = max(kart.boost, 1.5)
    elif kart.item == "rocket" or (
        not course.is_gap(distance) and abs(kart.place.offset) < kart.road.width / 2 + VERGE
    ):
        items.hazards.append(Hazard(kart.item, distance, kart.place.offset, kart.number))
    kart.item = None


def advance(
    items: Items, standings: Sequence[Kart], course: Course, chance: random.Random, dt: float
) -> None:
    items.boxes = [wait - dt if wait > dt else 0 for wait in items.boxes]
    for rank, kart in enumerate(standings):
        for row in course.item_rows:
            if abs(kart.place.distance - row) < _REACH:
                _open_boxes(items, kart, rank, course, chance)
    left = [hazard for hazard in items.hazards if _lasts(hazard, standings, course, dt)]
    items.hazards = left[-_MOST_HAZARDS:]


def _open_boxes(items: Items, kart: Kart, rank: int, course: Course, chance: random.Random) -> None:
    for k, (distance, offset) in enumerate(course.boxes):
        if not items.boxes[k] and _touches(kart, distance, offset, course):
            items.boxes[k] = BOX_SECONDS
            if kart.item is None:
                # Those behind get what helps them catch up.
                kart.item = chance.choices(ITEMS, (1 + rank, 7 - 0.8 * rank, 1.5 + 0.6 * rank))[0]
                kart.roulette = 1


def _lasts(hazard: Hazard, karts: Sequence[Kart], course: Course, dt: float) -> bool:
    hazard.age += dt
    if hazard.kind == "rocket":
        _fly(hazard, karts, course, dt)
    for kart in karts:
        if abs(kart.place.offset - hazard.offset) > _REACH:
            continue
        spared = kart.number == hazard.owner and (hazard.kind == "rocket" or hazard.age < 1)
        if not spared and _touches(kart, hazard.distance, hazard.offset, course):
            kart.strike()
            return False
    return hazard.kind == "banana" or hazard.age < 3.5


def _fly(rocket: Hazard, karts: Sequence[Kart], course: Course, dt: float) -> None:
    """It follows the road, and leans towards the nearest kart ahead, slowly enough to be dodged."""
    length = course.track.length
    rocket.distance = (rocket.distance + _ROCKET_SPEED * dt) % length
    gap, offset = min(
        ((k.place.distance - rocket.distance) % length, k.place.offset)
        for k in karts
        if k.number != rocket.owner
    )
    limit = course.track.at(rocket.distance).width / 2 + VERGE - 1
    lean = min(max(offset - rocket.offset, -7 * dt), 7 * dt) if gap < 45 else 0
    rocket.offset = min(max(rocket.offset + lean, -limit), limit)


def _touches(kart: Kart, distance: float, offset: float, course: Course) -> bool:
    along = math.remainder(kart.place.distance - distance, course.track.length)
    return (
        abs(along) < _REACH
        and math.hypot(along, kart.place.offset - offset) < _REACH
        and abs(kart.place.height) < 1.2
    )
