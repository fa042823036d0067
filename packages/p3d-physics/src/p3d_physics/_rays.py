"""Rays. They need no running engine, so an old or just edited world answers as quickly as the newest."""

from collections.abc import Container

import numpy as np

import p3d
from p3d_physics._adapter import probe_of
from p3d_physics._engine import POSITION, TURN, Numbers, Probe
from p3d_physics._poses import inverse, to_local, turned
from p3d_physics._state import State
from p3d_physics._walker import Walker

# A ray that starts this near a surface starts on it.
_SKIN = 1e-4


def nearest_hit(state: State, ray: p3d.Ray, within: float, ignored: Container[int]) -> p3d.Hit | None:
    """Bodies are tried in the order in which the ray enters the balls around them."""
    slots, reaches = state.roster.solid
    offsets = state.motions[slots, POSITION] - np.array(ray.origin)
    along = offsets @ ray.direction
    depths = reaches**2 - (np.einsum("ni,ni->n", offsets, offsets) - along**2)
    crossed = np.flatnonzero((depths >= 0) & (along + reaches >= 0))
    entries = along[crossed] - np.sqrt(depths[crossed])
    hit = None
    for entry, slot in sorted(zip(entries.tolist(), slots[crossed].tolist(), strict=True)):
        if entry > within:
            break
        if slot in ignored:
            continue
        body, pose = state.roster.bodies[slot], state.pose(slot)
        if isinstance(body, Walker) and body._holds(ray.origin - pose[POSITION]):
            continue
        # Starting near the body spares the engine's short floats a long way.
        skipped = max(entry, 0.0)
        origin = to_local(pose, ray.origin + ray.direction * skipped)
        found = _cast(
            probe_of(body._collider), origin, turned(inverse(pose[TURN]), ray.direction), within - skipped
        )
        if found is not None and skipped + found[0] <= within:
            within, normal = skipped + found[0], turned(pose[TURN], found[1]).normalized()
            normal = -normal if normal.dot(ray.direction) > 0 else normal
            hit = p3d.Hit(ray.origin + ray.direction * within, normal + (0, 0, 0), within, body.tag)  # noqa: RUF005
    return hit


def _cast(probe: Probe, origin: p3d.Vec3, direction: p3d.Vec3, within: float) -> tuple[float, Numbers] | None:
    """From a surface, a ray that leaves it does not hit it, and one that enters it does. From inside, none does."""
    for shift in (0.0, _SKIN, -_SKIN):
        found = probe.cast(origin + direction * shift, direction, within + _SKIN)
        if found is None:
            return None
        if found[0] > (_SKIN if shift == 0 else 0):
            return max(found[0] + shift, 0.0), found[1]
    return None
