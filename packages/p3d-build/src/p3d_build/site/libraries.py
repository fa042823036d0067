"""The other packages that a game imports, with what those need in the browser."""

import json
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping
from email.message import Message
from email.parser import BytesHeaderParser
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from p3d import P3dWarning
from p3d_build.archives import Files
from p3d_build.errors import BuildError
from p3d_build.game.imports import Import
from p3d_build.wheels import PYTHON, browser_wheel, distribution_files

_BROWSER = {
    "sys_platform": "emscripten",
    "platform_system": "Emscripten",
    "platform_machine": "wasm32",
    "os_name": "posix",
    "python_version": PYTHON,
    "python_full_version": f"{PYTHON}.0",
}
# Modules of Python's own library that Pyodide lacks, and those that its version of Python no longer has.
_NOT_IN_PYODIDE = frozenset(
    {
        "curses",
        "dbm",
        "ensurepip",
        "fcntl",
        "grp",
        "idlelib",
        "msvcrt",
        "pwd",
        "readline",
        "resource",
        "syslog",
    }
    | {"termios", "tkinter", "turtle", "turtledemo", "venv", "winreg", "winsound"}
    | {
        "aifc",
        "asynchat",
        "asyncore",
        "audioop",
        "cgi",
        "cgitb",
        "chunk",
        "crypt",
        "distutils",
        "imghdr",
        "imp",
    }
    | {"lib2to3", "nntplib", "pipes", "smtpd", "sndhdr", "sunau", "telnetlib", "uu", "xdrlib"}
)
_ONLY_IN_PYODIDE = ("js", "pyodide", "pyodide_js", "__main__")
_DESKTOP_ONLY = ("p3d_cpu", "p3d_gl", "p3d_raytrace", "p3d_software", "p3d_svg")
COMPILED = re.compile(r"\.(pyd|dll|dylib|so(\.\d+)*)$")


class _Unavailable(Exception):
    """The message follows "imports NAME, which"."""


def bundled_libraries(
    imports: Mapping[str, Import], modules: Collection[str], distributions: Collection[str]
) -> dict[str, Files]:
    """The files of each distribution that the imports need, beyond those modules and distributions of every site."""
    provided = {*modules, *_ONLY_IN_PYODIDE, *(sys.stdlib_module_names - _NOT_IN_PYODIDE)}
    wanted = {name: how for name, how in imports.items() if name not in provided}
    homes = metadata.packages_distributions() if wanted else {}
    bundled: dict[str, Files] = {}
    refusals = []
    for name, how in wanted.items():
        trial = dict(bundled)
        try:
            if name in _DESKTOP_ONLY or (name in _NOT_IN_PYODIDE and name not in homes):
                raise _Unavailable("does not run in a browser")
            if name not in homes:
                raise _Unavailable("is not installed")
            for home in homes[name]:
                _add(Requirement(home), (), trial, distributions, fetch=not how.optional)
            bundled = trial
        except _Unavailable as cause:
            if not how.optional:
                refusals.append((name, f"{how.place} imports {name}, which {cause}"))
            elif name in homes:
                message = f"the page goes without {name}, which {how.place} imports only if it can"
                warnings.warn(message, P3dWarning, stacklevel=1)
    if refusals:
        flags = " ".join(f"--exclude {name}" for name, _ in refusals)
        causes = "; ".join(cause for _, cause in refusals)
        raise BuildError(f"{causes}. If the game never imports that as it plays, add {flags}")
    return bundled


def about(files: Files) -> Message:
    """The metadata of a distribution."""
    found = (data for name, data in files.items() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
    return BytesHeaderParser().parsebytes(next(found, b""))


def _add(
    wanted: Requirement,
    above: tuple[str, ...],
    bundled: dict[str, Files],
    have: Collection[str],
    *,
    fetch: bool,
) -> None:
    name = canonicalize_name(wanted.name)
    if name in have or (name in bundled and not wanted.extras) or str(wanted) in above:
        return
    if name not in bundled:
        try:
            bundled[name] = _files(name, fetch)
        except _Unavailable as cause:
            raise _Unavailable(f"needs {name}, and that {cause}" if above else cause) from None
    for needed in _requirements(bundled[name], wanted.extras):
        _add(needed, (*above, str(wanted)), bundled, have, fetch=fetch)


def _files(name: str, fetch: bool) -> Files:
    """The installed copy if it is pure Python, since that is what the game was tried with, and else a wheel."""
    try:
        installed = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        installed = None
    version = installed.version if installed else None
    if installed and _is_editable(installed):
        raise _Unavailable("is an editable install: install a copy of it")
    if installed and installed.read_text("RECORD") and not _is_compiled(installed):
        return distribution_files(installed)
    # If it was installed from a path or an address, an index may have a stranger's package of the same name.
    if not fetch or (installed and installed.read_text("direct_url.json")):
        raise _Unavailable("has code that is compiled for this system")
    try:
        files = browser_wheel(name, version)
    except BuildError as error:
        raise _Unavailable(
            f"is not pure Python, and no wheel of it for the browser was found ({error})"
        ) from None
    if installed and (other := about(files)["Version"]) != version:
        message = f"the page has {name} {other}, since {version} has no wheel for the browser"
        warnings.warn(message, P3dWarning, stacklevel=1)
    return files


def _is_editable(distribution: metadata.Distribution) -> bool:
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    return bool(origin.get("dir_info", {}).get("editable"))


def _is_compiled(distribution: metadata.Distribution) -> bool:
    return any(COMPILED.search(path.name) for path in distribution.files or ())


def _requirements(files: Files, extras: Collection[str]) -> Iterator[Requirement]:
    for each in map(Requirement, about(files).get_all("Requires-Dist", [])):
        if not each.marker or any(
            each.marker.evaluate(_BROWSER | {"extra": extra}) for extra in ("", *extras)
        ):
            yield each
