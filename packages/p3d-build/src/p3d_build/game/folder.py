"""The files of a game's folder that may be published, and the patterns that choose among them."""

import json
import os
import posixpath
import re
import stat
import sys
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import platformdirs
from pathspec import GitIgnoreSpec

from p3d._formats.models.load import READERS
from p3d_build.errors import BuildError
from p3d_build.output import MANIFEST, is_built_zip

IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".tga", ".tif", ".tiff", ".hdr", ".exr")
_SOUNDS = (".wav", ".ogg", ".oga", ".mp3", ".flac")
_FONTS = (".ttf", ".otf", ".ttc", ".otc")
_ASSETS = frozenset({*IMAGES, *READERS, ".mtl", *_SOUNDS, *_FONTS})
_BUFFERS = (".bin", ".glbin", ".glbuf")
_TOOL_FOLDERS = ("__pycache__", "__MACOSX", "node_modules", "site-packages", "dist-packages")
# What marks a folder as a virtual environment, a cache, or the output of p3d or of PyInstaller.
_MARKS = (
    "pyvenv.cfg",
    "conda-meta",
    "CACHEDIR.TAG",
    MANIFEST,
    "base_library.zip",
    "_internal/base_library.zip",
)


def is_asset(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _ASSETS


def is_personal(folder: Path) -> bool:
    """Whether it is a place where a script lies among all of its owner's other files."""
    usual = platformdirs.PlatformDirs()
    shared = [usual.user_desktop_path, usual.user_documents_path, usual.user_downloads_path]
    shared += [usual.user_pictures_path, usual.user_music_path, Path(tempfile.gettempdir())]
    return Path.home().resolve().is_relative_to(folder) or folder in map(Path.resolve, shared)


def visible_files(folder: Path, prefix: str = "") -> dict[str, Path]:
    """All but hidden files, environments, earlier builds, and links that lead to those or out of the folder."""
    root = folder.resolve()

    def walk(current: Path, prefix: str, above: tuple[Path, ...]) -> Iterator[tuple[str, Path]]:
        for path in sorted(current.iterdir()) if os.access(current, os.R_OK | os.X_OK) else ():
            real = Path(os.path.realpath(path))
            if _is_private(path) or real in above or not real.is_relative_to(root):
                continue
            if real != path and any(
                _is_private(each) for each in (real, *real.parents) if root in each.parents
            ):
                continue
            if real.is_dir():
                yield from walk(real, f"{prefix}{path.name}/", (*above, real))
            elif real.is_file() and is_asset(real.name) == is_asset(path.name):
                yield prefix + path.name, real

    found = dict(walk(root, prefix, (root,)))
    # macOS may store an accent apart from its letter, and finds the file by the name that was typed all the same.
    composes = sys.platform == "darwin"
    return {unicodedata.normalize("NFC", name) if composes else name: path for name, path in found.items()}


def is_visible(folder: Path, name: str) -> bool:
    """Whether this is a file that `visible_files` would list, and no link, without a search of the folder."""
    path = folder / name
    if Path(name).anchor or not os.path.isfile(path) or Path(os.path.realpath(path)) != path:  # noqa: PTH113
        return False
    return not any(_is_private(each) for each in (path, *path.parents) if folder in each.parents)


def _is_private(path: Path) -> bool:
    if path.name.startswith(".") or path.name in _TOOL_FOLDERS:
        return True
    try:
        status = path.lstat()
    except OSError:
        return True
    on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    on_macos = getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    marked = stat.S_ISDIR(status.st_mode) and any(os.path.lexists(path / mark) for mark in _MARKS)
    return bool(on_windows or on_macos or marked or is_built_zip(path))


def named_files(folder: Path, pattern: str) -> dict[str, Path]:
    """What a pattern names letter for letter, even if it is hidden or a link."""
    if not pattern.strip():
        raise _no_pattern(pattern)
    name = posixpath.normpath(_with_slashes(pattern).lstrip("/"))
    if name.split("/")[0] == ".." or Path(pattern).drive:
        raise BuildError(f"{pattern} is outside the game's folder, {folder}: move it there")
    if os.path.isdir(path := folder / name):  # noqa: PTH112 (it never raises)
        return visible_files(path, "" if name == "." else f"{name}/")
    return {name: path} if os.path.isfile(path) else {}  # noqa: PTH113


def matching(pattern: str, names: Iterable[str]) -> set[str]:
    """By the rules of a .gitignore file, but in any letter case. Brackets may also stand for themselves."""
    text = re.sub(r"^[#!]", r"\\\g<0>", _with_slashes(pattern).lower())
    try:
        spec = GitIgnoreSpec.from_lines([text, re.sub(r"[][]", r"\\\g<0>", text)])
    except ValueError:
        raise _no_pattern(pattern) from None
    return {name for name in names if spec.match_file(name.lower())}


def _no_pattern(pattern: str) -> BuildError:
    return BuildError(f"{pattern!r} is no pattern: give a name, or one with stars such as '*.json'")


def _with_slashes(pattern: str) -> str:
    text = pattern.replace("\\", "/")
    return text[1:] if text.startswith("./") else text


def gltf_sidecars(name: str, path: Path) -> set[str]:
    """The paths of the buffers and images that a .gltf file names. No other .bin file is an asset."""
    if not name.lower().endswith(".gltf"):
        return set()
    try:
        model = json.loads(path.read_bytes())
        uris = [each.get("uri", "") for kind in ("buffers", "images") for each in model.get(kind, ())]
        spellings = [_with_slashes(spelt).lstrip("/") for uri in uris for spelt in (uri, unquote(uri))]
    except (OSError, ValueError, TypeError, AttributeError):
        # Loading it gives the error, if the game ever does.
        return set()
    files = (each for each in spellings if is_asset(each) or each.lower().endswith(_BUFFERS))
    return {posixpath.normpath(posixpath.join(posixpath.dirname(name), each)) for each in files}
