"""Repairing faces that are wound backwards or doubled, in the formats whose exporters often leave them so."""

from dataclasses import replace

import numpy as np

from p3d._formats.models.imported_mesh import Indexed, Submesh
from p3d_core._geometry.arrays import Array, pair_keys
from p3d_core._geometry.crease_normals import weld
from p3d_core._geometry.doubled_faces import first_copies, may_have_doubles, mixed
from p3d_core._geometry.mesh import face_normals, vertex_normals
from p3d_core._geometry.winding import backward_faces
from p3d_core._geometry.winding_check import is_well_wound

_NORMALS_SAMPLED = 256
# With more than this share of its normals behind their faces, a model's winding is examined.
_STRAY_NORMALS = 0.02


def repaired(submeshes: list[Submesh]) -> list[Submesh]:
    """With each face once, and facing outwards. Faces that lie back to back and look different both stay."""
    positions, faces = _joined([submesh.positions for submesh in submeshes])
    step = len(faces) // _NORMALS_SAMPLED | 1
    strays = np.concatenate([_votes(submesh, step) for submesh in submeshes]) < 0
    if strays.mean() <= _STRAY_NORMALS and not may_have_doubles(faces) and is_well_wound(positions, faces):
        return submeshes

    faces = weld(positions)[faces]
    polygons = np.concatenate([np.diff(each.polygons, prepend=-1) != 0 for each in submeshes]).cumsum() - 1
    first, opposed = first_copies(faces, polygons)
    numbers, like, behind = np.arange(len(first)), first, opposed
    if (first != numbers).any():
        looks = np.concatenate([_looks(submesh, k) for k, submesh in enumerate(submeshes)])
        like, behind = first_copies(mixed(faces) ^ looks, polygons)
    kept, two_sided, lined = like == numbers, np.isin(numbers, like[behind]), np.zeros(len(first), bool)
    lined[first[kept & opposed]] = True

    used = (first == numbers)[polygons] & (faces != faces[:, [1, 2, 0]]).all(axis=1)
    votes, backward = np.concatenate([_votes(submesh) for submesh in submeshes]), np.zeros(len(first), bool)
    if used.any():
        backward[polygons[used]], parts = backward_faces(positions, faces[used], votes[used])
        # A part that could be seen from behind still can. It stays whole, so that its normals have no seam.
        two_sided[polygons[used]] = (np.bincount(parts, two_sided[polygons[used]]) > 0)[parts]
        # A part that is inside out as a whole may be a room, which must still be seen from within.
        shares = np.bincount(parts, backward[polygons[used]]) / np.bincount(parts).clip(1)
        two_sided[polygons[used]] |= (shares == 1)[parts]
    backward = backward[first] != opposed
    # A lining keeps its winding, in a submesh of its own so that its normals do not cancel those of the front.
    lining = backward & lined[first]
    kinds = np.select([~kept, lining, two_sided], [-1, 2, 1], 0)
    rows = np.stack([kinds, backward & ~lining])[:, polygons]
    ends = np.cumsum([len(submesh.polygons) for submesh in submeshes])[:-1]
    return [
        _rebuilt(submesh, own == kind, turned == 1, two_sided=kind == 1)
        for submesh, (own, turned) in zip(submeshes, np.split(rows, ends, axis=1), strict=True)
        for kind in range(3)
        if kind in own
    ]


def _joined(parts: list[Indexed]) -> Indexed:
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(part.values) for part in parts)]).tolist()
    corners = [part.corners + start for part, start in zip(parts, starts, strict=False)]
    return Indexed(np.concatenate([part.values for part in parts]), np.concatenate(corners))


def _votes(submesh: Submesh, step: int = 1) -> Array:
    """For every so many triangles: 1 if their normals are in front, −1 if behind, and 0 if there are none."""
    (positions, faces), normals = submesh.positions, submesh.normals
    if normals is None:
        return np.zeros(len(faces[::step]))
    given = normals.values.take(normals.corners[::step], axis=0)
    result: Array = np.sign(np.einsum("fci,fi->f", given, face_normals(positions, faces[::step])))
    return result


def _looks(submesh: Submesh, number: int) -> Array:
    """(F, 3): a hash of each corner's material, colour and place in a texture."""
    result = mixed(np.full(submesh.positions.corners.shape, number))
    for item in (submesh.colors, None if submesh.material.texture is None else submesh.uvs):
        if item:
            for column in np.add(item.values, 0.0, dtype=np.float64).T.view(np.uint64):
                result = mixed(result ^ column[item.corners])
    return result


def _rebuilt(submesh: Submesh, kept: Array, turned: Array, two_sided: bool) -> Submesh:
    turned = turned[kept]

    def own(item: Indexed) -> Indexed:
        corners = item.corners[kept]
        return Indexed(item.values, np.where(turned[:, None], corners[:, ::-1], corners))

    positions = own(submesh.positions)
    normals, uvs, colors, uvs2 = (
        own(item) if item else None for item in (submesh.normals, submesh.uvs, submesh.colors, submesh.uvs2)
    )
    normals = _facing_front(normals, positions, turned) if normals else None
    material = replace(submesh.material, two_sided=True) if two_sided else submesh.material
    smoothing = None if submesh.smoothing is None else submesh.smoothing[kept]
    return Submesh(
        positions, submesh.polygons[kept], normals, uvs, colors, material, uvs2=uvs2, smoothing=smoothing
    )


def _facing_front(normals: Indexed, positions: Indexed, turned: Array) -> Indexed:
    """The normals, without the faults that a backward winding left in them."""
    # Faces on opposite sides may share a normal, so each vertex gets its own.
    keys, corners = np.unique(
        pair_keys(weld(positions.values)[positions.corners], normals.corners), return_inverse=True
    )
    values, corners = normals.values[keys & 0xFFFFFFFF], corners.reshape(-1, 3)
    behind = np.einsum("fci,fi->fc", values[corners], face_normals(*positions)) < 0
    uses, turns, strays = (
        np.bincount(corners.ravel(), each) for each in (None, turned.repeat(3), behind.ravel())
    )
    values[2 * strays > uses] *= -1
    # If the normals were worked out from the faulty winding, those between faces that disagreed are worthless.
    spoiled = (turns > 0) & (turns < uses)
    if (strays[spoiled] > 0).sum() > _STRAY_NORMALS * spoiled.sum():
        values[spoiled] = vertex_normals(positions.values[keys >> 32], corners)[spoiled]
    return Indexed(values, corners)
