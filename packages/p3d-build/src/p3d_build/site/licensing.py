"""The folder `licenses/` of a site."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from p3d_build.archives import Files, read_folder, under
from p3d_build.npm import NpmPackage
from p3d_build.site.libraries import about
from p3d_build.site.parts import PYODIDE

_LICENCE = re.compile(r"(^|/)(licenses/|(licen[cs]e|copying|copyright|notice|authors)[^/]*$)", re.IGNORECASE)
_CODE = (".py", ".pyc", ".js", ".mjs")


def is_licence(name: str) -> bool:
    return bool(_LICENCE.search(name)) and not name.endswith(_CODE)


def licence_files(distributions: Mapping[str, Files], packages: Iterable[tuple[NpmPackage, Files]]) -> Files:
    """A folder for each package of another maker, named with its version."""
    found = under(f"pyodide-{PYODIDE.version}", read_folder(Path(__file__).with_name("licenses")))
    for name, files in distributions.items():
        notes = {path.partition("/")[2]: data for path, data in files.items() if ".dist-info/" in path}
        texts = {path.removeprefix("licenses/"): data for path, data in notes.items() if is_licence(path)}
        # With no file of its own, the metadata is what states the licence.
        found |= under(f"{name}-{about(files)['Version']}", texts or {"METADATA.txt": notes["METADATA"]})
    for package, files in packages:
        folder = f"{package.name.removeprefix('@').replace('/', '-')}-{package.version}"
        found |= under(folder, {path: data for path, data in files.items() if is_licence(path)})
    return under("licenses", found)
