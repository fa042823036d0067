"""A mesh with a skin or morph targets, and the meshes that poses make of it."""

from collections import deque
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

import numpy as np

from p3d_core._animation.skeleton import Posture
from p3d_core._geometry import affine
from p3d_core._geometry.arrays import Array, Doubles, Floats, content_key, extent, sealed
from p3d_core._geometry.cached import cached_property
from p3d_core._geometry.deformer import Deformer, Uncached
from p3d_core._geometry.mesh import Deformation, Mesh, make_mesh

# Vertices this many times the mesh's size from their origin would lose their detail in float32.
_FAR = 512


@dataclass(frozen=True, eq=False)
class Deformable(Uncached):
    mesh: Mesh
    """Before any joint has moved it. Its faces use every vertex."""
    deformer: Deformer
    nodes: Array | None
    """(J,): the node of each joint, the most followed first; or `None` if it has no skin."""
    inverse_binds: Doubles
    """(J, 4, 4): from the mesh's space to each joint's."""
    weights: Doubles
    """(T,): the morph weights that `mesh` has already."""

    def joint_matrices(self, posture: Posture) -> Doubles:
        """(N, J, 3, 4)."""
        if self.nodes is None:
            return np.broadcast_to(affine.IDENTITY_MATRIX, (len(posture.values), 1, 3, 4))
        # One product for each joint is far quicker than one for each joint of each pose.
        rows = posture.worlds.take(self.nodes, axis=0).reshape(len(self.nodes), -1, 4) @ self.inverse_binds
        matrices: Doubles = rows.reshape(len(self.nodes), -1, 4, 4)[:, :, :3].swapaxes(0, 1)
        return matrices

    def added_weights(self, posture: Posture, column: int) -> Doubles:
        """(N, T), from the skeleton's values that start at `column`."""
        return posture.values[:, column : column + len(self.weights)] - self.weights

    def can_join(self, matrices: Doubles) -> bool:
        """Whether these poses can be one mesh: they lie near each other, and all or none are mirrored."""
        leading = matrices[:, 0]
        flips = np.linalg.det(leading[..., :3]) < 0
        return bool((flips == flips[0]).all() and self._near(leading, leading[0, :, 3]).all())

    def posed(self, matrices: Doubles, weights: Doubles) -> tuple[Mesh, Doubles]:
        """One mesh with a copy for each pose, and the (3, 4) transform that places it."""
        place, leading = np.eye(3, 4), matrices[:1, 0]
        if not self._near(leading, np.zeros(3))[0]:
            place[:, 3] = leading[0, :, 3]
            matrices = matrices - (place - affine.IDENTITY_MATRIX)
        if np.linalg.det(leading[0, :, :3]) < 0:
            # Renderers know the faces of a mirrored instance to run the other way, but not those of a mirrored skin.
            place[0, 0] = -1
            matrices = matrices * [[-1], [1], [1]]
        joints, added = sealed(matrices, np.float32), sealed(weights, np.float32)
        key = f"{self._key} {content_key(joints, added)}"
        mesh = self._made.get(key) or self._made.setdefault(key, self._deformed(key, joints, added))
        self._latest.append(mesh)
        return mesh, place

    def _near(self, leading: Doubles, origin: Doubles) -> Array:
        sizes = np.abs(leading[..., :3]).max(axis=(1, 2)) * self._reach
        near: Array = np.abs(leading[..., 3] - origin).max(axis=1) <= _FAR * sizes
        return near

    def _deformed(self, key: str, matrices: Floats, weights: Floats) -> Mesh:
        rest = self._repeated(len(matrices))
        positions, normals = self.deformer.moved(matrices, weights)
        bounds = extent(positions)
        if not (np.isfinite(bounds).all() and (normals is None or np.isfinite(normals).all())):
            attributes = rest.attributes | ({} if normals is None else {"normals": normals})
            return make_mesh(positions, rest.faces, polygons=rest.polygons, **attributes)
        normals = None if normals is None else sealed(normals, np.float32)
        mesh = replace(rest, positions=sealed(positions, np.float32), normals=normals)
        # These would otherwise be worked out from all its arrays, in every frame.
        vars(mesh).update(
            deformation=Deformation(rest, self.deformer, matrices, weights),
            key=key,
            bounds=bounds,
            _points=mesh.positions,
            _translucent=self.mesh._translucent,
            _uvs_overflow=self.mesh._uvs_overflow,
        )
        return mesh

    def _repeated(self, count: int) -> Mesh:
        mesh = self.mesh if count == 1 else self._made.get(count)
        if mesh is None:
            one, copies = self.mesh, np.arange(count)[:, None]
            polygons = None if one.polygons is None else one.polygons + copies * (int(one.polygons[-1]) + 1)
            arrays = {"positions": one.positions, **one.attributes}
            mesh = self._made[count] = replace(
                one,
                faces=sealed((one.faces.ravel() + copies * len(one.positions)).reshape(-1, 3), np.uint32),
                polygons=None if polygons is None else sealed(polygons.ravel(), np.uint32),
                **{name: sealed(np.tile(own, (count, 1)), np.float32) for name, own in arrays.items()},  # type: ignore[arg-type]
            )
        return mesh

    @cached_property
    def _key(self) -> str:
        return f"{self.mesh.key[:20]}{self.deformer.key[:20]}"

    @cached_property
    def _reach(self) -> float:
        return float(np.abs(self.mesh.bounds).max())

    @cached_property
    def _made(self) -> WeakValueDictionary[str | int, Mesh]:
        """The meshes that something still holds, as the last frame does: poses by key, and repeats by count."""
        return WeakValueDictionary()

    @cached_property
    def _latest(self) -> deque[Mesh]:
        """Holds a few, so that a pose which is measured, picked and drawn is skinned once."""
        return deque(maxlen=4)


