"""A store on disk: its place, its format, and writing it so that a whole one is there at every moment."""

import contextlib
import hashlib
import itertools
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from p3d._system.atomic import patiently
from p3d_core import checks
from p3d_core._app.kept_values import checked_texts
from p3d_core._errors import AssetError

_FORMAT, _VERSION = "p3d-store", 1
_LOCK_SECONDS = 2


class Damaged(Exception):
    """The file is no store."""


class Contents(NamedTuple):
    values: Mapping[str, str]
    """The JSON of each field."""
    types: Mapping[str, Any]
    """What the first model held in each field, in the program that wrote it."""


EMPTY = Contents({}, {})


def store_path(name: str) -> Path:
    """The hash tells apart names that a file system would not, and avoids Windows' reserved ones."""
    folder = os.environ.get("P3D_KEEP_DIR")
    if not folder:
        import platformdirs

        folder = str(platformdirs.user_data_path("p3d", appauthor=False) / "kept")
    name = unicodedata.normalize("NFC", name)
    readable = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40] or "game"
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:16]
    return Path(os.path.realpath(Path(folder).expanduser() / f"{readable}-{digest}.json"))


class StoreFile:
    """Anyone may read. Whatever changes a file runs inside `locked`."""

    def __init__(self, name: str) -> None:
        self.name, self.path = name, store_path(name)
        self._next = self.path.with_suffix(".next.json")
        """A whole, newer store, for as long as Windows won't rename it over one that is open."""
        self._source = self.path
        self._known: tuple[bytes, Contents] | None = None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system frees the lock when the process ends, however it ends."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # In a browser, the files belong to one page, and there are no locks.
        if sys.platform == "emscripten":
            yield
            return
        import filelock

        try:
            with filelock.FileLock(self.path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
                yield
        except filelock.Timeout:
            raise TimeoutError("another copy of the game has locked it") from None

    def read(self) -> Contents:
        """Raises `Damaged`, `OSError`, or for a later version an `AssetError`."""
        for source in (self._next, self.path):
            try:
                data = patiently(source.read_bytes)
            except (FileNotFoundError, NotADirectoryError):
                continue
            self._source = source
            if self._known is None or self._known[0] != data:
                self._known = data, self._parsed(data)
            return self._known[1]
        return EMPTY

    def write(self, contents: Contents) -> None:
        self._known = self._put(self._next, contents), contents
        with contextlib.suppress(PermissionError):
            patiently(lambda: self._next.replace(self.path))

    def set_aside(self) -> Path:
        """Renames the damaged file that `read` found."""
        aside = self._free_name("damaged")
        patiently(lambda: self._source.rename(aside))
        return aside

    def back_up(self, contents: Contents, path: Path | None) -> Path:
        """Writes a store beside this one, at a new path if none is given."""
        path = path or self._free_name("replaced")
        self._put(path, contents)
        return path

    def _free_name(self, label: str) -> Path:
        paths = (self.path.with_suffix(f".{label}-{number}.json") for number in itertools.count(1))
        return next(path for path in paths if not os.path.lexists(path))

    def _put(self, path: Path, contents: Contents) -> bytes:
        """Unlike `replacing`, it never writes in place, and what a kill leaves behind does not pile up."""
        header = json.dumps({"format": _FORMAT, "version": _VERSION, "name": self.name})[:-1]
        fields = ",".join(f"\n  {json.dumps(name)}: {text}" for name, text in contents.values.items())
        data = f'{header},\n "values": {{{fields}\n }},\n "types": {json.dumps(contents.types)}}}\n'.encode()
        temporary = self.path.with_suffix(".tmp")
        try:
            with temporary.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            patiently(lambda: temporary.replace(path))
        except OSError:
            with contextlib.suppress(OSError):
                temporary.unlink()
            raise
        return data

    def _parsed(self, data: bytes) -> Contents:
        try:
            entry = json.loads(data)
            if not isinstance(entry, dict) or entry.get("format") != _FORMAT:
                raise ValueError("it is not marked as a store")
            version = checks.whole("the file", "version", entry.get("version"), 1)
            if version > _VERSION:
                raise AssetError(
                    f"{self._source} has version {version}, and this p3d reads up to {_VERSION}: "
                    "it is left as it is, so upgrade p3d or the game"
                )
            values = checks.instance("the file", "values", entry.get("values"), dict, "an object")
            types = checks.instance("the file", "types", entry.get("types", {}), dict, "an object")
            return Contents(checked_texts(values), types)
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            raise Damaged(str(error)) from None
