"""Batches: a mesh, and the places where it is drawn."""

import math
import struct
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from p3d_core._frame.bitmap import Sampler
from p3d_core._geometry import affine
from p3d_core._geometry.aligned import FEWEST_ALIGNED, Aligned, box_around, chosen
from p3d_core._geometry.arrays import Array, Doubles, Flags, Floats, Indices, content_key, sealed
from p3d_core._geometry.cached import cached_property
from p3d_core._geometry.marks import Marks
from p3d_core._geometry.mesh import Mesh
from p3d_core._surface.material import Material

Blend = Literal["opaque", "cutout", "blend", "add"]

# Hashing more instances than this would cost more than uploading them again.
_MOST_HASHED = 1024
BOX = struct.Struct("6d")


@dataclass(frozen=True, eq=False)
class Instances:
    """The copies of a mesh, in drawing order. The arrays are contiguous, read-only and finite."""

    matrices: Doubles
    """float64 (N, 3, 4), N > 0. One with a negative determinant mirrors, so its front faces run clockwise."""
    colors: Floats
    """float32 (N, 4): red, green, blue and straight alpha, from 0 to 1."""

    @cached_property
    def aligned(self) -> Aligned | None:
        """The same transforms in a shorter form, if they have one: billboards always do.

        Each copy is scaled by its column of `scales`, (3, N) or (1, N), multiplied by the shared (3, 3) `axes`, and
        moved by its column of `places`, (3, N). `matrices` is then worked out only when it is read.
        """
        return None

    @cached_property
    def key(self) -> str:
        """Stays the same while the arrays do, and names no others in any process."""
        return (
            content_key(self.matrices, self.colors) if len(self.colors) <= _MOST_HASHED else uuid.uuid4().hex
        )

    def _box_of(self, mesh: Mesh) -> list[float]:
        """The centre and the half size of a box around all copies of a mesh."""
        if self is ONCE:
            return mesh._box
        box = self._boxes.get(mesh.key)
        if box is None:
            if copies := self._if_many():
                box = box_around(copies, mesh._box)
            else:
                box = affine.box_of_copies(self.matrices, mesh._box)
            self._boxes[mesh.key] = box
        return box

    def _if_many(self) -> Aligned | None:
        return self.aligned if len(self.colors) >= FEWEST_ALIGNED else None

    def _rows(self, rows: Array) -> "Instances":
        """Those with these numbers, in this order."""
        copies = chosen(self.aligned, rows) if self.aligned else self.matrices.take(rows, axis=0)
        return instances_of(copies, self.colors.take(rows, axis=0))

    def _are_finite(self) -> bool:
        if copies := self._if_many():
            return math.isfinite(sum(box_around(copies, [0, 0, 0, 1, 1, 1])))
        # For a few instances, counting is quicker than `all`.
        return bool(np.count_nonzero(np.isfinite(self.matrices)) == self.matrices.size)

    @cached_property
    def _boxes(self) -> dict[str, list[float]]:
        return {}

    def _by_alpha(self) -> tuple["Instances | None", "Instances | None", bool]:
        """The solid ones, the translucent ones, and whether some were not finite. Unseen ones are dropped."""
        solid, translucent, bad = self._sorted
        return self if solid == "all" else solid, self if translucent == "all" else translucent, bad

    @cached_property
    def _sorted(self) -> tuple["_Some", "_Some", bool]:
        # "all" stands for `self`, since a cycle would keep large arrays until the next garbage collection.
        def some(kept: Flags) -> _Some:
            if kept.all():
                return "all"
            return self._rows(np.flatnonzero(kept)) if kept.any() else None

        alpha, bad = self.colors[:, 3], not self._are_finite()
        if bad:
            alpha = np.where(np.isfinite(self.matrices).all(axis=(1, 2)), alpha, 0)
        elif not np.count_nonzero(alpha != 1):
            return "all", None, False
        return some(alpha == 1), some((alpha > 0) & (alpha < 1)), bad


_Some = Instances | Literal["all"] | None


class _AlignedInstances(Instances):
    @cached_property
    def matrices(self) -> Doubles:
        assert self.aligned
        return self.aligned.matrices()


