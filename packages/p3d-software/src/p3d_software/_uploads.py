"""Meshes and marks in the form that the kernels read."""

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Marks, Mesh
from p3d_cpu.records import LANES, address
from p3d_cpu.uploads import Upload, checked, mesh_arrays
from p3d_software._kernels.layout import CLUSTER

# A smaller mesh is transformed faster than its box could be tested.
_FEWEST_FACES_BOXED = 2 * LANES


def _padded(faces: NDArray[np.uint32], unit: int) -> NDArray[np.intp]:
    """(3, a multiple of `unit`), with the last face repeated."""
    return np.concatenate([faces, faces[-1:].repeat(-len(faces) % unit, axis=0)]).T.astype(np.intp, order="C")


def upload_topology(rest: Mesh) -> tuple[NDArray[np.intp], int]:
    """What all poses of a mesh share: the vertices of its corners."""
    padded = _padded(rest.faces, LANES)
    shared = [array.nbytes for name, array in rest.attributes.items() if name != "normals"]
    return padded, padded.nbytes + rest.faces.nbytes + sum(shared)


def upload_pose(mesh: Mesh, topology: NDArray[np.intp]) -> tuple[Upload, int]:
    """It is drawn only once or twice, so boxes would cost more than they save."""
    record, arrays = mesh_arrays(mesh)
    corners, columns = np.empty((3, 3, topology.shape[1]), np.float32), arrays["positions"].T.copy()
    for corner, vertices in zip(corners, topology, strict=True):
        for column, out in zip(columns, corner, strict=True):
            column.take(vertices, out=out, mode="clip")
    # The kernels check no bounds, and a frame made by hand may pair a mesh with the wrong rest.
    count = min(len(mesh.faces), topology.shape[1])
    fields = {"corners": address(corners), "mesh": record, "stride": topology.shape[1], "face_count": count}
    moved = [corners, *[arrays[name] for name in ("positions", "normals") if name in arrays]]
    return Upload(fields, (corners, *arrays.values())), sum(array.nbytes for array in moved)


def upload_mesh(mesh: Mesh) -> tuple[Upload, int]:
    """Corners are stored as a structure of arrays, so that 16 triangles load with no gather."""
    record, arrays = mesh_arrays(mesh)
    positions, faces = arrays["positions"], arrays["faces"]

    unit = LANES * CLUSTER if len(faces) > _FEWEST_FACES_BOXED else LANES
    padded = _padded(faces, unit)
    stride = padded.shape[1]
    corners = arrays["corners"] = np.empty((3, 3, stride), np.float32)
    for axis, column in enumerate(np.ascontiguousarray(positions.T)):
        corners[:, axis] = column.take(padded)
    if unit > LANES:
        ends = [extreme.reduce(corners).reshape(3, -1, unit) for extreme in (np.minimum, np.maximum)]
        arrays["boxes"] = np.concatenate([ends[0].min(axis=2), ends[1].max(axis=2)]).T.copy()
    fields = {name: address(arrays.get(name)) for name in ("corners", "boxes")}
    upload = Upload(
        {**fields, "mesh": record, "stride": stride, "face_count": len(faces)}, (*arrays.values(),)
    )
    return upload, sum(array.nbytes for array in arrays.values())


def upload_marks(marks: Marks) -> tuple[Upload, int]:
    """The kernels read the frame's own arrays, so nothing is copied."""
    arrays = {"positions": checked("marks", marks.positions, np.float32, -1, min(max(marks.ends, 1), 2), 3)}
    if marks.colors is not None:
        arrays["colors"] = checked("marks' colors", marks.colors, np.uint8, *marks.positions.shape[:2], 4)
    fields = {name: address(array) for name, array in arrays.items()}
    return Upload(fields, (*arrays.values(),)), sum(array.nbytes for array in arrays.values())
