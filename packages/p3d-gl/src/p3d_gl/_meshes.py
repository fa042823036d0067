"""Meshes and instances as vertex buffers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Instances, Mesh
from p3d_gpu.instances import MATRIX_ATTRIBUTES, pack_instances

_FIRST_FACES = 8

# A buffer, the layout of its rows and the names of the inputs, as moderngl takes them.
Inputs = tuple[Any, ...]
_Arrays = dict[str, NDArray[Any]]


class MeshBuffers(NamedTuple):
    inputs: list[Inputs]
    indices: Any
    faces: NDArray[np.uint32]
    """What `indices` holds."""
    faceted: bool
    """Whether the normal of each face's last corner is that of the whole face."""
    own: list[Any]
    """The buffers that it does not share with another mesh."""

    def release(self) -> None:
        for buffer in self.own:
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
        of_vertices = _for_last_corners(of_vertices, of_faces, faces, copied)
    inputs, indices = _inputs(gl, of_vertices), gl.buffer(np.ascontiguousarray(faces, np.uint32))
    own = [indices, *[buffer for buffer, *_ in inputs]]
    return MeshBuffers(inputs, indices, faces, flat or _is_faceted(mesh), own), sum(each.size for each in own)


def upload_pose(gl: Any, mesh: Mesh, flat: bool, rest: MeshBuffers) -> tuple[MeshBuffers, int]:
    """Only its positions and normals. It shares the other buffers with the mesh at rest."""
    of_vertices, of_faces = {"positions": mesh.positions}, {"normals": _face_normals(mesh)} if flat else {}
    if not flat and mesh.normals is not None:
        of_vertices["normals"] = mesh.normals
    if flat or rest.faces is not mesh.faces:
        copied = mesh.faces[rest.faces[:, 2] >= len(mesh.positions), 2]
        of_vertices = _for_last_corners(of_vertices, of_faces, rest.faces, copied)
    inputs = _inputs(gl, of_vertices)
    own = [buffer for buffer, *_ in inputs]
    inputs += [each for each in rest.inputs if each[2] not in of_vertices]
    return MeshBuffers(inputs, rest.indices, rest.faces, flat, own), sum(each.size for each in own)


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


def _inputs(gl: Any, of_vertices: _Arrays) -> list[Inputs]:
    return [(_buffer(gl, array), f"{array.shape[1]}f", name) for name, array in of_vertices.items()]


def _for_last_corners(
    of_vertices: _Arrays, of_faces: _Arrays, faces: NDArray[np.uint32], copied: NDArray[np.uint32]
) -> _Arrays:
    """Arrays for the result of `_own_last_corners`, in which each face's last corner carries the face's values."""
    arrays = {name: np.concatenate([a, a.take(copied, axis=0)]) for name, a in of_vertices.items()}
    owners = np.zeros(len(arrays["positions"]), np.intp)
    owners[faces[:, 2]] = np.arange(len(faces))
    return arrays | {name: array.take(owners, axis=0) for name, array in of_faces.items()}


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
