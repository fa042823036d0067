"""What was fetched or compiled for an earlier build, kept so that the next needs no network and little time."""

import hashlib
import os
import warnings
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

import platformdirs

from p3d import AssetError, P3dWarning
from p3d._system.atomic import replacing, writing
from p3d_build.archives import Files, unzipped, zipped


def cache_folder() -> Path:
    chosen = os.environ.get("P3D_BUILD_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("p3d", appauthor=False) / "build"


def digest(files: Mapping[str, bytes]) -> str:
    """A part of a key, for what is made from these files."""
    listing = [(name, hashlib.sha256(files[name]).digest()) for name in sorted(files)]
    return hashlib.sha256(repr(listing).encode()).hexdigest()[:24]


def load(key: str) -> Files | None:
    """`None` also for an entry that is damaged, which the zip's checksums show."""
    try:
        return unzipped((cache_folder() / f"{key}.zip").read_bytes())
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile):
        return None


def store(key: str, files: Files) -> None:
    path = cache_folder() / f"{key}.zip"
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(zipped(files, zipfile.ZIP_STORED))
    except AssetError:
        advice = "set P3D_BUILD_CACHE to a folder that can be written to"
        warnings.warn(f"nothing is kept for the next build: {advice}", P3dWarning, stacklevel=1)


def cached(key: str, make: Callable[[], Files]) -> Files:
    if (files := load(key)) is None:
        store(key, files := make())
    return files
