"""The folder `licenses/` of a program."""

import platform
import sys
import sysconfig
from collections.abc import Iterator, Mapping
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
