"""`Model`: a shape with named nodes, cameras and animation clips."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from p3d_core import checks
from p3d_core._animation.rig import Rig, Rigged
from p3d_core._animation.skeleton import Skeleton
from p3d_core._geometry.arrays import Doubles, unit_rows
from p3d_core._geometry.camera import Camera
from p3d_core._geometry.lazy_transform import LazyTransform, matrix_of
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.appearance import Appearance
from p3d_core._scene.nodes import Group, Node
from p3d_core._scene.shape3d import Shape3d, assemble

_MOST_LISTED = 20
_NO_NODES = np.zeros(0, np.intp)
_UNRIGGED = Rigged(Rig(Skeleton({}, _NO_NODES, np.zeros((0, 3, 4)), _NO_NODES, np.zeros(0), ()), (), ()))


class Model(Shape3d):
    """A shape from `load_model`, with the animation clips, named nodes and cameras of its file.

    It stands in its rest pose until `pose` gives it another. Moving, turning, scaling or painting it gives a
    model again, whose joints and cameras have followed.
    """

    __slots__ = ()

    if TYPE_CHECKING:

        def _changed(self, *arguments: Any, **keywords: Any) -> Model: ...

        move = move_x = move_y = move_z = scale = transform = point_at = _changed
        rotate = rotate_x = rotate_y = rotate_z = rotate_about = _changed
        fade = tint = shiny = glassy = glowing = material = tag = _changed

    @property
    def clips(self) -> dict[str, float]:
        """The name of each animation clip and its length in seconds, in the file's order."""
        return {clip.name: clip.seconds for clip in self._rigged.rig.skeleton.clips}

    @property
    def joints(self) -> tuple[str, ...]:
        """The names of all its nodes, which `joint` and `part` take."""
        return tuple(self._rigged.rig.skeleton.names)

    @property
    def cameras(self) -> tuple[Camera, ...]:
        """The cameras of the file, where they stand in this pose. One that is scaled to nothing is left out."""
        # glTF's cameras ignore the scales of their nodes, but must follow that of the whole model.
        size = math.hypot(*matrix_of(self._m)[2::4])
        found = [_placed(camera, self._matrix(node), size) for node, camera in self._rigged.rig.cameras]
        return tuple(filter(None, found))

    def pose(
        self,
        clip: str | int,
        time: float,
        *,
        loop: bool = True,
        mix: tuple[str | int, float, float] | None = None,
    ) -> Model:
        """The model `time` seconds into a clip, which is a name in `clips` or a number from 0.

        The clip repeats, or with `loop=False` holds its last pose. `mix=(clip, time, share)` blends towards a second
        clip, from a share of 0 to 1. A pose is cheap to make and to keep, and shares the model's faces and textures.

        >>> trotting = fox.pose("Walk", computer.time, mix=("Run", computer.time, 0.5))  # doctest: +SKIP
        """
        rig, loop = self._rigged.rig, loop is True or checks.flag("pose", "loop", loop)
        first = _instant(rig, "", clip, time, loop)
        if mix is None:
            return model_of(Rigged(rig, (*first, 0, 0.0, 0.0)), self._m, self._appearance)
        if not isinstance(mix, tuple | list) or len(mix) != 3:
            raise TypeError(f"pose: mix must be (clip, time, share), got {checks.describe(mix)}")
        second = _instant(rig, " of mix", mix[0], mix[1], loop)
        share = checks.fraction("pose", "the share of mix", mix[2])
        return model_of(Rigged(rig, (*first, *second, share)), self._m, self._appearance)

    def part(self, name: str) -> Shape3d:
        """The node of this name with all that hangs from it, as a shape, where it stands in this pose.

        >>> wheel = car.part("Wheel")  # doctest: +SKIP
        """
        rigged = self._rigged
        below = rigged.rig.skeleton.below(self._number("part", name))
        shapes = compress(rigged.children, [below[piece.node] for piece in rigged.rig.pieces])
        return assemble(Group(tuple(shapes)), self._m, self._appearance)

    def joint(self, name: str) -> Doubles:
        """The 4×4 matrix of the node of this name, in this pose. A shape that it transforms goes with the node.

        >>> armed = [hero, sword.transform(hero.joint("Hand"))]  # doctest: +SKIP
        """
        return self._matrix(self._number("joint", name))

    @property
    def _rigged(self) -> Rigged:
        return self._node if type(self._node) is Rigged else _UNRIGGED

    def _number(self, function: str, name: str) -> int:
        names = self._rigged.rig.skeleton.names
        if checks.instance(function, "name", name, str, "the name of a node") not in names:
            raise ValueError(
                f"{function}: the model has no node {name!r}{_choices(name, names, 'named nodes')}"
            )
        return names[name]

    def _matrix(self, node: int) -> Doubles:
        outer, rigged = np.reshape([*matrix_of(self._m), 0, 0, 0, 1], (4, 4)), self._rigged
        with np.errstate(all="ignore"):
            matrix: Doubles = outer @ rigged.rig.posture(rigged.moment).worlds[node, 0]
        matrix[3] = 0, 0, 0, 1
        return matrix

    def __reduce__(self) -> tuple[Any, ...]:
        return model_of, (self._node, self._m, self._appearance)