def make_deformable(
    mesh: Mesh, deformer: Deformer, nodes: Array | None, inverse_binds: Doubles, weights: Doubles
) -> Deformable:
    """Equal vertices are welded, and those of one joint put together, since both make skinning quicker."""
    rows = numbers = np.arange(len(mesh.positions))
    targets = deformer.position_targets, deformer.normal_targets
    if len(rows) > len(mesh.faces):
        columns = [
            mesh.positions,
            *mesh.attributes.values(),
            deformer.joints.view(np.float32),
            deformer.shares,
        ]
        table = np.hstack(columns + [each for own in targets if own is not None for each in own])
        whole_rows = np.ascontiguousarray(table).view(f"V{table[0].nbytes}").ravel()
        _, rows, numbers = np.unique(whole_rows, return_index=True, return_inverse=True)
    order = np.lexsort((rows, deformer.joints[rows, deformer.shares[rows].argmax(axis=1)]))
    rows, numbers = rows[order], order.argsort()[numbers]
    totals = np.bincount(deformer.joints.ravel().astype(np.intp), deformer.shares.ravel())
    by_use = np.argsort(-totals, kind="stable")
    used, shares = by_use[: np.count_nonzero(totals)], deformer.shares[rows]
    arrays = {"positions": mesh.positions, **mesh.attributes}
    mesh = replace(
        mesh,
        faces=sealed(numbers[mesh.faces], np.uint32),
        **{name: sealed(own[rows], np.float32) for name, own in arrays.items()},  # type: ignore[arg-type]
    )
    deformer = Deformer(
        mesh.positions,
        mesh.normals,
        sealed(np.where(shares > 0, by_use.argsort()[deformer.joints[rows]], 0), np.uint32),
        sealed(shares, np.float32),
        *[None if own is None else sealed(own[:, rows], np.float32) for own in targets],
    )
    return Deformable(mesh, deformer, None if nodes is None else nodes[used], inverse_binds[used], weights)
