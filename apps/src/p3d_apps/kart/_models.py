"""Everything that moves in a race, as shapes."""

import functools
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import p3d
from p3d_apps.kart import _scenery, _toys
from p3d_apps.kart._courses import RAMP_HEIGHT, RAMP_LENGTH, VERGE, Course
from p3d_apps.kart._items import BOX_SECONDS
from p3d_apps.kart._karts import RESCUE_SECONDS, SPIN_SECONDS, Item, Kart, yaw_of
from p3d_apps.kart._race import Race

Array: TypeAlias = NDArray[Any]

COLORS = tuple(p3d.rgb(*racer.paint) for racer in _toys.RACERS)
NAMES = tuple(racer.name for racer in _toys.RACERS)
_SHADOW_LIFT = 0.07
_SHADE = (0.56, 0.57, 0.63)
"""The share of the ground's red, green and blue that is left in a shadow."""


def racers(race: Race) -> list[p3d.Shape3d]:
    """The karts, the item boxes and the hazards. Make them once for a frame, for all its views."""
    return [*_karts(race), _boxes(race), *_hazards(race)]


def heading(kart: Kart) -> float:
    """The yaw that it is drawn with: more than its own in a slide, and twice round in a spin."""
    return kart.yaw + 1.5 * min(max(kart.slide, -12), 12) + 720 * (kart.spin / SPIN_SECONDS) ** 2


def _karts(race: Race) -> list[p3d.Shape3d]:
    karts, course, time = race.karts, race.course, race.time
    places = np.array([(kart.x, kart.y + _lift(kart), kart.z) for kart in karts])
    ground = _frames(
        np.array([_up(course, k.place.distance) for k in karts]), np.array([*map(heading, karts)])
    )
    flight = [min(max(1.5 * kart.climb, -20), 12) * min(max(kart.place.height, 0), 1) for kart in karts]
    frames = ground @ _turns(0, np.array(flight))
    # The body leans out of a turn and rears in a boost, on wheels that stay on the road.
    lean = np.array([min(max(-0.8 * kart.slide, -8), 8) for kart in karts])
    rear = [
        min(16 * k.boost, 4) + (1.5 if k.on_verge else 0.3) * math.sin(43 * time + k.number) for k in karts
    ]
    bodies = frames @ _turns(2, lean) @ _turns(0, np.array(rear))
    shapes = [
        _toys.body(kart.number).rotate(*angles).move(*place)
        for kart, angles, place in zip(karts, _angles(bodies).tolist(), places.tolist(), strict=True)
    ]
    shapes += [_toys.BALLOON.move(*places[k]) for k, kart in enumerate(karts) if kart.rescue]
    shapes += [_wheels(karts, places, frames), _shadows(race, ground)]
    if lit := [k for k, kart in enumerate(karts) if kart.boost]:
        power = np.array([min(0.4 + 3 * karts[k].boost, 1.05) for k in lit]).repeat(2)
        flicker = 1 + 0.25 * np.sin(70 * time + 2 * np.arange(len(power)))
        pipes, angles = (
            _carried(_toys.PIPES, places[lit], bodies[lit]),
            _angles(bodies[lit]).repeat(2, axis=0),
        )
        shapes.append(p3d.instances(_toys.FLAME, pipes, rotations=angles, scales=power * flicker))
    return shapes


def _lift(kart: Kart) -> float:
    """A balloon lets a rescued kart down, and a struck one hops."""
    hop = math.sin(math.pi * min(2.5 * (1 - kart.spin / SPIN_SECONDS), 1))
    return 2.5 * (kart.rescue / RESCUE_SECONDS) ** 2 + 0.7 * hop


def _wheels(karts: list[Kart], places: Array, frames: Array) -> p3d.Shape3d:
    radii = _toys.HUBS[:, 1]
    steer = np.outer([-28 * kart.steer for kart in karts], (1, 1, 0, 0)).ravel()
    roll = np.degrees(np.outer([-kart.rolled for kart in karts], 1 / radii)).ravel()
    angles = _angles(frames.repeat(4, axis=0) @ _turns(1, steer) @ _turns(0, roll))
    hubs = _carried(_toys.HUBS, places, frames)
    return p3d.instances(_toys.WHEEL, hubs, rotations=angles, scales=np.tile(radii, len(karts)))


def _shadows(race: Race, ground: Array) -> p3d.Shape3d:
    karts = [
        kart
        for kart in race.karts
        if not race.course.is_gap(kart.place.distance)
        and abs(kart.place.offset) < kart.road.width / 2 + VERGE
        and kart.place.height > -0.5
    ]
    if not karts:
        return p3d.group3d([])
    places = [(kart.x, kart.y - kart.place.height + _SHADOW_LIFT, kart.z) for kart in karts]
    sizes = np.outer([1 / (1 + 0.12 * (kart.place.height + _lift(kart))) for kart in karts], (1.12, 1, 1.45))
    angles = _angles(ground[[k.number for k in karts]])
    under = [_scenery.ground_color(race.course, k.place.distance, k.place.offset) for k in karts]
    return p3d.instances(
        _toys.SHADOW, places, rotations=angles, scales=sizes, colors=np.multiply(under, _SHADE)
    )


@functools.cache
def _box_places(course: Course) -> Array:
    return np.array([course.track.point(distance, offset, 1.2) for distance, offset in course.boxes])


