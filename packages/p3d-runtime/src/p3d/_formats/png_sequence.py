"""Frames as numbered PNG files, each stamped with a digest of its scene, so that a recording can resume."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from p3d._system.atomic import check_writable, replacing, writing
from p3d._system.inputs import FileSet, Inputs, ReplacesInput, inputs_of
from p3d._system.spool import Spool, spool_for
from p3d_core._errors import AssetError
from p3d_core._geometry.arrays import Bytes

# Before a Latin letter, a bare %d is the start of a word, as in 100%done.png.
NUMBER = re.compile(r"%0\d{1,2}d|%d(?![A-Za-zÀ-ÖØ-öø-ɏ])")
# The keyword of a text chunk, with the version of the stamp.
_STAMP = "p3d frame 1"
_PNG_END = b"IEND\xaeB`\x82"


@contextlib.contextmanager
def numbered_frames(pattern: Path, inputs: Inputs) -> Iterator["NumberedFrames"]:
    """A late frame may read a file that an early one has replaced. Then all that were replaced are put back."""
    if pattern.suffix.lower() != ".png" or len(NUMBER.findall(pattern.name)) != 1:
        raise ValueError(f"record: numbered frames need a path like frames/%04d.png, got {str(pattern)!r}")
    try:
        pattern.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AssetError(f"can't make the folder {pattern.parent}: {error.strerror}") from error
    check_writable("record", _numbered(pattern, 0))
    with spool_for(pattern) as originals:
        frames = NumberedFrames(pattern, inputs, originals)
        try:
            yield frames
        finally:
            frames.restore_if_read()


def _numbered(pattern: Path, number: int) -> Path:
    return pattern.with_name(NUMBER.sub(lambda field: field[0] % number, pattern.name))


class NumberedFrames:
    def __init__(self, pattern: Path, inputs: Inputs, originals: Spool) -> None:
        self._pattern, self._inputs, self._originals = pattern, inputs, originals
        self._replaced = FileSet()
        # The file of each record in `originals`.
        self._order: list[Path] = []
        self._written: set[Path] = set()

    def path(self, number: int) -> Path:
        return _numbered(self._pattern, number)

    def has(self, number: int, stamp: str) -> bool:
        """Whether the frame is there with this stamp, and whole by its checksums."""
        path = self.path(number)
        try:
            # In a block of its own, so that this read does not count as an input of the scene.
            with inputs_of(path), path.open("rb") as stream, Image.open(stream, formats=["PNG"]) as image:
                if image.info.get(_STAMP) != stamp:
                    return False
                image.verify()
                stream.seek(-len(_PNG_END), 2)
                return stream.read() == _PNG_END
        except Exception:
            # Pillow raises many kinds of error for a broken file.
            return False

    def write(self, number: int, stamp: str, pixels: Bytes) -> None:
        path, text = self.path(number), PngInfo()
        if path.is_file():
            with inputs_of(path), writing(path):
                self._originals.append(path.read_bytes())
            self._order.append(path)
            self._replaced.add(path)
        self._inputs.check("record", self._replaced)
        text.add_text(_STAMP, stamp)
        with replacing(path) as stream, writing(path):
            Image.fromarray(pixels).save(stream, "PNG", pnginfo=text, compress_level=3)
        self._written.add(path)

    def restore_if_read(self) -> None:
        try:
            self._inputs.check("record", self._replaced)
        except ReplacesInput:
            for path, original in zip(self._order, self._originals, strict=True):
                if path in self._written:
                    with replacing(path) as stream:
                        stream.write(original)
            raise
