"""The adapter for Rapier's JavaScript build, in a web page. `_engine.py` says what each call means.

The work is done in `js/`, which a built page loads as the module `p3d_rapier`. Arguments cross as flat numbers, since
a list would cross as a proxy that is read item by item.
"""

import contextlib
import json
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from p3d_rapier import call, functions
from pyodide.ffi import JsException, to_js

import p3d
from p3d_physics._engine import (
    COLUMNS,
    NOT_FINITE,
    ORIGIN,
    BodySpec,
    Collider,
    Found,
    JointSpec,
    Numbers,
    Pose,
    Snapshot,
    Stepped,
    Touch,
    failure,
)
from p3d_physics._snapshots import in_pieces

_shapes: weakref.WeakKeyDictionary[Collider, Any] = weakref.WeakKeyDictionary()


class RapierJsEngine:
    def __init__(self, gravity: Numbers, snapshot: Snapshot | None) -> None:
        saved = None if snapshot is None else to_js(b"".join(snapshot))
        self._engine = _freed_with(self, _call(functions, "engine", saved, *_flat(gravity)))

    def snapshot(self, colliders: Sequence[Collider]) -> Snapshot:
        whole = b"".join(part.to_bytes() for part in _call(self._engine, "snapshot"))
        return in_pieces(
            whole, colliders, lambda each: _call(functions, "meshBytes", _shapes_of(each)).to_bytes()
        )

    def add(self, slot: int, body: BodySpec) -> None:
        mass = None if body.mass is None else float(body.mass)
        surface, flags = (body.friction, body.bounce, body.drag), (body.sensor, body.can_sleep, body.upright)
        shapes, motion = _shapes_of(body.collider), _flat(body.motion)
        _call(self._engine, "add", slot, shapes, body.kind, mass, *_flat(surface), *map(bool, flags), *motion)

    def remove(self, slot: int) -> None:
        _call(self._engine, "remove", slot)

    def set_pose(self, slot: int, pose: Pose) -> None:
        _call(self._engine, "setPose", slot, *_flat(pose))

    def set_velocity(self, slot: int, velocity: Numbers, spin: Numbers) -> None:
        _call(self._engine, "setVelocity", slot, *_flat(velocity, spin))

    def carry(self, slot: int, pose: Pose) -> None:
        _call(self._engine, "carry", slot, *_flat(pose))

    def set_swept(self, slots: Sequence[int], swept: bool) -> None:
        _call(self._engine, "setSwept", swept, _array(slots, np.int32))

    def set_hardness(self, factor: float) -> None:
        _call(self._engine, "setHardness", factor)

    def wake(self, slots: Sequence[int]) -> None:
        _call(self._engine, "wake", _array(slots, np.int32))

    def join(self, number: int, joint: JointSpec) -> None:
        _call(self._engine, "join", number, joint.kind, *_flat(joint.slots, *joint.frames, joint.numbers))

    def unjoin(self, number: int) -> None:
        _call(self._engine, "unjoin", number)

    def drive(self, number: int, speed: float, torque: float) -> None:
        _call(self._engine, "drive", number, float(speed), float(torque))

    def add_force(self, slot: int, force: Numbers, point: Numbers) -> None:
        _call(self._engine, "addForce", slot, *_flat(force, point))

    def clear_forces(self, slot: int) -> None:
        _call(self._engine, "clearForces", slot)

    def cast(self, origin: Numbers, way: Numbers, within: float, skip: Sequence[int]) -> Found | None:
        return _found(_call(self._engine, "cast", *_flat(origin, way, [within], skip)))

    def sweep(
        self, capsule: Numbers, centre: Numbers, way: Numbers, within: float, gap: float, skip: Sequence[int]
    ) -> Found | None:
        return _found(_call(self._engine, "sweep", *_flat(capsule, centre, way, [within, gap], skip)))

    def overlapping(self, capsule: Numbers, centre: Numbers, skip: int) -> list[int]:
        slots = _call(self._engine, "overlapping", *_flat(capsule, centre)).to_py()
        return [slot for slot in slots if slot != skip]

    def step(self, dt: float) -> None:
        if not _call(self._engine, "step", float(dt)):
            raise failure(NOT_FINITE)

    def read(self) -> Stepped:
        slots, motions, touches = _call(self._engine, "read").to_py()
        rows = np.asarray(motions).reshape(-1, COLUMNS)
        return Stepped(np.asarray(slots, np.intp), rows, [Touch(*each) for each in json.loads(touches)])


class RapierJsProbe:
    def __init__(self, collider: Collider) -> None:
        self._shapes = _shapes_of(collider)

    def cast(self, origin: Numbers, direction: Numbers, within: float) -> tuple[float, Numbers] | None:
        hit = _call(functions, "cast", self._shapes, *_flat([within], origin, direction))
        if hit is None:
            return None
        distance, *normal = _flat(hit.to_py())
        return distance, normal

    def inertia(self) -> tuple[float, Numbers, Pose]:
        mass, *rest = _flat(_call(functions, "inertia", self._shapes).to_py())
        return mass, rest[:3], rest[3:]


def _call(target: Any, name: str, *arguments: Any) -> Any:
    try:
        return call(target, name, *arguments)
    except JsException as error:
        raise failure(error) from None


def _flat(*groups: Numbers) -> list[float]:
    """JavaScript would get a number of numpy's as an object, and gives a whole number back as an `int`."""
    return [float(number) for group in groups for number in group]


def _array(numbers: Any, kind: type[np.generic]) -> Any:
    return to_js(np.asarray(numbers, kind).ravel())


def _found(hit: Any) -> Found | None:
    if hit is None:
        return None
    slot, distance, *rest = _flat(hit.to_py())
    return Found(int(slot), distance, rest[:3], rest[3:])


def _shapes_of(collider: Collider) -> Any:
    if collider not in _shapes:
        solids, mesh = collider.solids, collider.mesh
        sizes = to_js([(each.kind, np.asarray(each.size, np.float32).ravel()) for each in solids])
        poses = [each.pose for each in solids if len(solids) > 1 or each.pose != ORIGIN]
        triangles = () if mesh is None else (_array(mesh[0], np.float32), _array(mesh[1], np.uint32))
        made = _call(functions, "shapes", sizes, _array(poses, np.float32), *triangles)
        _shapes[collider] = _freed_with(collider, made)
    return _shapes[collider]


def _freed_with(owner: object, held: Any) -> Any:
    """JavaScript's collector does not see how much of Rapier's memory an object holds, and may never run."""
    weakref.finalize(owner, _free, held).atexit = False
    return held


def _free(held: Any) -> None:
    # What Rapier was using when it panicked can't be freed.
    with contextlib.suppress(p3d.P3dError):
        _call(held, "free")
