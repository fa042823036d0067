"""Bounding volume hierarchies (BVH): one for each mesh, and a top-level one over a view's instances."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d import LimitExceeded
from p3d.backend import Mesh
from p3d_cpu.records import address, aligned
from p3d_cpu.uploads import mesh_arrays
from p3d_raytrace._kernels.bvh_layout import (
    LEAF,
    LINE,
    MOST_LINES,
    NODE,
    NUMBERED,
    SHARE,
    WIDTH,
    Build,
    Splitter,
)
from p3d_raytrace._stages import kernels
from p3d_raytrace._supervise import supervise

# A smaller BVH is built too quickly for more threads to help, or for anyone to interrupt it.
_FEWEST_SUPERVISED = 20_000
# A triangle counts as a wall's if its box has this share of the area of the scene's.
_WALL = 1 / 8
_LARGEST_CLUSTER = WIDTH // 2


class Bvh(NamedTuple):
    tree: NDArray[np.uint8]
    planes: NDArray[np.float32]
    """(triangles, 4), as in `Build`."""


class TopLevel(NamedTuple):
    """What the top-level BVH has beside its triangles."""

    boxes: NDArray[Any]
    """(instances, 2, 3)."""
    owners: NDArray[np.int32]
    """The instance of each triangle, and then of each box."""
    faces: NDArray[np.int32]


def _favour_walls(boxes: NDArray[np.float32], triangles: int) -> None:
    """Gives each triangle that is large in its scene half a leaf, so that a wall gets a flat box of its own."""
    extents = np.concatenate([boxes[:triangles], boxes.min(axis=0, keepdims=True)])[:, :, :3].sum(
        axis=1, dtype=float
    )
    areas = np.einsum("ni,ni->n", extents, np.roll(extents, 1, axis=1))
    boxes[:triangles, 1, 3] = np.where(areas[:-1] > _WALL * areas[-1], WIDTH // 2, 1)


def _close_gaps(boxes: NDArray[np.float32], counts: NDArray[np.int32]) -> int:
    """Moves the clusters of all shares to the front, and returns how many there are."""
    end = 0
    for share, count in enumerate(counts.tolist()):
        boxes[end : end + count] = boxes[share * SHARE :][:count]
        end += count
    return end


def build_bvh(
    positions: NDArray[np.float32], corners: NDArray[Any], threads: int, top: TopLevel | None = None
) -> Bvh:
    """A BVH over triangles, whose `corners` (T, 3) are 32-bit indices of `positions`. Both are contiguous."""
    triangles, instances = len(corners), len(top.boxes) if top else 0
    count = triangles + instances
    boxes = aligned(32 * count).view(np.float32).reshape(count, 2, 4)
    if top:
        boxes[triangles:, :, :3], boxes[triangles:, 1, 3] = top.boxes * [[1], [-1]], WIDTH
        boxes.view(np.int32)[triangles:, 0, 3] = NUMBERED + np.arange(triangles, count)
    # A node has eight children, or else only leaves that hold more than one could.
    most_nodes = count // (WIDTH - 1) + triangles // (WIDTH + 1) + (count // 2 if top else 0) + 2
    node_count, leaf_count, ticket, stop = np.array([[1], [1], [0], [0]], np.int32)
    arrays: dict[str, Any] = {
        "positions": positions,
        "corners": corners,
        "planes": np.empty((triangles, 4), np.float32),
        "faces": top and top.faces,
        "owners": top and top.owners,
        "boxes": boxes,
        "cluster_counts": np.empty(-(-triangles // SHARE), np.int32),
        "nodes": np.empty((most_nodes, NODE), np.float32),
        "node_spans": np.empty((most_nodes, 2), np.int32),
        "leaf_spans": np.empty((triangles + 1, 2), np.int32),
        "node_count": node_count,
        "leaf_count": leaf_count,
        "ticket": ticket,
        "stop": stop,
    }
    shared, is_small = {name: address(array) for name, array in arrays.items()}, count < _FEWEST_SUPERVISED
    shared |= {
        "triangle_count": triangles,
        "largest_cluster": 1 if top else _LARGEST_CLUSTER,
    }
    scratch = [aligned(Splitter.size) for _ in range(1 if is_small else threads)]

    def run(step: str, first: int = 0, **fields: int) -> None:
        job, kernel = (
            np.frombuffer(Build.pack(**shared, **fields), np.uint8),
            kernels()[step],
        )
        ticket[0] = first
        if is_small:
            kernel(address(job), address(scratch[0]))
        else:
            supervise(lambda k: kernel(address(job), address(scratch[k])), threads, stop)

    run("measure_triangles")
    if top and triangles:
        _favour_walls(boxes, triangles)
    items = count if top else _close_gaps(boxes, arrays["cluster_counts"])
    arrays["node_spans"][0], arrays["leaf_spans"][0] = (0, items), 0
    built = depth = 0
    while built < (listed := int(node_count[0])):
        run("build_level", built, depth=depth, level_end=listed)
        built, depth = listed, depth + 1
    floats = NODE * built + LEAF * int(leaf_count[0])
    if floats > MOST_LINES * LINE:
        raise LimitExceeded(f"a mesh of {triangles:,} triangles is too large for the ray tracer: split it")
    tree = aligned(4 * floats)
    run("fill_tree", tree=address(tree))
    return Bvh(tree, arrays["planes"])


class Emitter(NamedTuple):
    """What light sampling needs to pick points on a glowing mesh. `shares` is the CDF of its faces' areas."""

    shares: NDArray[np.float64]
    area: float
    facing: NDArray[np.float64]
    """(3, 3): the mean of normal ⊗ normal, which tells how a stretch changes the area."""


class MeshBvh:
    """A mesh's arrays, with its BVH."""

    def __init__(self, mesh: Mesh, threads: int) -> None:
        record, self.arrays = mesh_arrays(mesh)
        self.face_count = len(self.arrays["faces"])
        self.bvh = build_bvh(self.arrays["positions"], self.arrays["faces"], threads)
        low, high = mesh.bounds
        self.box = np.array([(low + high) / 2, (high - low) / 2])
        """The centre, and half the size."""
        self.fields = {"mesh": record, "planes": address(self.bvh.planes), "face_count": self.face_count}
        self.size = sum(array.nbytes for array in [*self.arrays.values(), *self.bvh])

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
