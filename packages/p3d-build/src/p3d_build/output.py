"""Putting a finished build in its place. Only files that an earlier build made are ever replaced or removed."""

import contextlib
import json
import os
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

from p3d._system.atomic import patiently, replacing, writing
from p3d_build.errors import BuildError

MANIFEST = ".p3d-build.json"
"""The list of a build's files, in its folder."""
_FORMAT, _VERSION = "p3d-build", 1
_ZIP_COMMENT = f"{_FORMAT} {_VERSION}".encode()


def check_output(output: Path) -> None:
    """Raise now if the output is not a build's to replace, before the work of making it."""
    with writing(output):
        if not output.exists():
            return
        if _is_zip(output):
            ours = is_built_zip(output)
        else:
            # A fresh clone of a site's repository counts as empty.
            ours = output.is_dir() and (
                _earlier_files(output) is not None
                or all(each.name.startswith(".") for each in output.iterdir())
            )
    if not ours:
        raise BuildError(
            f"{output} exists, and p3d did not make it: give -o another name, or remove it yourself"
        )


@contextlib.contextmanager
def replacing_output(output: Path) -> Iterator[Path]:
    """An empty folder to fill. If the block ends well, its files become the folder or the .zip file `output`."""
    check_output(output)
    target = Path(os.path.realpath(output))
    # Beside the output, so that files move by renaming. Not from `tempfile`, whose folders a web server can't read.
    staging = target.with_name(f".p3d-{os.urandom(8).hex()}.tmp")
    with writing(output):
        staging.mkdir(parents=True)
    try:
        yield staging
        check_output(output)
        with writing(output):
            (_pack if _is_zip(output) else _move)(staging, target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _is_zip(output: Path) -> bool:
    return output.suffix.lower() == ".zip"


def is_built_zip(path: Path) -> bool:
    if not (_is_zip(path) and path.is_file()):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _ZIP_COMMENT
    except (OSError, zipfile.BadZipFile):
        return False


def _earlier_files(folder: Path) -> set[str] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return (
            set(manifest["files"])
            if (manifest["format"], manifest["version"]) == (_FORMAT, _VERSION)
            else None
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


def _files_in(folder: Path, prefix: str = "") -> Iterator[str]:
    """A link counts as a file, so that nothing beyond it is touched."""
    for path in sorted(folder.iterdir()):
        if path.is_dir() and Path(os.path.realpath(path)) == path:
            yield from _files_in(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name


def _pack(staging: Path, target: Path) -> None:
    with replacing(target) as stream, zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
        archive.comment = _ZIP_COMMENT
        for name in _files_in(staging):
            if (staging / name).is_symlink():
                link = zipfile.ZipInfo(name)
                link.external_attr = 0o120755 << 16
                archive.writestr(link, str((staging / name).readlink()))
            else:
                archive.write(staging / name, name, zipfile.ZIP_DEFLATED)


def _move(staging: Path, target: Path) -> None:
    """The folder itself stays, with whatever the user added to it, such as the .git of a site."""
    new = set(_files_in(staging))
    target.mkdir(exist_ok=True)
    present = set(_files_in(target)) - {MANIFEST}
    old = present & (_earlier_files(target) or set())
    # Most file systems ignore case.
    taken, needed = ({name.casefold() for name in names} for names in (new, new | _folders_of(new)))
    for name in sorted(present - old):
        if name.casefold() in needed or _folders_of({name.casefold()}) & taken:
            raise BuildError(
                f"{target / name} is in the way, and p3d did not make it: move it, or give -o another name"
            )
    # Until the end it lists both builds, so that the next can clear up after an interruption.
    _write_manifest(target, old | new)
    for name in sorted(old):
        patiently((target / name).unlink)
    for name in sorted(_folders_of(old), reverse=True):
        with contextlib.suppress(OSError):
            (target / name).rmdir()
    for name in sorted(new):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staging / name, target / name)
    _write_manifest(target, new)


def _folders_of(names: set[str]) -> set[str]:
    return {name[:at] for name in names for at, char in enumerate(name) if char == "/"}


def _write_manifest(folder: Path, names: set[str]) -> None:
    with replacing(folder / MANIFEST) as stream:
        stream.write(json.dumps({"format": _FORMAT, "version": _VERSION, "files": sorted(names)}).encode())
