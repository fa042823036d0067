"""The adapter for Rapier's Python wheel. `_engine.py` says what each call means."""

import math
from collections.abc import Iterable, Sequence
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
import rapier3d as rp

from p3d_physics._engine import (
    GROUND,
    NOT_FINITE,
    POSE,
    SPIN,
    VELOCITY,
    Array,
    BodySpec,
    Collider,
    JointSpec,
    Numbers,
    Pose,
    Snapshot,
    Stepped,
    Touch,
    failure,
)
from p3d_physics._rapier_queries import RapierQueries
from p3d_physics._rapier_shapes import LARGEST_FLOAT, guarded, isometry, shapes_of
from p3d_physics._snapshots import in_pieces

# What `to_bytes` puts before a value.
_HEADER_BYTES = 8
# Points of contact whose gaps differ by less than this met together.
_FLUSH = 0.005
# Bodies with joints get more substeps, or chains stretch under a load.
_JOINT_SUBSTEPS = 4
# So high that only its torque limits a motor.
_MOTOR_GAIN = 1e6
_LOCKED = {
    "hinge": rp.JointAxesMask.LOCKED_REVOLUTE_AXES,
    "ball": rp.JointAxesMask.LOCKED_SPHERICAL_AXES,
    "weld": rp.JointAxesMask.LOCKED_FIXED_AXES,
}
_TYPES = {
    "fixed": rp.RigidBodyType.FIXED,
    "kinematic": rp.RigidBodyType.KINEMATIC_POSITION_BASED,
    "dynamic": rp.RigidBodyType.DYNAMIC,
}
_SENSED = rp.ActiveCollisionTypes.all() - rp.ActiveCollisionTypes.FIXED_FIXED


