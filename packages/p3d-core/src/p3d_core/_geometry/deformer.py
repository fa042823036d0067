"""Morph targets and linear blend skinning, for many poses of one mesh at once."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from p3d_core._geometry import affine
from p3d_core._geometry.arrays import Array, Floats, content_key, unit_rows
from p3d_core._geometry.cached import cached_property

MOST_VERTICES_AT_ONCE = 65_535
"""How many vertices the poses of one call should have together, unless there is only one."""
# Blocks are halved until they have no more weights than the mesh has vertices, within this range. Larger ones would be
# mostly zeros, and BLAS would start threads for their products, which then spin on the cores that the renderer needs.
_WEIGHTS_OF_A_BLOCK, _FEWEST_VERTICES = (256, 8192), 16


class Uncached:
    """A dataclass that is pickled as its fields, without what it has worked out from them."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple([getattr(self, each.name) for each in fields(self)])  # type: ignore[arg-type]


class _Block(NamedTuple):
    """Consecutive vertices, and the few joints that move them."""

    rows: slice
    joints: Array
    shares: Floats
    """(vertices, joints)."""


@dataclass(frozen=True, eq=False)
class Deformer(Uncached):
    """How the V vertices of a mesh move: first by T morph targets, and then with J joints."""

    positions: Floats
    """float32 (V, 3), before either."""
    normals: Floats | None
    joints: Array
    """uint32 (V, I): the joints that each vertex follows. A mesh with no skin has one joint."""
    shares: Floats
    """float32 (V, I): how much it follows each. A row sums to 1."""
    position_targets: Floats | None
    """float32 (T, V, 3): what each target adds at a weight of 1."""
    normal_targets: Floats | None

    @cached_property
    def key(self) -> str:
        """Equal for deformers with equal arrays, in every process."""
        return content_key(*[getattr(self, each.name) for each in fields(self)])

    def moved(self, matrices: Floats, weights: Floats) -> tuple[Floats, Floats | None]:
        """The positions and normals, (N × V, 3), of N poses: (N, J, 3, 4) joint matrices and (N, T) weights."""
        positions = self._skinned("positions", self.position_targets, matrices, weights)
        if self.normals is None:
            return positions, None
        # Each joint's is scaled to the same size, so that the shares alone weigh them.
        cofactors = affine.normal_matrices(matrices.reshape(-1, 3, 4).astype(np.float64)).reshape(-1, 9)
        turns = unit_rows(cofactors).astype(np.float32).reshape(len(matrices), -1, 3, 3)
        return positions, unit_rows(self._skinned("normals", self.normal_targets, turns, weights))

    def _skinned(self, name: str, targets: Floats | None, matrices: Floats, weights: Floats) -> Floats:
        count, width = len(matrices), matrices.shape[-1]
        result = np.empty((count, len(self.positions), 3), np.float32)
        if targets is None or not weights.any():
            # BLAS is several times as fast with the vertices along the rows of its result.
            by_axis = np.ascontiguousarray(matrices.transpose(2, 0, 1, 3))
            planes = np.empty((3, *result.shape[:2]), np.float32)
            for block, basis in zip(self._blocks, self._bases[name], strict=True):
                own = by_axis.take(block.joints, axis=2).reshape(3, count, -1)
                np.matmul(own, basis, out=planes[..., block.rows])
            for axis, plane in enumerate(planes):
                result[..., axis] = plane
            return result.reshape(-1, 3)
        columns = matrices.swapaxes(2, 3)
        morphed = getattr(self, name)[None].repeat(count, axis=0)
        for target in np.flatnonzero(weights.any(axis=0)):
            morphed += weights[:, target, None, None] * targets[target]
        for rows, joints, shares in self._blocks:
            if len(joints) == 1:
                blended = columns[:, joints]
                np.matmul(morphed[:, rows], blended[:, 0, :3], out=result[:, rows])
            else:
                blended = shares @ columns.take(joints, axis=1).reshape(count, len(joints), -1)
                blended = blended.reshape(count, -1, width, 3)
                np.einsum("nvi,nvij->nvj", morphed[:, rows], blended[:, :, :3], out=result[:, rows])
            if width == 4:
                result[:, rows] += blended[:, :, 3]
        return result.reshape(-1, 3)

    @cached_property
    def _blocks(self) -> list[_Block]:
        return list(self._split(0, len(self.positions)))

    def _split(self, start: int, end: int) -> Iterator[_Block]:
        numbers, given = self.joints[start:end], self.shares[start:end]
        rows, slots = np.nonzero(given)
        joints, columns = np.unique(numbers[rows, slots], return_inverse=True)
        least, most = _WEIGHTS_OF_A_BLOCK
        if (end - start) * len(joints) > min(
            max(len(self.positions), least), most
        ) and end - start > _FEWEST_VERTICES:
            yield from self._split(start, (start + end) // 2)
            yield from self._split((start + end) // 2, end)
        else:
            shares = np.zeros((end - start, len(joints)), np.float32)
            np.add.at(shares, (rows, columns), given[rows, slots])
            yield _Block(slice(start, end), joints.astype(np.intp), shares)

    @cached_property
    def _bases(self) -> dict[str, list[Floats]]:
        """Each vertex times each of its shares. Skinning a block is then one product with its joints' matrices."""
        vectors = {"positions": np.column_stack([self.positions, np.ones(len(self.positions), np.float32)])}
        if self.normals is not None:
            vectors["normals"] = self.normals
        return {
            name: [
                (shares[:, :, None] * own[rows, None]).reshape(len(shares), -1).T.copy()
                for rows, _, shares in self._blocks
            ]
            for name, own in vectors.items()
        }
