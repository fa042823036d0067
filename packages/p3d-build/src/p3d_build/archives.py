"""Files in memory, by their paths with forward slashes, and zips of them that are the same for each build."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

Files: TypeAlias = dict[str, bytes]


def zipped(files: Mapping[str, bytes], compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    """It has an entry for each folder, without which Python imports no namespace package from a zip."""
    folders = {name[: at + 1] for name in files for at, char in enumerate(name) if char == "/"}
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name in sorted({*files, *folders}):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o40755 if name in folders else 0o100644) << 16
            archive.writestr(entry, files.get(name, b""), compression)
    return stream.getvalue()


def unzipped(data: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {each.filename: archive.read(each) for each in archive.infolist() if not each.is_dir()}


def under(prefix: str, files: Mapping[str, bytes]) -> Files:
    return {f"{prefix}/{name}": data for name, data in files.items()}


def read_folder(folder: Path) -> Files:
    """Without hidden files and Python's caches, which hold the paths of this machine."""
    paths = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in paths.items()
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
