"""One step of a walker.

The engine has a weightless stand-in for it, which other bodies bump into. After each of the engine's steps, the
walker is swept as far as the stand-in was pushed, and then by its own motion. Only sweeps move it, so nothing can
force it through a wall.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from p3d import Vec3
from p3d_physics._body import Body, BodyState, centre_of_mass
from p3d_physics._engine import POSE, POSITION, SPIN, TURN, VELOCITY, Array, Engine, Numbers
from p3d_physics._gait import UP, ZERO, Bump, Gait, Ground, level
from p3d_physics._history import Call
from p3d_physics._poses import from_degrees, inverse, product, to_local, to_world, turned
from p3d_physics._walker import Walker

# Seconds by which a jump may be late (coyote time) or early (jump buffering).
_GRACE = 0.12
# The rate at which a skid dies away, per second.
_GRIP = 10
# The solver is unsteady when a load is many times as heavy as what bears it.
_MOST_LOAD = 10
_EARTH = 9.81


class Scene(NamedTuple):
    """The world just after a step of the engine."""

    engine: Engine
    bodies: Mapping[int, Body]
    before: Array
    after: Array
    gravity: float
    dt: float

    def has_moved(self, slot: int) -> bool:
        return bool((self.before[slot, POSE] != self.after[slot, POSE]).any())

    def carry(self, slot: int, point: Vec3) -> tuple[Vec3, float]:
        """How far the step took a point of a body, and by how many degrees it turned the body about Y."""
        if not self.has_moved(slot):
            return ZERO, 0.0
        old, new = self.before[slot, POSE].tolist(), self.after[slot, POSE].tolist()
        turn = product(new[TURN], inverse(old[TURN]))
        return to_world(new, to_local(old, point)) - point, _yaw(turn)


class Walked(NamedTuple):
    walking: "Walking"
    motion: Numbers
    attempt: Vec3
    """The velocity that it had before anything stopped it."""
    bumps: Mapping[int, Bump]
    calls: list[Call]


@dataclass(frozen=True)
class Walking:
    """What a world knows of a walker, beside its row of motions."""

    wish: Vec3 = ZERO
    jump: float = 0
    jump_age: float = 0
    ground: Ground | None = None
    air_time: float = math.inf
    """Since it last stood. A jump uses this up."""
    ride: Vec3 = ZERO
    """The velocity of its ground."""
    drift: Vec3 = ZERO
    """Its velocity beside `wish` and `ride`: from falling, from blows, and from the platform that it left."""
    touching: frozenset[int] = frozenset()
    inside: frozenset[int] = frozenset()
    """The bodies that have closed on it. They are no obstacle until it is out of them."""
    settled: bool = False
    """False until the first step after it was put somewhere."""

    def knocked(self, change: Vec3) -> "Walking":
        if self.ground and change.y <= 0:
            return replace(self, drift=self.drift + level(change))
        drift = self.drift + self.ride + change
        air_time = math.inf if change.y > 0 else self.air_time
        return replace(self, drift=drift, ride=ZERO, ground=None, air_time=air_time)

    def teleported(self) -> "Walking":
        return Walking(self.wish, touching=self.touching)

    def without(self, slot: int) -> "Walking":
        """After a body was removed, since its slot may be used again."""
        rest = replace(self, touching=self.touching - {slot}, inside=self.inside - {slot})
        if self.ground and self.ground.body == slot:
            return replace(rest, ground=None, ride=ZERO, drift=self.drift + self.ride)
        return rest

    def stand_in(self, slot: int, motion: Numbers) -> list[Call]:
        """What the engine needs before its step."""
        pose = (*from_degrees((0, _yaw(motion[TURN]), 0)), *motion[POSITION])
        return [
            ("set_pose", slot, pose),
            ("set_velocity", slot, (*self.ride + level(self.drift),), (0, 0, 0)),
        ]

    def after(self, scene: Scene, slot: int, walker: Walker) -> Walked:
        inside = sorted(self.inside)
        dt, gait, ground = scene.dt, _gait(scene.engine, slot, walker, *inside), self.ground
        row, stand_in = scene.before[slot].tolist(), scene.after[slot].tolist()
        start, yaw, rise, ride = Vec3(*row[POSITION]), _yaw(row[TURN]), self.drift.y, ZERO
        push, drift = (
            Vec3(*stand_in[POSITION]) - start - self.ride * dt,
            Vec3(*stand_in[VELOCITY]) - self.ride,
        )
        if not self.settled:
            start, ground = gait.settle(start, rise)
            push, drift = level(self.drift) * dt, level(self.drift)
        elif push.length() < 2e-5 + 3e-7 * start.length():
            # This much is the rounding of float32.
            push = ZERO
        place = start
        if ground:
            carry, turn = scene.carry(ground.body, start) if self.settled else (ZERO, 0.0)
            place = _gait(scene.engine, slot, walker, ground.body, *inside).slide(start, carry)[0]
            ground, ride, yaw = ground._replace(point=ground.point + carry), carry / dt, yaw + turn
            push, drift = level(push), drift * math.exp(-_GRIP * dt) if drift.length() > 0.05 else ZERO
        elif push.y > 0 and drift.y > rise:
            # A lift has caught up with it.
            ground, rise = None, min(rise, 0)
        else:
            ground, push = None, push._replace(y=min(push.y, 0))
        if any(push):
            # What pushed it stands where it was, and is no obstacle.
            pushers = filter(scene.has_moved, _overlapping(scene.engine, slot, walker, place))
            place = _gait(scene.engine, slot, walker, *pushers, *inside).slide(place, push)[0]
        drift, rest = level(drift), self.wish * dt
        air_time, jump, attempt = 0 if ground else self.air_time, self.jump, self.wish + drift + ride
        if jump and air_time <= _GRACE:
            rise, jump, air_time, ground = jump + max(ride.y, 0), 0, math.inf, None
        elif ground:
            place, ground, rest = gait.walk(place, ground, rest)
            rise = ride.y
        if ground:
            velocity = (place - start) / dt
        else:
            drift, attempt = drift + level(ride), attempt._replace(y=rise + scene.gravity * dt)
            place, ground, stopped = gait.fly(place, rest + UP * ((rise + scene.gravity * dt / 2) * dt))
            rise = min(attempt.y, 0) if stopped else attempt.y
            ride = scene.carry(ground.body, place)[0] / dt if ground else ZERO
            drift, velocity = (
                drift - level(ride),
                level(place - start) / dt + UP * (ride.y if ground else rise),
            )
        bumps = {bump.body: bump for bump in reversed(gait.bumps)}
        calls = [call for bump in bumps.values() for call in _shove(scene, walker, bump, attempt)]
        if ground:
            bumps.setdefault(ground.body, Bump(0, ground.point, UP, ground.body))
            calls += _weigh(scene, walker, ground)
        # A wall that is a hair away is touched only once a sweep has met it, which gives the point and the speed.
        near = [
            other
            for other in _overlapping(scene.engine, slot, walker, place)
            if other in self.touching or scene.bodies[other].sensor or scene.has_moved(other)
        ]
        walking = replace(
            self,
            jump=jump if self.jump_age + dt <= _GRACE else 0,
            jump_age=self.jump_age + dt,
            ground=ground,
            air_time=0 if ground else air_time + dt,
            ride=ride,
            drift=drift if ground else drift + UP * rise,
            touching=frozenset((*near, *bumps)),
            inside=frozenset(self._inside(scene, slot, walker, place, ground)),
            settled=True,
        )
        return Walked(walking, (*from_degrees((0, yaw, 0)), *place, *velocity, *ZERO), attempt, bumps, calls)

    def _inside(
        self, scene: Scene, slot: int, walker: Walker, feet: Vec3, ground: Ground | None
    ) -> list[int]:
        """Never its ground, nor scenery that may turn out to be that, or it would fall out of the level."""
        deep = scene.engine.overlapping(
            walker._capsule(-walker.radius / 2), feet + UP * (walker.height / 2), slot
        )
        return [
            other
            for other in deep
            if other in self.inside
            or isinstance(scene.bodies[other], Walker)
            or (other != ground.body if ground else scene.has_moved(other))
        ]


def _yaw(turn: Numbers) -> float:
    x, _, z = turned(turn, (0, 0, 1))
    return math.degrees(math.atan2(x, z))


def _overlapping(engine: Engine, slot: int, walker: Walker, feet: Vec3) -> list[int]:
    return sorted(engine.overlapping(walker._capsule(walker._skin), feet + UP * (walker.height / 2), slot))


def _gait(engine: Engine, slot: int, walker: Walker, *skipped: int) -> Gait:
    capsule, middle, skip = walker._capsule(-walker._skin), UP * (walker.height / 2), (slot, *skipped)

    def sweep(feet: Vec3, way: Vec3, length: float) -> Bump | None:
        hit = engine.sweep(capsule, feet + middle, way, length, walker._skin, skip)
        return hit and Bump(hit.distance, Vec3(*hit.point), Vec3(*hit.normal), hit.slot)

    def ray(origin: Vec3, way: Vec3, length: float) -> Bump | None:
        hit = engine.cast(origin, way, length, skip)
        return hit and Bump(hit.distance, Vec3(*hit.point), Vec3(*hit.normal), hit.slot)

    return Gait(sweep, ray, walker.height, walker.radius, walker.step, walker.max_slope)


def _shove(scene: Scene, walker: Walker, bump: Bump, velocity: Vec3) -> list[Call]:
    """Push a body that is in the way towards the walker's own speed."""
    body, motion = scene.bodies[bump.body], scene.after[bump.body].tolist()
    if body.fixed or isinstance(body, Walker) or abs(bump.normal.y) > 0.9:
        return []
    # At the height of its centre of mass, so that a crate slides and does not topple.
    centre, way = centre_of_mass(body, motion), -level(bump.normal).normalized()
    point = bump.point._replace(y=centre.y)
    closing = (velocity - motion[VELOCITY] - Vec3(*motion[SPIN]).cross(point - centre)).dot(way)
    # Only part of the mass resists a push beside the centre, so a whole one would overshoot.
    impulse = min(
        closing * BodyState(body, motion).mass / 2, walker.mass * max(-scene.gravity, _EARTH) * scene.dt
    )
    return [("add_force", bump.body, (*way * (impulse / scene.dt),), (*point,))] if impulse > 0 else []


def _weigh(scene: Scene, walker: Walker, ground: Ground) -> list[Call]:
    body = scene.bodies[ground.body]
    if body.fixed or isinstance(body, Walker):
        return []
    load = min(walker.mass, _MOST_LOAD * BodyState(body, scene.after[ground.body].tolist()).mass)
    # As an impulse, its weight would come all at once, and make a crate shuffle along.
    return [("add_force", ground.body, (0, load * scene.gravity, 0), (*ground.point,))]