def _boxes(race: Race) -> p3d.Shape3d:
    """One that is taken shrinks away, and swells back just in time, a little too far."""
    left, phase = np.array(race.items.boxes), np.arange(len(race.items.boxes))
    sizes = np.interp(left, (0, 0.12, 0.4, BOX_SECONDS - 0.1, BOX_SECONDS), (1, 1.25, 0, 0, 1))
    places = _box_places(race.course) + np.outer(np.sin(3 * race.time + phase), (0, 0.15, 0))
    angles = np.outer(80 * race.time + 25 * phase, (0, 1, 0)) + np.array((18, 0, 0))
    if not (shown := sizes > 0).any():
        return p3d.group3d([])
    return p3d.instances(_toys.BOX, places[shown], rotations=angles[shown], scales=sizes[shown])


def _hazards(race: Race) -> list[p3d.Shape3d]:
    course, shapes, bananas = race.course, [], []
    for hazard in race.items.hazards:
        place = course.track.point(hazard.distance, hazard.offset, course.ramp(hazard.distance))
        if hazard.kind == "banana":
            bananas.append(
                (place, _up(course, hazard.distance), 57 * hazard.distance, min(0.4 + 4 * hazard.age, 1))
            )
        else:
            forward = course.track.at(hazard.distance).forward
            flame = _toys.FLAME.scale(1.6 + 0.3 * math.sin(70 * race.time)).move_z(0.7)
            rocket = p3d.group3d([_toys.ROCKET.rotate(0, 0, 500 * hazard.age), flame])
            shapes.append(rocket.rotate(0, yaw_of(forward.x, forward.z), 0).move(*place).move_y(0.8))
    if bananas:
        places, ups, yaws, sizes = map(np.array, zip(*bananas, strict=True))
        shapes.append(
            p3d.instances(_toys.BANANA, places, rotations=_angles(_frames(ups, yaws)), scales=sizes)
        )
    return shapes


def _up(course: Course, distance: float) -> p3d.Vec3:
    """Square to the road or the ramp. It eases in and out, so that a kart does not jerk there."""
    road, beyond = course.track.at(distance), distance - course.jump
    share = min(max(min((beyond + RAMP_LENGTH + 0.7) / 1.4, 1 - beyond / 6), 0), 1)
    return road.up - road.forward * (share * RAMP_HEIGHT / RAMP_LENGTH)


def _frames(ups: Array, yaws: Array) -> Array:
    """Rotations (N, 3, 3) that stand on slopes, and face their yaws as seen from above."""
    x, z = np.sin(np.radians(yaws)), np.cos(np.radians(yaws))
    backs = np.column_stack([x, -(ups[:, 0] * x + ups[:, 2] * z) / ups[:, 1], z])
    frames = np.dstack([np.cross(ups, backs), ups, backs])
    return np.asarray(frames / np.linalg.norm(frames, axis=1, keepdims=True))


def _turns(axis: int, degrees: Array) -> Array:
    turns, a, b = np.zeros((len(degrees), 3, 3)), (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turns[:, axis, axis], turns[:, a, a], turns[:, b, b], turns[:, b, a], turns[:, a, b] = (
        1,
        cos,
        cos,
        sin,
        -sin,
    )
    return turns


def _angles(frames: Array) -> Array:
    """As `rotate` takes them. X is found after Z, so that it is right where Y is a quarter turn and Z is arbitrary."""
    (xx, xy, xz), (yx, yy, yz), (zx, _, _) = frames.transpose(1, 2, 0)
    z = np.arctan2(yx, xx)
    x = np.arctan2(np.sin(z) * xz - np.cos(z) * yz, np.cos(z) * yy - np.sin(z) * xy)
    return np.asarray(np.degrees(np.column_stack([x, np.arctan2(-zx, np.hypot(xx, yx)), z])))


def _carried(points: Array, places: Array, frames: Array) -> Array:
    """Each of the points of each kart, in the world."""
    return np.asarray(places[:, None] + points @ frames.transpose(0, 2, 1)).reshape(-1, 3)


@functools.cache
def item_icon(item: Item) -> p3d.Shape2d:
    """100 across."""
    if item == "boost":
        bolt = [(18, 50), (-34, -8), (-5, -8), (-18, -50), (34, 10), (5, 10)]
        return p3d.group([p3d.polygon((255, 120, 24), bolt), p3d.polygon((255, 232, 96), bolt).scale(0.62)])
    if item == "banana":
        turns = np.radians(np.linspace(-165, 15, 11))
        outer = np.column_stack([44 * np.cos(turns), 56 * np.sin(turns) + 22])
        inner = np.column_stack([38 * np.cos(turns), 22 * np.sin(turns) + 16])[::-1]
        stalk = p3d.polygon((130, 86, 40), [(43, 34), (36, 21), (30, 42), (39, 47)])
        return p3d.group([p3d.polygon((255, 222, 48), np.vstack([outer, inner]).tolist()), stalk])
    parts = [
        p3d.polygon((255, 190, 40), [(-10, -28), (0, -58), (10, -28)]),
        p3d.polygon((255, 70, 40), [(0, 10), (-29, -20), (-29, -38), (0, -22), (29, -38), (29, -20)]),
        p3d.polygon(p3d.white, [(-12, -30), (-18, 0), (-15, 28), (15, 28), (18, 0), (12, -30)]),
        p3d.polygon((255, 70, 40), [(-15, 28), (-9, 44), (0, 56), (9, 44), (15, 28)]),
        p3d.circle((48, 124, 246), 9).move_y(8),
    ]
    return p3d.group([p3d.group(parts).rotate(-40)])
