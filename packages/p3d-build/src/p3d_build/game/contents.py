"""A game's modules and assets, as `--include` and `--exclude` adjust them."""

import functools
import os
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from p3d._cli.targets import script_of, target_parts
from p3d_build.errors import BuildError
from p3d_build.game.folder import (
    gltf_sidecars,
    is_asset,
    is_personal,
    is_visible,
    matching,
    named_files,
    visible_files,
)
from p3d_build.game.imports import Import, ImportGraph
from p3d_build.game.naming import written_name

_SCRIPTS = (".py", ".pyw")
# A longer string in the code is no path.
_LONGEST_PATH = 260


@dataclass(frozen=True)
class Game:
    """Files are given by their paths in the build, from the game's folder and with forward slashes."""

    target: str
    """As `p3d run` takes it in the game's folder: `game.py`, `game.py:name` or `module:name`."""
    name: str
    store: str | None
    """The `store`, or else the title, that its code gives to its app."""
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
    graph, target, name, entry = _start(target, exclude)
    folder = graph.folder
    # A game that is installed has nothing to do with the folder that the command happens to be run in.
    lives_here = entry.split("/")[0] not in graph.packages
    personal = lives_here and is_personal(folder)
    visible = visible_files(folder) if lives_here and not personal else {}
    included = {
        each: path for pattern in include for each, path in _included(pattern, folder, visible).items()
    }
    for each in sorted(included):
        if each.lower().endswith(_SCRIPTS):
            graph.add_file(each, included[each])
    for package, path in graph.packages.items():
        visible |= visible_files(path, f"{package}/")

    candidates = visible | _named_assets(graph) if personal else visible
    assets = {each: path for each, path in candidates.items() if is_asset(each)} | included
    for each, path in list(assets.items()):
        if not _is_excluded(each, exclude):
            named = (
                name for name in gltf_sidecars(each, path) if name in visible or is_visible(folder, name)
            )
            assets |= {name: visible.get(name, folder / name) for name in named}

    excluded = _excluded(exclude, graph, {*visible, *assets, *graph.skipped})
    modules = dict(sorted(graph.modules.items()))
    assets = {each: assets[each] for each in sorted(assets.keys() - excluded - modules.keys())}
    # An included module may be found through a folder that the game puts on `sys.path`.
    provided = {part.removesuffix(".py") for each in modules.keys() & included for part in each.split("/")}
    libraries = {
        each: graph.libraries[each] for each in sorted(graph.libraries.keys() - provided - {*exclude})
    }
    notes = list(_missed_files(graph, {*modules, *assets}, excluded))
    if personal:
        notes.append(
            f"{folder} holds more than the game, so only the assets that the code names are taken: "
            "add others with --include, or give the game a folder of its own"
        )
    store = written_name(graph.trees)
    return Game(target, name, store, folder, modules, assets, libraries, graph.strings.keys(), notes)


def _start(target: str, exclude: Sequence[str]) -> tuple[ImportGraph, str, str, str]:
    """The graph from the target's module, the target in its own folder, the game's name, and that module's file."""
    source, name = target_parts(target)
    skips = functools.partial(_is_excluded, patterns=exclude)
    if script := script_of(target):
        script = Path(os.path.realpath(script.expanduser()))
        graph, entries = ImportGraph(script.parent, skips), [script.name]
        graph.add_file(script.name, script)
        target, title = f"{script.name}:{name}" if name else script.name, script.stem
    elif name and all(map(str.isidentifier, source.split("."))):
        graph = ImportGraph(Path.cwd().resolve(), skips, source.partition(".")[0])
        graph.add_import(source, Import(target, optional=False))
        entries = [source.replace(".", "/") + ending for ending in ("/__init__.py", ".py")]
        title = source.rpartition(".")[2]
    else:
        raise BuildError(f"{target!r} is no target: give a .py script, script.py:name or module:name")
    for entry in entries:
        if entry in graph.skipped:
            raise BuildError(f"--exclude would leave out {entry}, which is the game itself")
        if entry in graph.modules:
            return graph, target, title, entry
    raise BuildError(f"there is no module {source!r}, installed or in this folder")


def _included(pattern: str, folder: Path, visible: Mapping[str, Path]) -> dict[str, Path]:
    """`visible` is empty for a folder that is not the game's alone, which is searched only if it must be."""
    named = named_files(folder, pattern)
    among = visible if visible or named else visible_files(folder)
    if chosen := named | {name: among[name] for name in matching(pattern, among)}:
        return chosen
    raise BuildError(f"--include {pattern} matches no file in the game's folder, {folder}")


def _is_excluded(name: str, patterns: Sequence[str]) -> bool:
    return any(matching(pattern, [name]) for pattern in patterns)


def _excluded(patterns: Sequence[str], graph: ImportGraph, names: set[str]) -> set[str]:
    """A slip in a pattern would publish what it was to keep back, so each must match something."""
    found: set[str] = set()
    for pattern in patterns:
        matches = matching(pattern, names)
        if not (matches or pattern in graph.libraries or named_files(graph.folder, pattern)):
            where = f"the game's folder, {graph.folder}"
            raise BuildError(f"--exclude {pattern} matches no import, and no file in {where}")
        found |= matches
    return found


def _paths_in_code(graph: ImportGraph) -> Iterator[tuple[str, str, str]]:
    """Each string that looks like the name of a file: as it is written, in its plain form, and its place."""
    for text, place in graph.strings.items():
        if len(text) <= _LONGEST_PATH and text.isprintable() and posixpath.splitext(text)[1][1:].isalnum():
            yield text, posixpath.normpath(text.replace("\\", "/")), place


def _named_assets(graph: ImportGraph) -> dict[str, Path]:
    names = (name for _, name, _ in _paths_in_code(graph))
    return {name: graph.folder / name for name in names if is_visible(graph.folder, name)}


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
