"""Keeping a camera out of a world's walls."""

import itertools
import math
from dataclasses import replace
from typing import cast

import p3d
from p3d_kits._collision import Obstacles, World

MARGIN = 0.3
# The near plane is kept clear for screens up to this shape.
_WIDEST = p3d.Screen(3200, 900)
_AROUND = [
    p3d.Vec3(*way).normalized()
    for way in itertools.product((-1.0, 0.0, 1.0), repeat=3)
    if sum(map(abs, way)) in (1, 3)
]


def kept_clear(
    function: str, camera: p3d.Camera, world: Obstacles | None, subject: p3d.Vec3, margin: float = MARGIN
) -> p3d.Camera:
    """The camera, drawn towards `subject` until it sees that point and has no wall within the margin."""
    if world is None:
        return camera
    if not hasattr(world, "cast"):
        raise TypeError(
            f"{function}: world must be a BoxWorld, Voxels or Physics, got a {type(world).__name__}"
        )
    if not (whole := subject.distance(camera.eye)):
        return camera
    way = (camera.eye - subject) / whole
    reach = hit.distance if (hit := world.cast(p3d.Ray(subject, way), whole)) else whole
    if hasattr(world, "boxes_in"):
        reach = _reach_among_boxes(cast(World, world), subject, way, reach, margin)
    else:
        reach = _reach_by_rays(world, subject, way, reach, margin)
    if reach < whole:
        share = max(reach - 1e-3, reach / 2, 1e-3) / whole
        eye, target = (subject + (point - subject) * share for point in (camera.eye, camera.target))
        camera = replace(camera, eye=eye, target=target)
    return _with_clear_near_plane(camera, world)


def _clearance(gap: float, margin: float) -> float:
    """A wall that is nearer than the margin to the subject itself leaves only that much room to share."""
    return margin if gap > margin else max(gap / 2, 0)


def _reach_among_boxes(world: World, subject: p3d.Vec3, way: p3d.Vec3, reach: float, margin: float) -> float:
    around = [
        [pick(a, b) + side * margin for a, b in zip(subject, subject + way * reach, strict=True)]
        for pick, side in ((min, -1), (max, 1))
    ]
    for low, high in world.boxes_in(*around):
        gap = max(max(a - at, at - b) for at, a, b in zip(subject, low, high, strict=True))
        clear, enters, leaves = _clearance(gap, margin), -math.inf, math.inf
        for start, step, a, b in zip(subject, way, low, high, strict=True):
            first, last = sorted((end - start) / (step or 1e-300) for end in (a - clear, b + clear))
            enters, leaves = max(enters, first), min(leaves, last)
        if 0 < enters < min(leaves, reach):
            reach = enters
    return reach


def _reach_by_rays(world: Obstacles, subject: p3d.Vec3, way: p3d.Vec3, reach: float, margin: float) -> float:
    """Feels round the eye. Every ray starts at the subject, so that a physics world skips the body there."""
    for _ in range(3):
        eye, before = subject + way * reach, reach
        for side in _AROUND:
            # A quarter longer, so that some feeler reaches a wall that faces between them.
            feeler = eye + side * (1.25 * margin) - subject
            hit = world.cast(p3d.Ray(subject, feeler), feeler.length()) if any(feeler) else None
            if hit and (closing := -way.dot(hit.normal)) > 1e-6:
                gap = -feeler.normalized().dot(hit.normal) * hit.distance
                reach = min(reach, (gap - _clearance(gap, margin)) / closing)
        if reach > before - 1e-3:
            break
    return reach


def _with_clear_near_plane(camera: p3d.Camera, world: Obstacles) -> p3d.Camera:
    """A given `near` shrinks where a corner of that plane would be in a wall. The default cuts off nothing."""
    if camera.near is None or camera.ortho:
        return camera
    near, ahead = camera.near, (camera.target - camera.eye).normalized()
    for x, y in itertools.product((-1, -0.5, 0, 0.5, 1), (-1, 1)):
        ray = p3d.ray_at(camera, _WIDEST, x * _WIDEST.right, y * _WIDEST.top)
        depth = ray.direction.dot(ahead)
        if hit := world.cast(ray, near / depth):
            near = max(0.9 * hit.distance * depth, near / 1000)
    return replace(camera, near=near)
