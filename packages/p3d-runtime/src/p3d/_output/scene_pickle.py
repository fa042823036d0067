"""Content-addressed pickles of a frame's views. Meshes, textures and other large objects become separate blobs.

Equal views give equal bytes in every process, so a digest identifies what a worker holds, or what a file shows.
"""

import contextlib
import functools
import hashlib
import io
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from p3d._assets.loading import downloaded
from p3d._system import file_tracking
from p3d._system.inputs import note_file, note_texture, protect
from p3d_core._animation.rig import Rig
from p3d_core._errors import P3dError
from p3d_core._frame.memo import Memo
from p3d_core._geometry.mesh import Mesh
from p3d_core._pbr.panorama import Panorama
from p3d_core._scene.nodes import Cached, Group
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._scene.speakers import SpeakerNode
from p3d_core._scene2d.forms import Words
from p3d_core._surface.material import Finish, _finish
from p3d_core._surface.texture import (
    EncodedSource,
    FileSource,
    PixelSource,
    TextSource,
    UrlSource,
    ViewSource,
)

_BLOB_TYPES = (Mesh, Rig, Panorama, EncodedSource, FileSource, PixelSource, UrlSource, ViewSource)
_MANY_LEAVES = 64
_LARGE_ARRAY_BYTES = 16_384
# Each blob inside a blob takes some of Python's stack.
_MAX_BLOB_DEPTH = 16


@dataclass(frozen=True, slots=True)
class Pickled:
    digest: str
    data: bytes
    blobs: Mapping[str, bytes]
    """Every blob that `data` refers to, directly or not, by its digest."""


class ScenePickler:
    """Pickles one frame after another. A blob that consecutive frames share is pickled once."""

    def __init__(self) -> None:
        # The object is kept with its pickle, so that no other gets its id.
        self._known: Memo[object, tuple[object, Pickled]] = Memo()

    def dump(self, views: object) -> Pickled:
        try:
            return self._pickle(views)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise TypeError(f"record: a scene holds something that can't be pickled ({error})") from error
        finally:
            self._known.end_frame()

    def _pickle(self, value: object) -> Pickled:
        stream = io.BytesIO()
        pickler = _Pickler(stream, value, self._blob)
        pickler.dump(value)
        data = stream.getvalue()
        return Pickled(hashlib.sha256(data).hexdigest()[:32], data, pickler.blobs)

    def _blob(self, value: object) -> Pickled:
        key = value if isinstance(value, FileSource | UrlSource) else id(value)
        return self._known.get(key, lambda _: (value, self._pickle(_portable(value))))[1]


def unpickle(data: bytes, blob: Callable[[str], object]) -> Any:
    """`blob` gives the unpickled blob for a digest."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, digest: str) -> object:
            return blob(digest)

    return Unpickler(io.BytesIO(data)).load()


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, root: object, blob: Callable[[object], Pickled]) -> None:
        super().__init__(stream, 5)
        # With no memo, the bytes do not depend on which equal objects happen to be the same one.
        self.fast = True
        self.blobs: dict[str, bytes] = {}
        self._root, self._blob = root, blob

    def persistent_id(self, value: object) -> str | None:
        if value is self._root or not self._is_blob(value):
            return None
        pickled = self._blob(value)
        if pickled.digest not in self.blobs:
            self.blobs.update({**pickled.blobs, pickled.digest: pickled.data})
        return pickled.digest

    def reducer_override(self, value: object) -> Any:
        """Leaves out what is not drawn: tags, sounds, cached results, and the order of a set."""
        if isinstance(value, Shape3d):
            return assemble, (value._node, value._m, (*value._appearance[:3], ()))
        if isinstance(value, SpeakerNode):
            return SpeakerNode, ()
        if isinstance(value, Mesh):
            return Mesh, tuple(getattr(value, field.name) for field in fields(Mesh))
        if isinstance(value, Finish):
            return _finish_of, (sorted(value.names), value.material)
        if isinstance(value, Words) and (checksums := _font_checksums(value.lines, value.font)):
            return _with_fonts, (Words, tuple(value), checksums)
        if isinstance(value, TextSource) and (checksums := _font_checksums(value.lines, None)):
            return _with_fonts, (TextSource, (value.lines, value.color), checksums)
        return NotImplemented

    def _is_blob(self, value: object) -> bool:
        if isinstance(value, Group):
            return value.depth <= _MAX_BLOB_DEPTH and (
                isinstance(value, Cached) or value.leaves >= _MANY_LEAVES
            )
        if isinstance(value, np.ndarray):
            return value.nbytes >= _LARGE_ARRAY_BYTES
        return isinstance(value, _BLOB_TYPES)


def _finish_of(names: list[str], material: Any) -> Finish:
    return _finish(frozenset(names), material)


def _with_fonts(kind: Callable[..., object], values: tuple[Any, ...], checksums: list[str]) -> object:
    """The checksums are there only to change the digest when a font changes."""
    return kind(*values)


def _font_checksums(lines: tuple[str, ...], font: str | None) -> list[str]:
    """Of a text's own font, and of each that stands in for it. The built-in font has none."""
    if font is None and all(map(str.isascii, lines)):
        return []
    from p3d._text.itemize import fallback_paths

    paths = [] if font is None else [font]
    # If the font can't be loaded, drawing gives the usual message.
    with contextlib.suppress(P3dError):
        paths += fallback_paths(lines, font)
    return [_font_checksum(path, file_tracking.stamp(path)) for path in paths]


@functools.lru_cache(64)
def _font_checksum(path: str, stamp: file_tracking.Stamp) -> str:
    protect(path)
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _portable(value: object) -> object:
    """A texture travels as its contents, since a worker may be on another machine, and the contents may change."""
    # If they can't be had, drawing gives the usual message.
    with contextlib.suppress(OSError, P3dError):
        if isinstance(value, FileSource):
            note_file(value.path)
            return EncodedSource(Path(value.path).name, Path(value.path).read_bytes())
        if isinstance(value, UrlSource):
            return EncodedSource(value.url, downloaded(value))
    if isinstance(value, PixelSource):
        note_texture(value.key)
    return value