class RapierEngine(RapierQueries):
    @guarded
    def __init__(self, gravity: Numbers, snapshot: Snapshot | None) -> None:
        if snapshot is None:
            world = rp.PhysicsWorld(gravity=[*gravity])
            world.add_body(rp.RigidBody.fixed().user_data(0))
        else:
            world = rp.PhysicsWorld.restore(b"".join(snapshot))
        # The renderers need the other cores.
        world.set_num_threads(1)
        self._world, self._events = world, rp.ChannelEventCollector()
        world.event_handler = self._events  # type: ignore[assignment]
        # The numbers of bodies, colliders and joints are their user data, which a snapshot keeps.
        self._handles = {body.user_data + GROUND: handle for handle, body in world.rigid_bodies}
        self._bodies = {slot: world.rigid_bodies[handle] for slot, handle in self._handles.items()}
        self._slots = {handle.index: slot for slot, handle in self._handles.items()}
        self._joints = {joint.data.user_data: handle for handle, joint in world.impulse_joints}
        self._awake = self._stirred = self._active()

    @guarded
    def snapshot(self, colliders: Sequence[Collider]) -> Snapshot:
        return in_pieces(
            self._world.snapshot(), colliders, lambda each: shapes_of(each)[1].to_bytes()[_HEADER_BYTES:]
        )

    @guarded
    def add(self, slot: int, body: BodySpec) -> None:
        builder = rp.RigidBodyBuilder(_TYPES[body.kind]).position(isometry(body.motion[POSE]))
        builder = builder.linvel([*body.motion[VELOCITY]]).angvel([*body.motion[SPIN]])
        builder = builder.linear_damping(body.drag).angular_damping(body.drag).can_sleep(body.can_sleep)
        # Rapier's cap on spin would brake a small ball that rolls at a few metres a second.
        builder = builder.allow_fast_rotation(True).gravity_scale(not body.sensor).user_data(slot - GROUND)
        if body.upright:
            builder = builder.gravity_scale(0).locked_axes(rp.LockedAxes.ROTATION_LOCKED)
        colliders: list[Any] = []
        for part, shape in shapes_of(body.collider).items():
            collider = rp.Collider.new(shape).user_data(2 * slot + part).sensor(body.sensor)
            collider = collider.friction(math.sqrt(body.friction)).restitution(body.bounce)
            collider = collider.friction_combine_rule(rp.CoefficientCombineRule.MULTIPLY)
            collider = collider.restitution_combine_rule(rp.CoefficientCombineRule.MAX)
            collider = collider.active_events(rp.ActiveEvents.COLLISION_EVENTS)
            if body.sensor:
                collider = collider.active_collision_types(_SENSED)
            if body.kind != "dynamic":
                collider = collider.density(0)
            colliders.append(collider if body.mass is None else collider.mass(body.mass))
        handle = self._handles[slot] = self._world.add_body(builder, colliders)
        self._bodies[slot], self._slots[handle.index] = self._world.rigid_bodies[handle], slot

    @guarded
    def remove(self, slot: int) -> None:
        handle = self._handles.pop(slot)
        del self._bodies[slot], self._slots[handle.index]
        self._world.remove_body(handle)

    @guarded
    def set_pose(self, slot: int, pose: Pose) -> None:
        self._bodies[slot].position = isometry(pose)
        self.wake([slot])

    @guarded
    def set_velocity(self, slot: int, velocity: Numbers, spin: Numbers) -> None:
        self._bodies[slot].linvel, self._bodies[slot].angvel = rp.Vec3(*velocity), rp.Vec3(*spin)
        self.wake([slot])

    @guarded
    def carry(self, slot: int, pose: Pose) -> None:
        body = self._bodies[slot]
        if not body.is_kinematic:
            body.body_type = _TYPES["kinematic"]
        body.set_next_kinematic_position(isometry(pose))
        self.wake([slot])

    @guarded
    def set_swept(self, slots: Sequence[int], swept: bool) -> None:
        for slot in slots:
            self._bodies[slot].ccd_enabled = swept

    @guarded
    def set_hardness(self, factor: float) -> None:
        usual, own = rp.IntegrationParameters(), self._world.integration_parameters
        for name in ("contact_softness", "static_contact_softness"):
            spring = getattr(usual, name)
            setattr(own, name, rp.SpringCoefficients(factor * spring.natural_frequency, spring.damping_ratio))

    @guarded
    def wake(self, slots: Sequence[int]) -> None:
        for slot in slots:
            self._world.wake_up(self._handles[slot])

    @guarded
    def join(self, number: int, joint: JointSpec) -> None:
        if joint.kind == "rope":
            data = rp.RopeJoint(*joint.numbers).data
        elif joint.kind == "spring":
            data = rp.SpringJoint(*joint.numbers).data
        else:
            data = rp.GenericJoint(_LOCKED[joint.kind])
            data.contacts_enabled = False
            if joint.numbers:
                data.set_limits(rp.JointAxis.ANG_X, *joint.numbers)
        data.local_frame1, data.local_frame2 = map(isometry, joint.frames)
        data.user_data = number
        for slot in joint.slots:
            self._bodies[slot].additional_solver_iterations = _JOINT_SUBSTEPS
        first, second = (self._handles[slot] for slot in joint.slots)
        self._joints[number] = self._world.impulse_joints.insert(first, second, data)

    @guarded
    def unjoin(self, number: int) -> None:
        self._world.impulse_joints.remove(self._joints.pop(number))

    @guarded
    def drive(self, number: int, speed: float, torque: float) -> None:
        joint = self._world.impulse_joints[self._joints[number]]
        data = joint.data
        data.set_motor_velocity(rp.JointAxis.ANG_X, speed, _MOTOR_GAIN)
        data.set_motor_max_force(rp.JointAxis.ANG_X, min(torque, LARGEST_FLOAT))
        joint.data = data

    @guarded
    def add_force(self, slot: int, force: Numbers, point: Numbers) -> None:
        self._bodies[slot].add_force_at_point([*force], [*point])

    @guarded
    def clear_forces(self, slot: int) -> None:
        self._bodies[slot].reset_forces()
        self._bodies[slot].reset_torques()

    @guarded
    def step(self, dt: float) -> None:
        self._events.clear()
        self._world.integration_parameters.dt = dt
        self._world.step()
        if self._world.quarantine.bodies:
            raise failure(NOT_FINITE)
        # One that has just fallen asleep has moved, and lost its velocity.
        before, self._awake = self._awake, self._active()
        self._stirred = before | self._awake

    @guarded
    def read(self) -> Stepped:
        slots = sorted(self._stirred & self._bodies.keys())
        bodies = [*map(self._bodies.__getitem__, slots)]
        columns = [
            _floats(map(rp.Isometry3.to_bytes, map(attrgetter("position"), bodies)), 7),
            _floats(map(rp.Vec3.to_bytes, map(attrgetter("linvel"), bodies)), 3),
            _floats(map(rp.Vec3.to_bytes, map(attrgetter("angvel"), bodies)), 3),
        ]
        touches = [self._touch(event) for event in self._events.drain_collision_events() if not event.removed]
        return Stepped(np.array(slots, np.intp), np.hstack(columns), touches)

    def _active(self) -> set[int]:
        return set(map(self._slots.__getitem__, map(attrgetter("index"), self._world.active_bodies())))

    def _touch(self, event: rp.CollisionEvent) -> Touch:
        world, handles = self._world, (event.collider1, event.collider2)
        pair = world.narrow_phase.contact_pair(*handles) if event.started else None
        first, second = map(
            world.colliders.__getitem__, (pair.collider1, pair.collider2) if pair else handles
        )
        # Rapier has a manifold for each pair of parts or triangles, with points in the first part's own space.
        found = [
            (point.dist, point, each) for each in (pair.manifolds if pair else ()) for point in each.points
        ]
        if not found:
            return Touch(first.user_data, second.user_data, event.started)
        least, _, manifold = min(found, key=itemgetter(0))
        near = [
            point.local_p1.to_tuple()
            for gap, point, each in found
            if gap < least + _FLUSH and (first.user_data % 2 or each.subshape1 == manifold.subshape1)
        ]
        middle = [sum(axis) / len(near) for axis in zip(*near, strict=True)]
        place = (*middle, *manifold.local_n1.to_tuple())
        return Touch(first.user_data, second.user_data, True, manifold.subshape1, place)


def _floats(serialized: Iterable[bytes], width: int) -> Array:
    """Through bytes, which takes half the time of going through Python's floats."""
    skipped = _HEADER_BYTES // 4
    return np.frombuffer(b"".join(serialized), "<f4").reshape(-1, skipped + width)[:, skipped:]
