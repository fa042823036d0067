"""Cutting an engine's saved state into pieces, so that all snapshots share one copy of a large mesh."""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from p3d_physics._engine import Collider, Snapshot

_FEWEST_SHARED_FACES = 500

_mesh_bytes: WeakKeyDictionary[Collider, bytes] = WeakKeyDictionary()


def in_pieces(whole: bytes, colliders: Sequence[Collider], bytes_of: Callable[[Collider], bytes]) -> Snapshot:
    """`bytes_of` gives a collider's mesh as it stands in `whole`."""
    found = []
    for collider in colliders:
        if collider.mesh is not None and len(collider.mesh[1]) >= _FEWEST_SHARED_FACES:
            if collider not in _mesh_bytes:
                _mesh_bytes[collider] = bytes_of(collider)
            piece, at = _mesh_bytes[collider], 0
            while (at := whole.find(piece[:256], at)) >= 0:
                same = whole.startswith(piece, at)
                found += [(at, piece)] * same
                at += len(piece) if same else 1
    pieces, end = [], 0
    for at, piece in sorted(found, key=lambda each: each[0]):
        if at >= end:
            pieces += [whole[end:at], piece]
            end = at + len(piece)
    return (*pieces, whole[end:])
