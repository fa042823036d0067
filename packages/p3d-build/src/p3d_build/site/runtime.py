"""All of a site but its index.html and its game."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib import metadata, util
from pathlib import Path

from p3d._system.install_advice import install_advice
from p3d_build.archives import Files, read_folder, under, unzipped, zipped
from p3d_build.errors import BuildError
from p3d_build.game.imports import Import
from p3d_build.npm import npm_files
from p3d_build.site.bytecode import prepared
from p3d_build.site.libraries import bundled_libraries
from p3d_build.site.licensing import is_licence, licence_files
from p3d_build.site.parts import ALWAYS, OPTIONAL, PYODIDE, Part
from p3d_build.site.trimming import uses_spare_modules, without_spare_modules, without_unused
from p3d_build.wheels import PYTHON, wheel_files

_SITE_PACKAGES, _STDLIB = f"lib/python{PYTHON}/site-packages", f"lib/python{PYTHON.replace('.', '')}.zip"
# Pyodide reads the docstrings of these.
_PYODIDES_OWN = ("pyodide/", "_pyodide/")
# A page asks the host for these, and Python never reads them.
_FOR_THE_PAGE = (".js", ".mjs", ".css", ".html")
# What Python needs of a package's metadata, to find its entry points and its version.
_METADATA = re.compile(r"[^/]+\.dist-info/(METADATA|entry_points\.txt)")


@dataclass(frozen=True)
class Runtime:
    files: Files
    """By their paths in the site."""
    modules: dict[str, str]
    """For the page's config: the path of each ES module that Python imports by a name."""

    @property
    def sizes(self) -> dict[str, int]:
        """For the page's progress bar. A module counts as all of its folder in `vendor/`."""
        files = self.files
        sizes = {name: len(files[name]) for name in files if name.startswith(("pyodide/", "library.zip"))}
        for path in self.modules.values():
            folder = path.rpartition("/")[0] + "/" if path.startswith("vendor/") else path
            sizes[path] = sum(len(data) for name, data in files.items() if name.startswith(folder))
        return sizes


def modules_of(needs: Collection[str]) -> dict[str, str]:
    """`Runtime.modules` for these keys of `parts.OPTIONAL`."""
    return {name: path for need in sorted(needs) for name, path in OPTIONAL[need].modules.items()}


def runtime_files(
    needs: Collection[str], imports: Mapping[str, Import] | None = None, code: Files | None = None
) -> Runtime:
    """`needs` are keys of `parts.OPTIONAL`. `imports` and `code` are a game's; without `code`, any program can run."""
    parts = [ALWAYS, *(OPTIONAL[need] for need in sorted(needs))]
    own, own_names = _own_packages(parts)
    modules = modules_of(needs)
    pins = [wheel for part in parts for wheel in part.wheels]
    wheels = wheel_files(pins)
    pinned = {name: data for files in wheels.values() for name, data in files.items()}
    top_level = {re.split(r"[./]", name)[0] for name in (*own, *pinned)}
    extras = bundled_libraries(imports or {}, {*top_level, *modules}, {*own_names, *wheels})
    added = {name: data for files in extras.values() for name, data in files.items()}

    pyodide = npm_files(PYODIDE)
    stdlib = unzipped(pyodide["python_stdlib.zip"])
    as_is = {name: stdlib.pop(name) for name in list(stdlib) if name.startswith(_PYODIDES_OWN)}
    stdlib = prepared("Python's library", _STDLIB, stdlib) | as_is
    library = prepared("numpy", _SITE_PACKAGES, without_unused(_without_notes(pinned)))
    # In a playground, `help` shows p3d's docstrings.
    library |= prepared("p3d", _SITE_PACKAGES, without_unused(own), docstrings=code is None)
    if code is not None and not added and not uses_spare_modules(imports or (), code):
        stdlib, library = without_spare_modules(stdlib), without_spare_modules(library)
    # Other packages may read their own source or docstrings, so they stay as they are.
    library |= _without_notes(added)

    files = under("pyodide", pyodide | {"python_stdlib.zip": zipped(stdlib)}) | {
        "library.zip": zipped(library)
    }
    vendored = {key: (package, npm_files(package)) for part in parts for key, package in part.npm.items()}
    for key, (_, found) in vendored.items():
        files |= under(f"vendor/{key}", {name: data for name, data in found.items() if not is_licence(name)})
    for part in parts:
        for place, origin in part.scripts.items():
            path = _path_of(origin)
            files |= {place: path.read_bytes()} if path.is_file() else under(place, read_folder(path))
    # It is the template of the page.
    del files["p3d/index.html"]
    return Runtime(files | licence_files(wheels | extras, vendored.values()), modules)


def _without_notes(files: Files) -> Files:
    return {
        name: data for name, data in files.items() if ".dist-info/" not in name or _METADATA.fullmatch(name)
    }


def _own_packages(parts: list[Part]) -> tuple[Files, set[str]]:
    """Their files as they are installed, even from a clone, and the names of their distributions."""
    files: Files = {}
    names = set()
    for package in (package for part in parts for package in part.packages):
        path, top = package.replace(".", "/"), package.partition(".")[0]
        found = under(path, read_folder(_path_of(path)))
        files |= {name: data for name, data in found.items() if not name.endswith(_FOR_THE_PAGE)}
        files.setdefault(f"{top}/__init__.py", b"")
        installed = metadata.distribution("p3d-runtime" if top == "p3d" else top)
        names.add(installed.name)
        notes = {"METADATA": f"Metadata-Version: 2.1\nName: {installed.name}\nVersion: {installed.version}\n"}
        if backends := installed.entry_points.select(group="p3d.backends"):
            notes["entry_points.txt"] = "[p3d.backends]\n" + "".join(
                f"{each.name} = {each.value}\n" for each in backends
            )
        record = f"{installed.name.replace('-', '_')}-{installed.version}.dist-info"
        files |= under(record, {name: text.encode() for name, text in notes.items()})
    return files, names


def _path_of(path: str) -> Path:
    """Of `package/inner/name`, with no import."""
    top, *inner = path.split("/")
    spec = util.find_spec(top)
    if spec is None or spec.origin is None:
        extra = top.removeprefix("p3d_")
        raise BuildError(f"this needs the package p3d-{extra}: {install_advice(extra)}")
    return Path(spec.origin).parent.joinpath(*inner)
