"""The files that a model names: materials, buffers and images. Nothing outside its root is read."""

import contextlib
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from p3d._formats.models.imported_mesh import BadModel
from p3d._system.file_tracking import about_to_read
from p3d._system.inputs import protect
from p3d_core._errors import MAX_MODEL_BYTES, AssetError, LimitExceeded
from p3d_core._geometry.arrays import Bytes

# Where exporters and asset packs put the images, if they are not where the model says.
_USUAL_FOLDERS = ("textures", "texture", "images", "maps", "tex")


class Missing(BadModel):
    """A sidecar file can't be found or read. The message is the reason."""


class SidecarFiles:
    """Finds and reads one model's sidecar files, and gathers the warnings of its load."""

    def __init__(self, model: Path, root: Path | None) -> None:
        self.model, self.folder = model, Path(os.path.realpath(model.parent))
        self._warnings: dict[str, str] = {}
        self._root = self.folder if root is None else Path(os.path.realpath(root))
        self._listings: dict[Path, dict[str, str]] = {}
        self._image_files: dict[Path, bytes] = {}
        self._images: dict[tuple[bytes, bool], Bytes | None] = {}

    @property
    def image_files(self) -> list[Path]:
        return list(self._image_files)

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings.values())

    def warn(self, cause: str, topic: str | None = None) -> None:
        """It replaces an earlier warning on the same topic."""
        self._warnings[topic or cause] = f"{self.model} {cause}"

    def find(self, name: str, folder: Path | None = None) -> Path:
        """`folder` is that of the file which names it. Raises `Missing`."""
        folder, spelt = folder or self.folder, name.strip().strip("\"'").replace("\\", "/")
        if address := re.match(r"(?!file:)[a-z][a-z0-9+.-]+://[^?#]*", spelt, re.IGNORECASE):
            spelt = address[0].rpartition("/")[2]
        outside = None
        for guess in self._guesses(re.sub("(?i)^file:(//)?(/(?=.:))?", "", spelt), folder):
            # Normalized without touching the disk, since resolving a network share would contact its host.
            path = Path(os.path.normpath(guess))
            if re.search("[\0\ud800-\udc7f\udd00-\udfff]", str(path)):
                continue
            if path.anchor == self._root.anchor:
                path = Path(os.path.realpath(self._as_on_disk(path)))
            if not path.is_relative_to(self._root):
                outside = outside or path
            elif os.path.isfile(path):  # noqa: PTH113 (it never raises)
                return path
        if address:
            raise Missing("it is an address, and a model starts no download: save it beside the model")
        if outside is not None:
            raise Missing(
                f"it is outside {self._root}: if it is on this computer, pass a folder that holds both as root="
            )
        raise Missing("there is no such file")

    def protect(self, names: Iterable[str], folder: Path | None = None) -> None:
        """Keep outputs from replacing files that the model names, even those that p3d never reads."""
        for name in names:
            with contextlib.suppress(Missing):
                protect(self.find(name, folder))

    def read(self, file: Path) -> bytes:
        """The bytes of a file that `find` gave."""
        about_to_read(file, "program")
        try:
            if file.stat().st_size > MAX_MODEL_BYTES:
                raise LimitExceeded(
                    f"can't load {file}: it passes a model's limit of {MAX_MODEL_BYTES / 2**30:g} GiB"
                )
            return file.read_bytes()
        except OSError as error:
            raise Missing(f"it can't be read ({error.strerror})") from None

    def image(self, name: str, folder: Path | None = None, *, stored: bool = False) -> Bytes | None:
        """RGBA pixels; or `None`, with a warning."""
        return self.decoded([(name, self.image_file(name, folder))], stored=stored)[0]

    def image_file(self, name: str, folder: Path | None = None) -> bytes | None:
        """Its bytes; or `None`, with a warning."""
        try:
            file = self.find(name, folder)
            if file not in self._image_files:
                self._image_files[file] = self.read(file)
            return self._image_files[file]
        except Missing as error:
            self.warn(f'is shown without its texture "{name}", as {error}')
            return None

    def decoded(self, files: Sequence[tuple[str, bytes | None]], *, stored: bool) -> list[Bytes | None]:
        """The pixels of these named files. With `stored`, their colour profiles and orientations are ignored."""
        new = {
            data: f'"{name}"'
            for name, data in files
            if data is not None and (data, stored) not in self._images
        }
        if new:
            from p3d._formats.images import decode_images

            for data, pixels in zip(new, decode_images(list(new.items()), stored=stored), strict=True):
                if isinstance(pixels, AssetError):
                    self.warn(f"is shown without a texture: {pixels}")
                self._images[data, stored] = None if isinstance(pixels, AssetError) else pixels
        return [None if data is None else self._images[data, stored] for _, data in files]

    def _guesses(self, spelt: str, folder: Path) -> Iterator[Path]:
        """The path as written; then ever shorter tails of it, in case it comes from another computer."""
        names = list(dict.fromkeys([spelt, unquote(spelt)]))
        yield from (folder / name for name in names)
        for name in names:
            parts = [
                part for part in name.split("/") if part not in ("", ".", "..") and not part.endswith(":")
            ]
            for start in range(max(len(parts) - 4, 0), len(parts)):
                yield from (base.joinpath(*parts[start:]) for base in (folder, self.folder))
            yield from (self.folder.joinpath(usual, *parts[-1:]) for usual in _USUAL_FOLDERS)

    def _as_on_disk(self, path: Path) -> Path:
        """With the letter case and the form of accents that the folders under the root really have."""
        if not path.is_relative_to(self._root):
            return path
        found = self._root
        for part in path.relative_to(self._root).parts:
            if not os.path.lexists(found / part) and Path(os.path.realpath(found)).is_relative_to(self._root):
                part = self._listing(found).get(_plain(part), part)
            found /= part
        return found

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            try:
                names = sorted(each.name for each in folder.iterdir())
            except OSError:
                names = []
            self._listings[folder] = {_plain(name): name for name in names}
        return self._listings[folder]


def _plain(name: str) -> str:
    """Letters that were not UTF-8 count as Latin-1, which older exporters wrote."""
    return unicodedata.normalize(
        "NFC", re.sub("[\udc80-\udcff]", lambda odd: chr(ord(odd[0]) - 0xDC00), name)
    ).casefold()
