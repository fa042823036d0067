"""Shapes and poses as Rapier takes them, and the guard around each call to it."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import rapier3d as rp

from p3d_physics._engine import ORIGIN, Collider, Convex, Pose, failure

P = ParamSpec("P")
T = TypeVar("T")

LARGEST_FLOAT = 3e38

_shapes: WeakKeyDictionary[Collider, dict[int, rp.SharedShape]] = WeakKeyDictionary()


def guarded(function: Callable[P, T]) -> Callable[P, T]:
    """A panic in Rust is no `Exception`, so it would pass every handler of a game and of the game loop."""

    @functools.wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except BaseException as error:
            if isinstance(error, rp.RapierError) or type(error).__name__ == "PanicException":
                raise failure(error) from None
            raise

    return guarded


def isometry(pose: Pose) -> rp.Isometry3:
    return rp.Isometry3([*pose[4:]], [*pose[:4]])


def shapes_of(collider: Collider) -> dict[int, rp.SharedShape]:
    """Its solids as 0, and its mesh as 1."""
    if collider not in _shapes:
        shapes, solids = {}, collider.solids
        if len(solids) == 1 and solids[0].pose == ORIGIN:
            shapes[0] = _convex(solids[0])
        elif solids:
            shapes[0] = rp.SharedShape.compound([(isometry(each.pose), _convex(each)) for each in solids])
        if collider.mesh is not None:
            shapes[1] = rp.SharedShape.trimesh(*collider.mesh, rp.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED)
        _shapes[collider] = shapes
    return _shapes[collider]


def _convex(solid: Convex) -> rp.SharedShape:
    if solid.kind == "hull":
        return rp.SharedShape.convex_hull(solid.size)
    shape: rp.SharedShape = getattr(rp.SharedShape, solid.kind.replace("capsule", "capsule_y"))(*solid.size)
    return shape
