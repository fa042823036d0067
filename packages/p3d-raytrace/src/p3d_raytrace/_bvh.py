"""Bounding volume hierarchies (BVH): one for each mesh, and a top-level one over a view's instances."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Mesh
from p3d_cpu.records import address, aligned
from p3d_cpu.uploads import mesh_arrays
from p3d_raytrace._kernels.layout import LEAF, NODE, WIDTH, Build
from p3d_raytrace._stages import kernels
from p3d_raytrace._supervise import supervise

# A smaller BVH is built too quickly for anyone to interrupt it.
_FEWEST_SUPERVISED = 50_000


class Bvh(NamedTuple):
    nodes: NDArray[np.uint8]
    leaves: NDArray[np.uint8]
    planes: NDArray[np.float32]
    """(triangles, 4), as in `Build`."""


def build_bvh(
    corners: NDArray[Any],
    boxes: NDArray[Any] | None = None,
    owners: NDArray[np.int32] | None = None,
    faces: NDArray[np.int32] | None = None,
) -> Bvh:
    """A BVH over triangles (T, 3, 3). The top level also has instances, with `boxes` (N, 2, 3) and `owners`."""
    corners = np.ascontiguousarray(corners, np.float32)
    triangles, instances = len(corners), 0 if boxes is None else len(boxes)
    count = triangles + instances
    items = np.zeros((count, 2, 4), np.float32)
    if boxes is not None:
        items[triangles:, :, :3] = boxes * [[1], [-1]]
    # A node has eight children, or else only leaves that hold more than one could.
    most_nodes = count // (WIDTH - 1) + triangles // (WIDTH + 1) + instances // 2 + 2
    arrays: dict[str, Any] = {
        "corners": corners,
        "planes": np.empty((triangles, 4), np.float32),
        "faces": faces,
        "owners": owners,
        "boxes": items,
        "order": np.arange(count, dtype=np.int32),
        "nodes": np.empty((most_nodes, NODE), np.float32),
        "waiting": np.empty((most_nodes, 3), np.int32),
        "spans": np.empty((triangles + 1, 2), np.int32),
        "stop": np.zeros(1, np.int32),
    }
    job = np.zeros(1, Build.dtype())
    job["triangle_count"], job["count"] = triangles, count
    for name, array in arrays.items():
        job[name] = address(array)
    if count < _FEWEST_SUPERVISED:
        kernels()["build_nodes"](address(job))
    else:
        supervise(lambda _: kernels()["build_nodes"](address(job)), 1, arrays["stop"])
    nodes, leaves = aligned(4 * NODE * job["node_count"][0]), aligned(4 * LEAF * job["leaf_count"][0])
    nodes[:] = arrays["nodes"].view(np.uint8).ravel()[: len(nodes)]
    job["leaves"] = address(leaves)
    kernels()["fill_leaves"](address(job))
    return Bvh(nodes, leaves, arrays["planes"])


class Emitter(NamedTuple):
    """What light sampling needs to pick points on a glowing mesh. `shares` is the CDF of its faces' areas."""

    shares: NDArray[np.float64]
    area: float
    facing: NDArray[np.float64]
    """(3, 3): the mean of normal ⊗ normal, which tells how a stretch changes the area."""


class MeshBvh:
    """A mesh's arrays, with its BVH."""

    def __init__(self, mesh: Mesh) -> None:
        record, self.arrays = mesh_arrays(mesh)
        self.face_count = len(self.arrays["faces"])
        self.bvh = build_bvh(self.corners())
        low, high = mesh.bounds
        self.box = np.array([(low + high) / 2, (high - low) / 2])
        """The centre, and half the size."""
        self.fields = {"mesh": record, "planes": address(self.bvh.planes), "face_count": self.face_count}
        self.size = sum(
            array.nbytes
            for array in [*self.arrays.values(), self.bvh.nodes, self.bvh.leaves, self.bvh.planes]
        )

    def corners(self) -> NDArray[np.float32]:
        return self.arrays["positions"].take(self.arrays["faces"], axis=0)

    @cached_property
    def emitter(self) -> Emitter:
        a, b, c = self.corners().astype(np.float64).swapaxes(0, 1)
        areas, normals = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2, self.bvh.planes[:, :3]
        running = np.concatenate([[0], areas.cumsum()])
        whole = running[-1] or 1
        return Emitter(
            running / whole, running[-1], np.einsum("f,fi,fj->ij", areas / whole, normals, normals)
        )
