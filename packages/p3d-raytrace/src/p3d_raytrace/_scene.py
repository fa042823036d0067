"""A view's instances under a top-level BVH, relative to the eye, so that float32 is finest near the camera."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d import LimitExceeded, Vec3
from p3d.backend import Batch
from p3d_cpu.records import address
from p3d_cpu.uploads import checked, in_range
from p3d_raytrace._bvh import TopLevel, build_bvh
from p3d_raytrace._draws import Draw, emission_of
from p3d_raytrace._emitter_table import MOST_TABULATED, emitter_table
from p3d_raytrace._kernels import layout

# The triangles of a few small shapes go straight into the top-level BVH. That is quicker than entering each, and
# walls that meet leave no crack, as they share their corners.
_MOST_LOOSE_IN_A_MESH, _MOST_LOOSE_IN_A_BATCH, _MOST_LOOSE = 128, 512, 4096
# So do those of flattened shapes, whatever their number: they have no inverse.
_MOST_FLATTENED = 20_000_000
# Trees of more bytes than this are worth prefetching.
_LARGE = 8_000_000
_FARTHEST = 1e18
# Every hit is tested against each of these boxes.
_MOST_LAYER_BOXES = 16


class Scene:
    """Its `fields` are values for a `layout.View`. It owns every array that they point into."""

    def __init__(self, batches: Sequence[Batch], draws: Sequence[Draw], eye: Vec3, threads: int) -> None:
        self.batches, self.eye, self._draws = batches, eye, draws
        self.has_pbr = any(batch.material.metallic is not None for batch in batches)
        self._records = np.frombuffer(b"".join(draw.record for draw in draws), np.uint8)
        # Of translucent instances the last is on top, so they are listed backwards.
        self._steps = [-1 if draw.flip else 1 for draw in draws]
        matrices = [
            checked("matrices", batch.matrices(), np.float64, -1, 3, 4)[::step]
            for batch, step in zip(batches, self._steps, strict=True)
        ]
        self._counts = np.array([len(each) for each in matrices], np.intp)
        self._starts = self._counts.cumsum() - self._counts
        self._table = np.zeros(self._counts.sum(), layout.Instance.dtype())
        self.fields: dict[str, Any] = {
            "instances": address(self._table),
            "has_added": any(batch.blend == "add" for batch in batches),
            "has_tints": any(batch.blend == "blend" or batch.material.glassy for batch in batches),
        }
        # The columns of each instance's matrix, the last being its place.
        columns = np.concatenate([np.empty((0, 3, 4)), *matrices]).swapaxes(1, 2)
        columns[:, 3] -= eye
        with np.errstate(all="ignore"):
            sizes, flat, mirrored = self._set_transforms(columns)
            self._set_materials()
            self._build_top_level(columns, sizes > 0, flat, mirrored, threads)
            self._bound_layers(columns, sizes > 0)
            self._list_emitters(sizes)
            self._tabulate_emitters()

    def _per_instance(self, values: Any) -> NDArray[Any]:
        """From one value for each batch to one for each instance."""
        return np.repeat(values, self._counts, axis=0)

    def _set_transforms(self, columns: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Fills in the matrices. Returns each normal matrix's scale (0 if unseen), and which are flat and mirrored."""
        table, axes = self._table, columns[:, :3]
        cofactors = np.cross(axes[:, [1, 2, 0]], axes[:, [2, 0, 1]])
        volumes = np.einsum("ni,ni->n", axes[:, 0], cofactors[:, 0])
        sizes = np.abs(cofactors).max(axis=(1, 2))
        sizes[~(np.abs(columns).max(axis=(1, 2)) < _FARTHEST) | (sizes < _FARTHEST**-2)] = 0
        thickness = np.abs(volumes) / sizes
        skewed = np.abs(volumes) < 1e-3 * np.linalg.norm(axes, axis=2).prod(axis=1)
        for name, matrix in (
            ("matrix", axes),
            ("inverse", cofactors.swapaxes(1, 2) / volumes[:, None, None]),
            ("normal_matrix", cofactors / np.where(volumes < 0, -sizes, sizes)[:, None, None]),
        ):
            for k in range(3):
                table[name][:, 4 * k : 4 * k + 3] = matrix[:, k]
        table["place"][:, :3], table["thickness"] = columns[:, 3], thickness
        return sizes, skewed | (thickness < 1e-12 * np.sqrt(sizes)), volumes < 0

    def _set_materials(self) -> None:
        table, draws = self._table, self._draws
        for batch, start, count, step in zip(
            self.batches, self._starts, self._counts, self._steps, strict=True
        ):
            table["tint"][start : start + count] = checked(
                "instance colors", batch.instances.colors, np.float32, count, 4
            )[::step]
        table["draw"] = self._per_instance(
            [address(self._records) + k * layout.Draw.size for k in range(len(draws))]
        )
        table["kind"] = self._per_instance([draw.kind for draw in draws])
        table["flip"] = self._per_instance([draw.flip for draw in draws])
        table["back"] = self._per_instance([not batch.material.two_sided for batch in self.batches])
        table["tree"] = self._per_instance([address(draw.mesh.bvh.tree) for draw in draws])

    def _build_top_level(
        self,
        columns: NDArray[Any],
        seen: NDArray[Any],
        flat: NDArray[Any],
        mirrored: NDArray[Any],
        threads: int,
    ) -> None:
        face_counts = np.array([draw.mesh.face_count for draw in self._draws], np.intp)
        totals = face_counts * self._counts
        small = (face_counts <= _MOST_LOOSE_IN_A_MESH) & (totals <= _MOST_LOOSE_IN_A_BATCH)
        is_loose = seen & (flat | self._per_instance(small & ((totals * small).cumsum() <= _MOST_LOOSE)))
        loose, whole = np.flatnonzero(is_loose), np.flatnonzero(seen & ~is_loose)
        counts = self._per_instance(face_counts)[loose]
        if counts.sum() > _MOST_FLATTENED:
            raise LimitExceeded(
                f"the ray tracer's limit is {_MOST_FLATTENED:,} triangles in shapes that are scaled flat, and "
                f"this view has {counts.sum():,}: leave them a little thickness"
            )
        corners, edges = [np.empty((0, 3, 3))], np.searchsorted(loose, [*self._starts, len(seen)])
        for k in np.flatnonzero(np.diff(edges)).tolist():
            own = columns[loose[edges[k] : edges[k + 1]]]
            points = self._draws[k].mesh.corners().reshape(-1, 3) @ own[:, :3] + own[:, 3:]
            corners.append(points.reshape(-1, 3, 3).clip(-_FARTHEST, _FARTHEST))
        firsts = counts.cumsum() - counts
        faces = (np.arange(counts.sum()) - firsts.repeat(counts)).astype(np.int32)

        boxes = self._boxes(columns, whole, 1e-6)
        owners = np.concatenate([loose.repeat(counts), whole]).astype(np.int32)
        triangles = np.concatenate(corners, dtype=np.float32)
        self._bvh = build_bvh(
            triangles,
            np.arange(3 * len(triangles), dtype=np.int32).reshape(-1, 3),
            threads,
            TopLevel(boxes, owners, faces),
        )
        self._table["loose"][loose] = address(self._bvh.planes) + 16 * firsts
        self._table["back"][is_loose & mirrored] *= -1
        size = self._bvh.tree.nbytes + sum(
            mesh.bvh.tree.nbytes for mesh in {draw.mesh for draw in self._draws}
        )
        self.fields |= {"tree": address(self._bvh.tree), "is_large": size > _LARGE}
        self._loose = triangles, owners[: len(triangles)]

    def _boxes(self, columns: NDArray[Any], chosen: NDArray[Any], padding: float) -> NDArray[Any]:
        """The lowest and highest corners of these instances, padded by a share of their coordinates."""
        own = columns[chosen]
        own_boxes = self._per_instance([draw.mesh.box for draw in self._draws]).reshape(-1, 2, 3)[chosen]
        centres = np.einsum("nj,nji->ni", own_boxes[:, 0], own[:, :3]) + own[:, 3]
        halves = np.einsum("nj,nji->ni", own_boxes[:, 1], np.abs(own[:, :3]))
        halves += padding * (np.abs(centres) + np.abs(own[:, 3]) + halves)
        boxes = np.stack([centres - halves, centres + halves], axis=1)
        # The BVH's builder trusts that no box is NaN.
        return np.where(np.isfinite(boxes), boxes, [[-np.inf], [np.inf]]).clip(-_FARTHEST, _FARTHEST)

    def _bound_layers(self, columns: NDArray[Any], seen: NDArray[Any]) -> None:
        """A few boxes around all instances above the lowest layer. No layers meet outside them."""
        layered = np.flatnonzero(seen & (self._table["kind"] & layout.LAYERED != 0))
        if not len(layered):
            return
        boxes = self._boxes(columns, layered, 1e-5)
        # A flat box needs a thickness, even where it passes through the eye.
        boxes += 1e-5 * np.abs(boxes).max(axis=(1, 2), keepdims=True) * [[-1], [1]]
        groups = np.array_split(boxes, min(len(boxes), _MOST_LAYER_BOXES))
        self._layer_boxes = np.array([(g[:, 0].min(axis=0), g[:, 1].max(axis=0)) for g in groups], np.float32)
        self.fields |= {"layer_boxes": address(self._layer_boxes), "layer_box_count": len(groups)}

    def _list_emitters(self, sizes: NDArray[Any]) -> None:
        """Builds the distribution that picks each glowing or emitting instance in proportion to its power."""
        table, powers, areas = self._table, np.zeros(len(sizes)), np.ones(len(sizes))
        for batch, draw, start, count in zip(
            self.batches, self._draws, self._starts, self._counts, strict=True
        ):
            emission = emission_of(batch)
            if (batch.material.glow or emission) and batch.blend != "add":
                rows, glow = slice(start, start + count), draw.mesh.emitter
                normals, tints = table["normal_matrix"][rows].reshape(-1, 3, 4), table["tint"][rows]
                stretch = np.sqrt(np.einsum("nik,ij,njk->n", normals, glow.facing, normals).clip(0))
                areas[rows] = glow.area * sizes[rows]
                brightness = min(batch.material.glow, _FARTHEST) * tints[:, :3].max(axis=1).astype(float) ** 2
                powers[rows] = areas[rows] * stretch * (brightness + min(emission, _FARTHEST))
        self._emitters = np.flatnonzero(powers > 0).astype(np.int32)
        running = np.concatenate([[0], powers[self._emitters].cumsum()])
        self._shares = running / running[-1]
        table["density"][self._emitters] = np.diff(self._shares) / areas[self._emitters]
        self.fields |= {
            "emitters": address(self._emitters),
            "emitter_shares": address(self._shares),
            "emitter_count": len(self._emitters),
        }

    def _tabulate_emitters(self) -> None:
        """Lists the glowing triangles, if they are few, plain and all in the top-level BVH."""
        corners, owners = self._loose
        if not 0 < len(self._emitters) <= MOST_TABULATED or not self._table["loose"][self._emitters].all():
            return
        numbers = np.searchsorted(self._starts, self._emitters, "right") - 1
        meshes, rows = [self._draws[k].mesh for k in numbers], np.isin(owners, self._emitters)
        if rows.sum() > MOST_TABULATED or not all(self._draws[k].is_plain for k in numbers):
            return
        glows = [in_range(self.batches[k].material.glow) for k in numbers]
        shares = [
            share * np.diff(mesh.emitter.shares)
            for share, mesh in zip(np.diff(self._shares), meshes, strict=True)
        ]
        self._emitter_table = emitter_table(
            corners[rows],
            self._bvh.planes[rows, 3],
            np.concatenate([mesh.bvh.planes[:, :3] for mesh in meshes]),
            self._table[owners[rows]],
            np.repeat(glows, [mesh.face_count for mesh in meshes]),
            np.concatenate(shares),
        )
        if self._emitter_table is not None:
            self.fields |= {
                "emitter_table": address(self._emitter_table),
                "emitter_table_size": len(self._emitter_table),
            }
