"""The limits on a 3MF file, which are checked before lib3mf reads it, since that has none."""

import io
import re
import zipfile
import zlib
from pathlib import Path

from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.unpacking import check_unpacked
from p3d_core._errors import LimitExceeded

_MOST_PLACED = 1_000_000
_OBJECT_OR_COMPONENT = re.compile(rb"<(?:object[^<>]*?\sid|(component)[^<>]*?\sobjectid)\s*=\s*[\"'](\d+)")


def check_archive(data: bytes, file: Path) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(file, sum(entry.file_size for entry in archive.infolist()))
            for entry in archive.infolist():
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise BadModel("it is compressed in a way that 3MF does not allow: export it again")
                # Reading stops at this size, so an entry that holds more than it claims fails its checksum.
                entry.file_size += 1
                with archive.open(entry) as stream:
                    _check_components(stream.read(entry.file_size), file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadModel(
            f"it is damaged or truncated, or no 3MF file, which is a ZIP archive ({error})"
        ) from None


def check_placed(file: Path, count: int) -> None:
    if count > _MOST_PLACED:
        raise LimitExceeded(f"can't load {file}: it shows more than the limit of {_MOST_PLACED:,} objects")


def _check_components(part: bytes, file: Path) -> None:
    """Nested components multiply, and lib3mf visits every one. An object comes before those that use it."""
    sizes: dict[bytes, int] = {}
    holder = b""
    for is_component, number in _OBJECT_OR_COMPONENT.findall(part):
        if is_component:
            sizes[holder] = sizes.get(holder, 1) + (1 if number == holder else sizes.get(number, 1))
            check_placed(file, sizes[holder])
        else:
            holder = number