def model_of(node: Node, m: LazyTransform, look: Appearance) -> Model:
    model = Model()
    model._node, model._m, model._appearance = node, m, look
    return model


def _staying_a_model(method: Callable[..., Shape3d]) -> Callable[..., Shape3d]:
    @functools.wraps(method)
    def changed(*arguments: Any, **keywords: Any) -> Shape3d:
        shape = method(*arguments, **keywords)
        shape.__class__ = Model
        return shape

    return changed


# The other methods go through these, which name `Shape3d` outright because that is quicker for all other shapes.
for _name in ("move", "rotate", "scale", "fade", "tint", "tag", "_transformed", "_finished"):
    setattr(Model, _name, _staying_a_model(getattr(Shape3d, _name)))


def _instant(rig: Rig, whose: str, clip: object, time: object, loop: bool) -> tuple[int, float]:
    """The number of a clip, and a time within it."""
    clips, names = rig.skeleton.clips, rig.clip_numbers
    if isinstance(clip, str):
        number = names.get(clip, -1)
    elif isinstance(clip, int | np.integer) and not isinstance(clip, bool):
        number = int(clip)
    else:
        raise TypeError(f"pose: the clip{whose} must be a name or a number, got {checks.describe(clip)}")
    if not 0 <= number < len(clips):
        raise ValueError(
            f"pose: the model has no clip {checks.describe(clip)}{_choices(str(clip), names, 'clips')}"
        )
    at, seconds = checks.finite("pose", f"the time{whose}", time), clips[number].seconds
    return number, at % seconds if loop and seconds else min(max(at, 0.0), seconds)


def _choices(word: str, names: Iterable[str], kind: str) -> str:
    """The end of a message about a name that is not among these."""
    known = list(names)
    listed = ", ".join(map(repr, known[:_MOST_LISTED])) + ", ..." * (len(known) > _MOST_LISTED)
    return f"{checks.suggestion(word, known) or '.'} " + (
        f"Its {kind} are {listed}" if known else f"It has no {kind}"
    )


def _placed(camera: Camera, matrix: Doubles, size: float) -> Camera | None:
    _, up, back, eye = matrix[:3].T
    up, back = unit_rows(up), unit_rows(back) * size
    if not (np.isfinite(matrix).all() and up.any() and (eye - back != eye).any()):
        return None
    near, far = (None if each is None else each * size for each in (camera.near, camera.far))
    return replace(
        camera,
        eye=Vec3(*eye),
        target=Vec3(*eye - back),
        up=Vec3(*up),
        ortho=camera.ortho * size,
        near=near,
        far=far,
    )
