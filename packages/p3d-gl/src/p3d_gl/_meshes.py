"""Meshes and instances as vertex buffers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Instances, Mesh
from p3d_gpu.instances import MATRIX_ATTRIBUTES, pack_instances

_FIRST_FACES = 8

# A buffer, the layout of its rows and the names of the inputs, as moderngl takes them.
Inputs = tuple[Any, ...]


class MeshBuffers(NamedTuple):
    inputs: list[Inputs]
    indices: Any
    faces: NDArray[np.uint32]
    """What `indices` holds."""
    faceted: bool
    """Whether the normal of each face's last corner is that of the whole face."""

    def release(self) -> None:
        for buffer, *_ in (*self.inputs, [self.indices]):
            buffer.release()


class InstanceBuffers(NamedTuple):
    groups: list[tuple[bool, int, list[Inputs]]]
    """Whether they mirror, how many they are, and their inputs. The two kinds face opposite ways."""
    origin: NDArray[np.float64] | None
    """What their translations are measured from; `None` if they are spread too widely to have one."""

    def release(self) -> None:
        for _, _, inputs in self.groups:
            for buffer, *_ in inputs:
                buffer.release()


def upload_mesh(gl: Any, mesh: Mesh, flat: bool, atlas: bool) -> tuple[MeshBuffers, int]:
    """`flat` gives each face its own normal, and `atlas` the range of its texture coordinates."""
    faces = mesh.faces
    of_vertices = {"positions": mesh.positions, **mesh.attributes}
    of_faces: dict[str, NDArray[Any]] = {}
    if flat:
        of_vertices.pop("normals", None)
        of_faces["normals"] = _face_normals(mesh)
    if atlas and mesh.uvs is not None:
        of_faces["uv_range"] = _uv_ranges(mesh.uvs.take(faces.T, axis=0))
    if of_faces:
        faces, copied = _own_last_corners(faces, len(mesh.positions))
        of_vertices = {name: np.concatenate([a, a.take(copied, axis=0)]) for name, a in of_vertices.items()}
        owners = np.zeros(len(of_vertices["positions"]), np.intp)
        owners[faces[:, 2]] = np.arange(len(faces))
        of_vertices |= {name: array.take(owners, axis=0) for name, array in of_faces.items()}
    inputs = [(_buffer(gl, array), f"{array.shape[1]}f", name) for name, array in of_vertices.items()]
    indices = gl.buffer(np.ascontiguousarray(faces, np.uint32))
    size = indices.size + sum(buffer.size for buffer, *_ in inputs)
    return MeshBuffers(inputs, indices, faces, flat or _is_faceted(mesh)), size


def upload_instances(gl: Any, instances: Instances) -> tuple[InstanceBuffers, int]:
    rows, mirrored, origin, rest = pack_instances(instances)
    tables: list[Inputs] = [(rows, "4f 4f 4f 4f/i", *MATRIX_ATTRIBUTES, "tint")]
    if rest is not None:
        tables.append((rest, "3f/i", "rest"))
    groups: list[tuple[bool, int, list[Inputs]]] = []
    plain = len(rows) - mirrored
    for mirrors, start, end in ((False, 0, plain), (True, plain, len(rows))):
        if start < end:
            inputs = [(_buffer(gl, table[start:end]), *names) for table, *names in tables]
            groups.append((mirrors, end - start, inputs))
    size = sum(table.nbytes for table, *_ in tables)
    return InstanceBuffers(groups, origin if rest is None else None), size


def _buffer(gl: Any, array: NDArray[Any]) -> Any:
    return gl.buffer(np.ascontiguousarray(array, np.float32))


def _own_last_corners(faces: NDArray[np.uint32], count: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Faces of which no two end at the same vertex, and the vertices that must be appended for that."""
    numbers, owners = np.arange(len(faces)), np.empty(count, np.intp)
    owners[faces[:, 2]] = numbers
    sharing = np.flatnonzero(owners[faces[:, 2]] != numbers)
    result = faces.copy()
    result[sharing, 2] = count + np.arange(len(sharing))
    return result, faces[sharing, 2]


def _face_normals(mesh: Mesh) -> NDArray[np.float64]:
    a, b, c = mesh.positions.T.astype(np.float64).take(mesh.faces.T, axis=1).swapaxes(0, 1)
    (ux, uy, uz), (vx, vy, vz) = b - a, c - a
    normals = np.array([uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx])
    result: NDArray[np.float64] = (normals / (np.abs(normals).sum(axis=0) + 1e-300)).T
    return result


def _uv_ranges(corners: NDArray[np.float32]) -> NDArray[np.float32]:
    """Just inside, so that a coordinate on the border of a cell counts for the triangle's side of it."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    margin = np.minimum((np.abs(high) + 1) * 4e-6, (high - low) / 2)
    return np.hstack([low + margin, high - margin])


def _is_faceted(mesh: Mesh) -> bool:
    assert mesh.normals is not None
    for faces in (mesh.faces[:_FIRST_FACES], mesh.faces[_FIRST_FACES:]):
        a, b, c = mesh.normals.take(faces.T, axis=0)
        if not (np.array_equal(a, c) and np.array_equal(b, c)):
            return False
    return True