def instances_of(transforms: Doubles | Aligned, colors: Array) -> Instances:
    if not isinstance(transforms, Aligned):
        return Instances(sealed(transforms, np.float64), sealed(colors, np.float32))
    instances = object.__new__(_AlignedInstances)
    vars(instances).update(aligned=transforms, colors=sealed(colors, np.float32))
    return instances


ONCE = instances_of(affine.IDENTITY_MATRIX[None], np.ones((1, 4)))


@dataclass(frozen=True, eq=False)
class Batch:
    """One draw call. A pixel's colour is that of the instance × the mesh's × the texture's, then lit.

    A batch that did not change is mostly the same object in the next frame, and in each view that shows it.
    """

    mesh: Mesh
    texture: Sampler | None
    material: Material
    instances: Instances
    transform: Doubles
    """float64 (3, 4), applied after each instance's matrix. Moving a cached shape changes only this."""
    blend: Blend = "opaque"
    """`"opaque"` ignores alpha. `"cutout"` is opaque where alpha is at least a half, and absent elsewhere;
    but see `Sampler` for a texture that shrinks.
    `"blend"` mixes by alpha. `"add"` adds colour × alpha, and to the frame's alpha the largest channel of
    that; fog dims it, but adds no colour. These two test depth, but write none."""
    order: Indices | None = None
    """uint32: if given, only these rows of `mesh.faces` are drawn, in this order."""
    billboard: bool = False
    """Whether each four vertices are a rectangle that was turned about its centre to face the camera. Only a
    viewer that moves the camera itself needs to know."""
    material_maps: tuple[tuple[str, Sampler], ...] = ()
    """The material's own textures, each with its slot. `maps` has them too."""
    depth_layer: int = 0
    """Of faces that lie in one plane, that of the higher layer shows. A rasterizer draws each layer nearer by a
    little more than its own rounding, as a polygon offset does. Shadows ignore it."""
    marks: Marks | None = None
    """Points or lines, which are drawn unlit in place of `mesh`. That is then one triangle with no area, across
    their box. Only a backend with the feature `"marks"` is handed any."""
    triangle_count: int = field(init=False)
    """Over all instances."""

    def __post_init__(self) -> None:
        faces = len(self.mesh.faces if self.order is None else self.order)
        object.__setattr__(self, "triangle_count", faces * len(self.instances.colors))

    @property
    def mark_count(self) -> int:
        """Its points or segments, over all instances."""
        return 0 if self.marks is None else len(self.marks.positions) * len(self.instances.colors)

    @property
    def maps(self) -> dict[str, Sampler]:
        """All its textures, by their names in `MAP_SLOTS`. `"color"` is `texture`."""
        return (
            dict(self.material_maps)
            if self.texture is None
            else {"color": self.texture, **dict(self.material_maps)}
        )

    def _with_maps(self, maps: Mapping[str, Sampler]) -> "Batch":
        others = tuple([(slot, sampler) for slot, sampler in maps.items() if slot != "color"])
        return replace(self, texture=maps.get("color"), material_maps=others)

    @property
    def exponent(self) -> float:
        """The Blinn-Phong exponent, which n·h is raised to for a highlight, from the material's roughness."""
        return 2 / max(self.material.roughness, 1e-6) ** 2 - 2

    def matrices(self) -> Doubles:
        """float64 (N, 3, 4): from the mesh's space to the world, for each instance."""
        if self.transform is affine.IDENTITY_MATRIX:
            return self.instances.matrices
        return affine.compose_arrays(self.transform, self.instances.matrices)

    @cached_property
    def _box(self) -> bytes:
        """Six doubles: the centre and the half size of a box around it, in the world."""
        box = self.instances._box_of(self.mesh)
        moved = self.transform is not affine.IDENTITY_MATRIX
        return BOX.pack(*(affine.box_of_copies(self.transform[None], box) if moved else box))

    def faces(self) -> Indices:
        """uint32 (F, 3): the triangles to draw, in order."""
        return self.mesh.faces if self.order is None else self.mesh.faces.take(self.order, axis=0)
