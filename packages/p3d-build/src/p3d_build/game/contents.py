"""A game's modules and assets, as `--include` and `--exclude` adjust them."""

import os
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from p3d_build.errors import BuildError
from p3d_build.game.folder import gltf_sidecars, is_asset, is_personal, matching, named_files, visible_files
from p3d_build.game.imports import Import, ImportGraph

_SCRIPTS = (".py", ".pyw")
# A longer string in the code is no path.
_LONGEST_PATH = 260


@dataclass(frozen=True)
class Game:
    """Files are given by their paths in the build, from the game's folder and with forward slashes."""

    target: str
    """As `p3d run` takes it in the game's folder: `game.py`, `game.py:name` or `module:name`."""
    name: str
    folder: Path
    modules: Mapping[str, Path]
    assets: Mapping[str, Path]
    """With all else that `--include` adds."""
    libraries: Mapping[str, Import]
    """The other imports, by their top-level names: installed or not, p3d's, and Python's own."""
    strings: Collection[str]
    """Those that are written in its code."""
    notes: Sequence[str]
    """What the user should hear about files that the game may miss."""

    def listing(self) -> str:
        files = {**self.modules, **self.assets}
        width = max(map(len, files), default=0)
        rows = [f"  {name:{width}}  {size_text(path.stat().st_size):>8}" for name, path in files.items()]
        return "\n".join(["These files are published, and each player can read them:", *rows])


def size_text(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.1f} kB"


def find_game(target: str, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> Game:
    """The game's folder is that of a script, and for `module:name` the working folder."""
    graph, target, name, entry = _start(target)
    folder = graph.folder
    # A game that is installed has nothing to do with the folder that the command happens to be run in.
    lives_here = graph.modules[entry].is_relative_to(folder) and entry.split("/")[0] not in graph.packages
    personal = lives_here and is_personal(folder)
    visible = visible_files(folder) if (lives_here and not personal) or include or exclude else {}

    included: dict[str, Path] = {}
    for pattern in include:
        chosen = named_files(folder, pattern) | {each: visible[each] for each in matching(pattern, visible)}
        if not chosen:
            raise BuildError(f"--include {pattern} matches no file in the game's folder, {folder}")
        included |= chosen
    # An excluded script is no part of the game, and nor is what only it imports.
    unwanted = {each for pattern in exclude for each in _chosen(pattern, folder, included)}
    for each in sorted(included.keys() - unwanted):
        if each.lower().endswith(_SCRIPTS):
            graph.add_file(each, included[each])

    assets = _named_assets(graph) if personal else visible if lives_here else {}
    for package, path in graph.packages.items():
        inside = visible_files(path, f"{package}/")
        visible, assets = visible | inside, assets | inside
    assets = {each: path for each, path in assets.items() if is_asset(each)} | included
    for each, path in list(assets.items()):
        beside = (
            visible_files(path.parent, posixpath.join(posixpath.dirname(each), ""))
            if _lone(each, visible)
            else {}
        )
        assets |= gltf_sidecars(each, path, visible | beside)

    excluded: set[str] = set()
    for pattern in exclude:
        gone = _chosen(pattern, folder, visible | assets | graph.modules)
        if not gone and pattern not in graph.libraries:
            raise BuildError(
                f"--exclude {pattern} matches no import, and no file in the game's folder, {folder}"
            )
        if entry in gone:
            raise BuildError(f"--exclude {pattern} would leave out {entry}, which is the game itself")
        excluded |= gone
    modules = {each: graph.modules[each] for each in sorted(graph.modules.keys() - excluded)}
    assets = {each: assets[each] for each in sorted(assets.keys() - excluded - modules.keys())}
    # An included module may be found through a folder that the game puts on `sys.path`.
    provided = {
        part.removesuffix(".py") for each in modules.keys() & included.keys() for part in each.split("/")
    }
    libraries = {
        library: how
        for library, how in sorted(graph.libraries.items())
        if library not in exclude
        and library not in provided
        and how.place.rpartition(", ")[0] not in excluded
    }
    notes = list(_missed_files(graph, {*modules, *assets}, excluded))
    if personal:
        notes.append(
            f"{folder} holds more than the game, so only the assets that the code names are taken: "
            "add others with --include, or give the game a folder of its own"
        )
    return Game(target, name, folder, modules, assets, libraries, graph.strings.keys(), notes)


def _start(target: str) -> tuple[ImportGraph, str, str, str]:
    """The graph from the target's module, the target in its own folder, the game's name, and that module's file."""
    source, _, app = target.rpartition(":")
    if not (source and app.isidentifier()):
        source, app = target, ""
    script = Path(source).expanduser()
    if script.suffix.lower() in _SCRIPTS:
        script = Path(os.path.realpath(script))
        graph = ImportGraph(script.parent)
        graph.add_file(script.name, script)
        return graph, f"{script.name}:{app}" if app else script.name, script.stem, script.name
    if not (app and all(map(str.isidentifier, source.split(".")))):
        raise BuildError(f"{target!r} is no target: give a .py script, script.py:name or module:name")
    graph = ImportGraph(Path.cwd().resolve(), source.partition(".")[0])
    graph.add_import(source, Import(target, optional=False))
    path = source.replace(".", "/")
    entry = next((each for each in (f"{path}/__init__.py", f"{path}.py") if each in graph.modules), None)
    if entry is None:
        raise BuildError(f"there is no module {source!r}, installed or in this folder")
    return graph, target, source.rpartition(".")[2], entry


def _lone(name: str, visible: Mapping[str, Path]) -> bool:
    """Whether it is a model in a subfolder that has not been listed."""
    return name not in visible and "/" in name and name.lower().endswith(".gltf")


def _chosen(pattern: str, folder: Path, files: Mapping[str, Path]) -> set[str]:
    return matching(pattern, files) | named_files(folder, pattern).keys()


def _paths_in_code(graph: ImportGraph) -> Iterator[tuple[str, str, str]]:
    """Each string that looks like the name of a file: as it is written, in its plain form, and its place."""
    for text, place in graph.strings.items():
        if len(text) <= _LONGEST_PATH and text.isprintable() and posixpath.splitext(text)[1][1:].isalnum():
            yield text, posixpath.normpath(text.replace("\\", "/")), place


def _named_assets(graph: ImportGraph) -> dict[str, Path]:
    paths = {name: graph.folder / name for _, name, _ in _paths_in_code(graph) if not Path(name).anchor}
    return {
        name: path
        for name, path in paths.items()
        if not any(part.startswith(".") for part in name.split("/"))
        and os.path.isfile(path)  # noqa: PTH113 (it never raises)
        and path.resolve() == path
    }


def _missed_files(graph: ImportGraph, taken: set[str], excluded: set[str]) -> Iterator[str]:
    spellings = {each.lower(): each for each in taken}
    for text, name, place in _paths_in_code(graph):
        # Looking at a network share would contact its host.
        if name in excluded or name.startswith("//") or (name in taken and "\\" not in text):
            continue
        if name.lower() in spellings:
            yield f"{place} names {text}, which only some systems find: write {spellings[name.lower()]}"
        elif os.path.isfile(graph.folder / os.path.expanduser(name)):  # noqa: PTH111, PTH113 (they never raise)
            if Path(name).anchor or name.startswith(("../", "~")):
                yield f"{place} names {text}, which players won't have: give a path within the game's folder"
            else:
                yield f"{place} names {text}, which is not published: if the game reads it, add --include {name}"
