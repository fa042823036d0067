"""Everything that moves in a race, as shapes."""

import functools
import math

import numpy as np

import p3d
from p3d_apps._paint import Array
from p3d_apps.kart import _kart_meshes, _scenery
from p3d_apps.kart._courses import RAMP_HEIGHT, RAMP_LENGTH, VERGE, Course
from p3d_apps.kart._items import BOX_SECONDS
from p3d_apps.kart._karts import RESCUE_SECONDS, SPIN_SECONDS, Kart, yaw_of
from p3d_apps.kart._race import Race
from p3d_apps.kart._rotations import about, angles_of, carried, standing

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
    ground = standing(
        np.array([_up(course, k.place.distance) for k in karts]), np.array([*map(heading, karts)])
    )
    flight = [min(max(1.5 * kart.climb, -20), 12) * min(max(kart.place.height, 0), 1) for kart in karts]
    frames = ground @ about(0, np.array(flight))
    # The body leans out of a turn and rears in a boost, on wheels that stay on the road.
    lean = np.array([min(max(-0.8 * kart.slide, -8), 8) for kart in karts])
    rear = [
        min(16 * k.boost, 4) + (1.5 if k.on_verge else 0.3) * math.sin(43 * time + k.number) for k in karts
    ]
    bodies = frames @ about(2, lean) @ about(0, np.array(rear))
    shapes = [
        _kart_meshes.body(kart.number).rotate(*angles).move(*place)
        for kart, angles, place in zip(karts, angles_of(bodies).tolist(), places.tolist(), strict=True)
    ]
    shapes += [_kart_meshes.BALLOON.move(*places[k]) for k, kart in enumerate(karts) if kart.rescue]
    shapes += [_wheels(karts, places, frames), _shadows(race, ground)]
    if lit := [k for k, kart in enumerate(karts) if kart.boost]:
        power = np.array([min(0.4 + 3 * karts[k].boost, 1.05) for k in lit]).repeat(2)
        flicker = 1 + 0.25 * np.sin(70 * time + 2 * np.arange(len(power)))
        pipes = carried(_kart_meshes.PIPES, places[lit], bodies[lit])
        angles = angles_of(bodies[lit]).repeat(2, axis=0)
        shapes.append(p3d.instances(_kart_meshes.FLAME, pipes, rotations=angles, scales=power * flicker))
    return shapes


def _lift(kart: Kart) -> float:
    """A balloon lets a rescued kart down, and a struck one hops."""
    hop = math.sin(math.pi * min(2.5 * (1 - kart.spin / SPIN_SECONDS), 1))
    return 2.5 * (kart.rescue / RESCUE_SECONDS) ** 2 + 0.7 * hop


def _wheels(karts: list[Kart], places: Array, frames: Array) -> p3d.Shape3d:
    radii = _kart_meshes.HUBS[:, 1]
    steer = np.outer([-28 * kart.steer for kart in karts], (1, 1, 0, 0)).ravel()
    roll = np.degrees(np.outer([-kart.rolled for kart in karts], 1 / radii)).ravel()
    angles = angles_of(frames.repeat(4, axis=0) @ about(1, steer) @ about(0, roll))
    hubs = carried(_kart_meshes.HUBS, places, frames)
    return p3d.instances(_kart_meshes.WHEEL, hubs, rotations=angles, scales=np.tile(radii, len(karts)))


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
    angles = angles_of(ground[[k.number for k in karts]])
    under = [_scenery.ground_color(race.course, k.place.distance, k.place.offset) for k in karts]
    return p3d.instances(
        _kart_meshes.SHADOW, places, rotations=angles, scales=sizes, colors=np.multiply(under, _SHADE)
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
    return p3d.instances(_kart_meshes.BOX, places[shown], rotations=angles[shown], scales=sizes[shown])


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
            flame = _kart_meshes.FLAME.scale(1.6 + 0.3 * math.sin(70 * race.time)).move_z(0.7)
            rocket = p3d.group3d([_kart_meshes.ROCKET.rotate(0, 0, 500 * hazard.age), flame])
            shapes.append(rocket.rotate(0, yaw_of(forward.x, forward.z), 0).move(*place).move_y(0.8))
    if bananas:
        places, ups, yaws, sizes = map(np.array, zip(*bananas, strict=True))
        shapes.append(
            p3d.instances(_kart_meshes.BANANA, places, rotations=angles_of(standing(ups, yaws)), scales=sizes)
        )
    return shapes


def _up(course: Course, distance: float) -> p3d.Vec3:
    """Square to the road or the ramp. It eases in and out, so that a kart does not jerk there."""
    road, beyond = course.track.at(distance), distance - course.jump
    share = min(max(min((beyond + RAMP_LENGTH + 0.7) / 1.4, 1 - beyond / 6), 0), 1)
    return road.up - road.forward * (share * RAMP_HEIGHT / RAMP_LENGTH)
