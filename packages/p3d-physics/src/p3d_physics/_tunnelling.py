"""Keeping fast bodies from passing through others, where the engine's own continuous detection does not."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from p3d import Vec3
from p3d_physics._engine import POSE, POSITION, SPIN, TURN, VELOCITY, Array, Pose
from p3d_physics._history import Call
from p3d_physics._poses import to_world
from p3d_physics._roster import Roster
from p3d_physics._walking import Scene

# Contacts are soft. A body that goes this many times its thickness in a second sinks a quarter of it into what it
# hits. While one is faster, contacts are made harder, or it would come out on the far side of a thin wall.
_SOFT_RATE, _HARDEST = 900, 1000
_MOST_SUBSTEPS, _SHORTEST_STRIDE = 8, 0.05


def fast_bodies(roster: Roster, motions: Array, dt: float) -> tuple[frozenset[int], int]:
    """The slots of the bodies that need sweeping, and how hard contacts must be to stop them."""
    slots, thicknesses = roster.moving
    velocities = motions[:, VELOCITY]
    rates = np.sqrt(np.einsum("ni,ni->n", velocities, velocities)).take(slots) / thicknesses
    hardness = min(max(math.ceil(rates.max(initial=0) / _SOFT_RATE), 1), _HARDEST)
    return frozenset(slots[rates * dt > 0.5].tolist()), hardness


def carried_travel(roster: Roster, slot: int, start: Pose, goal: Pose) -> float:
    """The farthest that any point of a body can go between two poses."""
    cosine = abs(sum(a * b for a, b in zip(start[TURN], goal[TURN], strict=True)))
    arc = 2 * math.acos(min(cosine, 1)) * roster.bodies[slot]._collider.reach
    return math.dist(start[POSITION], goal[POSITION]) + arc


def motor_speeds(roster: Roster, motors: Mapping[int, float]) -> Iterable[tuple[int, float]]:
    """The slot of each body that a motor turns, and how fast its farthest point may go."""
    for number, speed in motors.items():
        spec = roster.links[number].spec
        slot, frame = spec.slots[1], spec.frames[1]
        if roster.bodies[slot].fixed:
            slot, frame = spec.slots[0], spec.frames[0]
        yield slot, abs(speed) * (math.hypot(*frame[POSITION]) + roster.bodies[slot]._collider.reach)


def substeps(roster: Roster, walkers: Iterable[int], travels: Iterable[tuple[int, float]]) -> int:
    """Into how many to cut a step, so that a bat or a flipper that travels so far in it can't skip a ball."""
    # What gets deeper than half its radius into a walker has closed on it.
    count, longest = (
        1,
        min((roster.bodies[slot]._collider.thickness / 4 for slot in walkers), default=math.inf),
    )
    for slot, travel in travels:
        body, thinnest = roster.bodies[slot], float(roster.moving[1].min(initial=math.inf))
        if not body.sensor:
            stride = max(min((body._collider.thickness + thinnest) / 2, longest), _SHORTEST_STRIDE)
            count = max(count, math.ceil(travel / stride))
    return min(count, _MOST_SUBSTEPS)


def put_back(scene: Scene, slots: Iterable[int]) -> tuple[Array, list[Call]]:
    """The motions, with each body whose core has crossed a fixed surface on its own side again; and the calls for it.

    The engine stops only the edge of a plate that lands tilted, and the rest would swing through a thin floor.
    """
    motions, calls = scene.after, list[Call]()
    for slot in sorted(slots):
        body = scene.bodies[slot]
        if (core := body._collider.core) is None or body.sensor or not scene.has_moved(slot):
            continue
        row = scene.after[slot].tolist()
        start, end = to_world(scene.before[slot].tolist(), core), to_world(row, core)
        way, length = (end - start).normalized(), start.distance(end)
        hit = scene.engine.cast(start, way, length, [slot]) if length else None
        if not (hit and any(hit.normal) and scene.bodies[hit.slot].fixed) or scene.has_moved(hit.slot):
            continue
        normal = Vec3(*hit.normal) * -math.copysign(1, way.dot(hit.normal))
        lift = (Vec3(*hit.point) - end).dot(normal) + body._collider.thickness / 2
        bounce, velocity = max(body.bounce, scene.bodies[hit.slot].bounce), Vec3(*row[VELOCITY])
        row[POSITION] = normal * lift + row[POSITION]
        row[VELOCITY] = velocity - normal * ((1 + bounce) * min(velocity.dot(normal), 0))
        motions = motions if calls else motions.copy()
        motions[slot] = row
        calls += [("set_pose", slot, row[POSE]), ("set_velocity", slot, row[VELOCITY], row[SPIN])]
    return motions, calls
