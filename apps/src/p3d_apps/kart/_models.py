"""Everything that moves in a race, as shapes."""

import functools
import itertools
import math
from collections.abc import Mapping

import numpy as np

import p3d
from p3d_apps._paint import Array
from p3d_apps.kart import _kart_meshes
from p3d_apps.kart._courses import RAMP_HEIGHT, RAMP_LENGTH, VERGE, Course
from p3d_apps.kart._items import BOX_SECONDS
from p3d_apps.kart._karts import RESCUE_SECONDS, SPIN_SECONDS, Kart, yaw_of
from p3d_apps.kart._race import KARTS, Race
from p3d_apps.kart._rotations import about, angles_of, carried, standing

_SHADOW_LIFT = 0.07
_RADII = np.tile(_kart_meshes.HUBS[:, 1], KARTS)


def items(race: Race) -> list[p3d.Shape3d]:
    """The item boxes and the hazards. Make them once for a frame, for all its views."""
    return [_boxes(race), *_hazards(race)]


def heading(kart: Kart) -> float:
    """The yaw that it is drawn with: more than its own in a slide, and twice round in a spin."""
    return kart.yaw + 1.5 * min(max(kart.slide, -12), 12) + 720 * (kart.spin / SPIN_SECONDS) ** 2


class Karts:
    """All of them in one frame."""

    def __init__(self, race: Race) -> None:
        karts, course, time = race.karts, race.course, race.time
        self._karts, self._time = karts, time
        self._places = places = np.array([(kart.x, kart.y + _lift(kart), kart.z) for kart in karts])
        ground = standing(
            np.array([_up(course, k.place.distance) for k in karts]), np.array([*map(heading, karts)])
        )
        flight = [min(max(1.5 * kart.climb, -20), 12) * min(max(kart.place.height, 0), 1) for kart in karts]
        frames = ground @ about(0, np.array(flight))
        # The body leans out of a turn and rears in a boost, on wheels that stay on the road.
        lean = np.array([min(max(-0.8 * kart.slide, -8), 8) for kart in karts])
        rear = [
            min(16 * k.boost, 4) + (1.5 if k.on_verge else 0.3) * math.sin(43 * time + k.number)
            for k in karts
        ]
        bodies = frames @ about(2, lean) @ about(0, np.array(rear))
        self._angles, self._pipes = (
            angles_of(bodies),
            carried(_kart_meshes.PIPES, places, bodies).reshape(-1, 2, 3),
        )
        self._bodies = [
            _kart_meshes.body(kart.number).rotate(*angles).move(*place)
            for kart, angles, place in zip(karts, self._angles.tolist(), places.tolist(), strict=True)
        ]
        self._hubs, self._wheel_angles = _wheels(karts, places, frames)
        self._shadows = _shadows(race, ground)

    def seen(self, cameras: Mapping[int, p3d.Camera]) -> list[list[p3d.Shape3d]]:
        """By each camera, given by the number of the kart that it follows."""
        karts = self._karts
        alphas = [[_opacity(kart, camera.eye, karts[k]) for k, camera in cameras.items()] for kart in karts]
        # Karts that are solid in the same views share their shapes, which are then prepared once.
        sets: dict[tuple[bool, ...], list[int]] = {}
        for k, row in enumerate(alphas):
            sets.setdefault(tuple([alpha == 1 for alpha in row]), []).append(k)
        views = [[self._shadows] for _ in cameras]
        for solid in sorted(filter(any, sets), reverse=True):
            shapes = self._shapes(sets[solid])
            for view in itertools.compress(views, solid):
                view += shapes
        for k, row in enumerate(alphas):
            for view, alpha in zip(views, row, strict=True):
                if 0 < alpha < 1:
                    tyres = _kart_meshes.TYRES.rotate(*self._angles[k]).move(*self._places[k])
                    view += self._bodies[k].fade(alpha), tyres.fade(alpha)
        return views

    def _shapes(self, rows: list[int]) -> list[p3d.Shape3d]:
        karts, shapes = self._karts, [self._bodies[k] for k in rows]
        hubs, angles = self._hubs[rows].reshape(-1, 3), self._wheel_angles[rows].reshape(-1, 3)
        shapes.append(p3d.instances(_kart_meshes.WHEEL, hubs, rotations=angles, scales=_RADII[: len(hubs)]))
        shapes += [_kart_meshes.BALLOON.move(*self._places[k]) for k in rows if karts[k].rescue]
        if lit := [k for k in rows if karts[k].boost]:
            power = np.array([min(0.4 + 3 * karts[k].boost, 1.05) for k in lit]).repeat(2)
            flicker = 1 + 0.25 * np.sin(70 * self._time + 2 * np.arange(len(power)))
            pipes, angles = self._pipes[lit].reshape(-1, 3), self._angles[lit].repeat(2, axis=0)
            shapes.append(p3d.instances(_kart_meshes.FLAME, pipes, rotations=angles, scales=power * flicker))
        return shapes


