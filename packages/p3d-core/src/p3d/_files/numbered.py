"""Frames as numbered PNG files, each stamped with a name for what it shows."""

import re
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from p3d._errors import AssetError
from p3d._files.atomic import check_writable, replacing
from p3d._geometry.arrays import Bytes

NUMBER = re.compile(r"%(?:0\d{1,2})?d")
# The keyword of a text chunk, with the version of the stamp.
_STAMP = "p3d frame 1"
_PNG_END = b"IEND\xaeB`\x82"


class NumberedFrames:
    def __init__(self, pattern: Path) -> None:
        if pattern.suffix.lower() != ".png" or len(NUMBER.findall(pattern.name)) != 1:
            raise ValueError(
                f"record: numbered frames need a path like frames/%04d.png, got {str(pattern)!r}"
            )
        self._pattern = pattern
        try:
            pattern.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AssetError(f"can't make the folder {pattern.parent}: {error.strerror}") from error
        check_writable("record", self.path(0))

    def path(self, number: int) -> Path:
        return self._pattern.with_name(NUMBER.sub(lambda field: field[0] % number, self._pattern.name))

    def has(self, number: int, stamp: str) -> bool:
        """Whether the frame is there with this stamp, and whole by its checksums."""
        try:
            with self.path(number).open("rb") as stream, Image.open(stream, formats=["PNG"]) as image:
                if image.info.get(_STAMP) != stamp:
                    return False
                image.verify()
                stream.seek(-len(_PNG_END), 2)
                return stream.read() == _PNG_END
        except Exception:
            # Pillow raises many kinds of error for a broken file.
            return False

    def write(self, number: int, stamp: str, pixels: Bytes) -> None:
        text = PngInfo()
        text.add_text(_STAMP, stamp)
        with replacing(self.path(number)) as stream:
            Image.fromarray(pixels).save(stream, "PNG", pnginfo=text, compress_level=3)
