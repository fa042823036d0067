"""What is asked of Rapier without changing it: rays, sweeps, overlaps and inertia."""

from collections.abc import Sequence

import rapier3d as rp

from p3d_physics._engine import Collider, Found, Numbers, Pose
from p3d_physics._rapier_shapes import LARGEST_FLOAT, guarded, shapes_of


class RapierQueries:
    """The part of `RapierEngine` that only asks."""

    _world: rp.PhysicsWorld
    _handles: dict[int, rp.RigidBodyHandle]

    @guarded
    def cast(self, origin: Numbers, way: Numbers, within: float, skip: Sequence[int]) -> Found | None:
        ray = rp.Ray([*origin], [*way])
        hit = self._world.query_pipeline.cast_ray_and_get_normal(ray, within, True, self._solids_but(skip))
        if hit is None:
            return None
        point = [start + step * hit[1].toi for start, step in zip(origin, way, strict=True)]
        return Found(self._slot_of(hit[0]), hit[1].toi, point, hit[1].normal.to_tuple())

    @guarded
    def sweep(
        self, capsule: Numbers, centre: Numbers, way: Numbers, within: float, gap: float, skip: Sequence[int]
    ) -> Found | None:
        pose, shape = rp.Isometry3.from_translation(*centre), rp.SharedShape.capsule_y(*capsule)
        options = rp.ShapeCastOptions(within, gap, stop_at_penetration=False)
        found = self._world.query_pipeline.cast_shape(pose, [*way], shape, options, self._solids_but(skip))
        if found is None:
            return None
        handle, hit = found
        return Found(
            self._slot_of(handle), hit.time_of_impact, hit.witness1.to_tuple(), hit.normal1.to_tuple()
        )

    @guarded
    def overlapping(self, capsule: Numbers, centre: Numbers, skip: int) -> list[int]:
        pose, shape = rp.Isometry3.from_translation(*centre), rp.SharedShape.capsule_y(*capsule)
        handles: list[rp.ColliderHandle] = []
        self._world.query_pipeline.intersect_shape(pose, shape, handles.append)
        return [slot for slot in map(self._slot_of, handles) if slot != skip]

    def _slot_of(self, handle: rp.ColliderHandle) -> int:
        return self._world.colliders[handle].user_data // 2

    def _solids_but(self, skip: Sequence[int]) -> rp.QueryFilter:
        first, *others = skip
        return rp.QueryFilter(
            rp.QueryFilterFlags.EXCLUDE_SENSORS,
            exclude_rigid_body=self._handles[first],
            predicate=(lambda _, collider: collider.user_data // 2 not in others) if others else None,
        )


class RapierProbe:
    @guarded
    def __init__(self, collider: Collider) -> None:
        self._shapes, self._world = shapes_of(collider), rp.PhysicsWorld()
        for shape in self._shapes.values():
            self._world.add_collider(rp.Collider.new(shape).density(0))
        self._world.update_query_pipeline()

    @guarded
    def cast(self, origin: Numbers, direction: Numbers, within: float) -> tuple[float, Numbers] | None:
        ray = rp.Ray([*origin], [*direction])
        hit = self._world.query_pipeline.cast_ray_and_get_normal(ray, min(within, LARGEST_FLOAT), True)
        return None if hit is None else (hit[1].toi, hit[1].normal.to_tuple())

    @guarded
    def inertia(self) -> tuple[float, Numbers, Pose]:
        found = self._shapes[0].mass_properties(1)
        axes = (*found.principal_inertia_local_frame.to_tuple(), *found.local_com.to_tuple())
        return found.mass, found.principal_inertia.to_tuple(), axes
