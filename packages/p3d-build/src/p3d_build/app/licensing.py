"""The folder `licenses/` of a program."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import Path

from p3d_build.site import licensing


def licence_files(
    distributions: Mapping[str, metadata.Distribution], scratch: Path
) -> Iterator[tuple[str, Path]]:
    """Each file's name in a folder for its package and version, and where it is now."""
    yield f"python-{platform.python_version()}/LICENSE.txt", _python_licence()
    for name, distribution in distributions.items():
        folder = f"{name}-{distribution.version}"
        # pygame has its licence among its docs.
        files = [
            file
            for file in distribution.files or ()
            if licensing.is_licence(str(file)) or file.stem == "LGPL"
        ]
        texts = {
            "/".join(file.parts[1:]).removeprefix("licenses/") or file.name: Path(file.locate())
            for file in files
            if ".." not in file.parts and Path(file.locate()).is_file()
        }
        if not texts:
            # With no file of its own, the metadata is what states the licence.
            texts["METADATA.txt"] = scratch / f"{folder}.txt"
            texts["METADATA.txt"].write_text(distribution.read_text("METADATA") or "", "utf-8")
        yield from ((f"{folder}/{file}", path) for file, path in texts.items())


def _python_licence() -> Path:
    """That of this Python, which on Windows also covers the libraries in it, and else the one that a site gets."""
    base, library = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    places = [library / "LICENSE.txt", base / "LICENSE.txt", base / "LICENSE_PYTHON.txt"]
    return next(filter(Path.is_file, places), Path(licensing.__file__).with_name("licenses") / "Python.txt")


def copy_system_licences(libraries: Iterable[Path], folder: Path) -> None:
    """Those of the libraries that PyInstaller took from Linux itself, each in a folder for its package."""
    # A package may list as /lib/... what is found as /usr/lib/..., or the reverse.
    paths = sorted(
        {top + str(path.resolve()).removeprefix("/usr") for path in libraries for top in ("", "/usr")}
    )
    for package, text in _system_licences(paths):
        if text.is_file():
            (folder / package).mkdir(exist_ok=True)
            shutil.copyfile(text, folder / package / text.name)


def _system_licences(paths: list[str]) -> Iterator[tuple[str, Path]]:
    """As the package managers of Debian, Fedora and Arch, and of their relatives, know them."""
    for package in {line.partition(":")[0] for line in _answer("dpkg-query", "--search", *paths)}:
        notice = Path("/usr/share/doc", package, "copyright")
        if notice.is_file():
            yield package, notice
            # It only names the well-known licences.
            for name in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text("latin-1")):
                yield package, Path(name)
    for text in map(Path, _answer("rpm", "--query", "--licensefiles", "--file", *paths)):
        yield text.parent.name, text
    for package in _answer("pacman", "--query", "--quiet", "--owns", *paths):
        yield from ((package, text) for text in Path("/usr/share/licenses", package).glob("*"))


def _answer(*command: str) -> list[str]:
    """The lines that it prints, if it is installed. It fails for each path that no package owns."""
    if not shutil.which(command[0]):
        return []
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