def _opacity(kart: Kart, eye: p3d.Vec3, followed: Kart) -> float:
    """A rival that comes between a camera and its kart fades away, or it would fill the view."""
    dx, dz, x, z = followed.x - eye.x, followed.z - eye.z, kart.x - eye.x, kart.z - eye.z
    span = dx * dx + dz * dz
    # In shares of the way from the camera to its kart. One that is under the camera is out of sight.
    ahead, aside = (x * dx + z * dz) / span, abs(x * dz - z * dx) / span
    if ahead < 0.15 or abs(kart.y - followed.y) > 4:
        return 1
    return min(max((ahead - 0.52) / 0.26, (aside - 0.35) / 0.15, 0), 1)


def _lift(kart: Kart) -> float:
    """A balloon lets a rescued kart down, and a struck one hops."""
    hop = math.sin(math.pi * min(2.5 * (1 - kart.spin / SPIN_SECONDS), 1))
    return 2.5 * (kart.rescue / RESCUE_SECONDS) ** 2 + 0.7 * hop


def _wheels(karts: list[Kart], places: Array, frames: Array) -> tuple[Array, Array]:
    """Their places and their angles, each (karts, 4, 3)."""
    radii = _kart_meshes.HUBS[:, 1]
    steer = np.outer([-28 * kart.steer for kart in karts], (1, 1, 0, 0)).ravel()
    roll = np.degrees(np.outer([-kart.rolled for kart in karts], 1 / radii)).ravel()
    angles = angles_of(frames.repeat(4, axis=0) @ about(1, steer) @ about(0, roll))
    return carried(_kart_meshes.HUBS, places, frames).reshape(-1, 4, 3), angles.reshape(-1, 4, 3)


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
    sizes = [1 / (1 + 0.12 * (kart.place.height + _lift(kart))) for kart in karts]
    angles = angles_of(ground[[k.number for k in karts]])
    return p3d.instances(_kart_meshes.SHADOW, places, rotations=angles, scales=sizes)


@functools.cache
def _box_places(course: Course) -> Array:
    return np.array([course.track.point(distance, offset, 1.2) for distance, offset in course.boxes])


def _boxes(race: Race) -> p3d.Shape3d:
    """One that is taken shrinks away, and swells back just in time, a little too far."""
    sizes = np.interp(race.items.boxes, (0, 0.12, 0.4, BOX_SECONDS - 0.1, BOX_SECONDS), (1, 1.25, 0, 0, 1))
    # They turn slowly, so every other frame can have the last one's shape.
    return _boxes_at(race.course, tuple(sizes.tolist()), math.floor(30 * race.time + 0.25) / 30)


@functools.lru_cache(1)
def _boxes_at(course: Course, scales: tuple[float, ...], time: float) -> p3d.Shape3d:
    sizes, phase = np.array(scales), np.arange(len(scales))
    places = _box_places(course) + np.outer(np.sin(3 * time + phase), (0, 0.15, 0))
    angles = np.outer(80 * time + 25 * phase, (0, 1, 0)) + np.array((18, 0, 0))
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
