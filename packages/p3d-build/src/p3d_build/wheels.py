"""Wheels for the browser's Python, through the user's own pip or uv."""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name
from packaging.version import Version

from p3d._system.console import tell
from p3d_build import cache
from p3d_build.archives import Files
from p3d_build.errors import BuildError
from p3d_build.programs import run_program

# Those of the pinned Pyodide.
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0"
# An installer's notes, which may hold paths of this machine.
_INSTALL_RECORDS = {"RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", "uv_build.json"}


class Wheel(NamedTuple):
    name: str
    version: str
    sha256: str


def wheel_files(wheels: Sequence[Wheel]) -> dict[str, Files]:
    """The files of each, by its name. The installer checks the hashes."""
    keys = {each: f"wheel-{each.name}-{each.version}-{each.sha256[:24]}" for each in wheels}
    found = {each.name: files for each in wheels if (files := cache.load(keys[each])) is not None}
    if missing := [each for each in wheels if each.name not in found]:
        names = ", ".join(each.name for each in missing)
        lines = [f"{each.name}=={each.version} --hash=sha256:{each.sha256}" for each in missing]
        tell(f"Fetching {names}")
        found |= _install(lines, f"fetch {names}", "--require-hashes")
        for each in missing:
            cache.store(keys[each], found[each.name])
    return {each.name: found[each.name] for each in wheels}


def browser_wheel(name: str, version: str | None) -> Files:
    """The wheel of a package that a game imports: of this version, or else of the newest with its major number."""

    def fetch() -> Files:
        tell(f"Fetching {name}")
        if version is None:
            return _install([name], f"fetch {name}")[name]
        try:
            return _install([f"{name}=={version}"], f"fetch {name}")[name]
        except BuildError:
            return _install([f"{name}=={Version(version).major}.*"], f"fetch {name}")[name]

    return cache.cached(f"wheel-{name}-{version}-{PLATFORM}", fetch)


def distribution_files(distribution: metadata.Distribution) -> Files:
    """What its wheel held for site-packages, without what the installer made."""
    return {
        path.as_posix(): file.read_bytes()
        for path in distribution.files or ()
        if not (
            path.is_absolute() or path.parts[0] in ("..", "bin", "Scripts") or "__pycache__" in path.parts
        )
        and not (
            path.suffix == ".pth" or (path.parent.suffix == ".dist-info" and path.name in _INSTALL_RECORDS)
        )
        and (file := Path(str(path.locate()))).is_file()
    }


def _install(requirements: Sequence[str], purpose: str, *flags: str) -> dict[str, Files]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "requirements.txt").write_text("\n".join(requirements), "utf-8")
        shared = ["--quiet", "--no-deps", "--only-binary", ":all:", "--python-version", PYTHON]
        run_program(
            [*_installer(), *shared, *flags, "--target", "target", "-r", "requirements.txt"], folder, purpose
        )
        installed = metadata.distributions(path=[str(folder / "target")])
        return {canonicalize_name(each.name): distribution_files(each) for each in installed}


def _installer() -> list[str]:
    """This environment's pip; or else uv, whose environments have none; or else any pip."""
    # pip would hold a wheel's Requires-Python against this Python, and not against the browser's.
    for_pip = ["install", "--no-compile", "--no-user", "--ignore-requires-python"]
    for_pip += ["--platform", f"{PLATFORM}_wasm32"]
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", *for_pip]
    # `uv run` tells its programs where it is.
    if uv := os.environ.get("UV") or shutil.which("uv"):
        for_uv = [
            "--no-compile-bytecode",
            "--python",
            sys.executable,
            "--python-platform",
            f"wasm32-{PLATFORM}",
        ]
        return [uv, "pip", "install", *for_uv]
    if pip := shutil.which("pip") or shutil.which("pip3"):
        return [pip, *for_pip]
    raise BuildError("a build fetches numpy with pip or uv, and there is neither: run `python -m ensurepip`")
