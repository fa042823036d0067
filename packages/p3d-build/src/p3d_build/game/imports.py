"""The modules that a game imports, from their syntax trees."""

import ast
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib import machinery, util
from pathlib import Path
from typing import NamedTuple

from p3d_build.errors import BuildError

_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, [".py"]),
)
# These are libraries even where they are not in site-packages, as in a clone. The demos are games like any other.
_P3D = re.compile(r"p3d(_(build|core|cpu|gl|gpu|kits|physics|raytrace|software|svg|web))?")
_DEMOS = "p3d_apps"
_CATCHES_IMPORT_ERROR = re.compile(r"\b(ImportError|ModuleNotFoundError|(Base)?Exception)\b")
_ASKS_FOR_SYSTEM = re.compile(r"\b(platform|os\.name|version_info)\b")


class Import(NamedTuple):
    place: str
    """The file and line of the statement."""
    optional: bool
    """Whether the game goes on without it, or imports it only on some systems."""


class ImportGraph:
    """Follows imports through the game's own modules, and stops at libraries.

    A module is the game's own if it lies in the folder, or elsewhere on the path but not among the installed packages.
    """

    def __init__(self, folder: Path, skips: Callable[[str], bool], target: str = "") -> None:
        """A file that it `skips` is not read. The package `target` is the game's own wherever it is installed."""
        self.folder, self._skips, self._own = folder, skips, {target, _DEMOS}
        self.modules: dict[str, Path] = {}
        self.trees: dict[str, ast.Module] = {}
        """Of the modules, in the order of importing."""
        self.skipped: set[str] = set()
        self.packages: dict[str, Path] = {}
        """The folder of each top-level package that lies outside the game's."""
        self.libraries: dict[str, Import] = {}
        """By their top-level names, with those of Python's own library, and those that are not installed."""
        self.strings: dict[str, str] = {}
        """Each string in the code, with its place."""
        self._followed: set[tuple[str, bool]] = set()

    def add_file(self, name: str, path: Path, optional: bool = False) -> None:
        """`name` is its path in the build."""
        if {(name, False), (name, optional)} & self._followed:
            return
        self._followed.add((name, optional))
        if self._skips(name):
            self.skipped.add(name)
            return
        self.modules[name] = path
        if path.suffix.lower() not in (".py", ".pyw"):
            return
        try:
            tree = self.trees[name] = ast.parse(path.read_bytes(), str(path))
        except OSError as error:
            raise BuildError(f"can't read {path}: {error.strerror}") from None
        package = name.split("/")[:-1]
        strings = {
            node.value: f"{name}, line {node.lineno}"
            for node in ast.walk(tree)
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
        }
        self.strings = strings | self.strings
        for module, line, guarded in _imports(tree, package, optional):
            self.add_import(module, Import(f"{name}, line {line}", guarded))
        if any(_imports_by_name(node) and not _constant_name(node) for node in ast.walk(tree)):
            # The name is worked out as the game runs, most likely from a table in the same module.
            for text in strings:
                if "." in text and all(map(str.isidentifier, text.split("."))):
                    self._add_own(text, optional)

    def add_import(self, module: str, how: Import) -> None:
        top = module.partition(".")[0]
        known = self.libraries.get(top)
        if not self._add_own(module, how.optional) and (
            known is None or (known.optional and not how.optional)
        ):
            self.libraries[top] = how

    def _add_own(self, module: str, optional: bool) -> bool:
        """Add the module and the packages above it, if they are the game's own."""
        top, *inner = module.split(".")
        spec, name = self._top_level(top), top
        if spec is None:
            return False
        while spec is not None:
            folders = spec.submodule_search_locations
            if spec.origin:
                path = Path(spec.origin)
                self.add_file(
                    f"{name}/{path.name}" if folders else name + "".join(path.suffixes), path, optional
                )
            if not inner:
                break
            spec, name = _find(inner[0], folders or ()), f"{name}/{inner.pop(0)}"
        return True

    def _top_level(self, name: str) -> machinery.ModuleSpec | None:
        if name in sys.builtin_module_names or name == "__main__" or _P3D.fullmatch(name):
            return None
        local = _find(name, [str(self.folder)])
        if local and local.origin:
            return local
        if name in sys.stdlib_module_names:
            return None
        try:
            spec = util.find_spec(name)
        except ValueError:
            spec = None
        # A folder with no __init__.py is a package only if nothing else has its name.
        if spec is None or (local and not spec.origin):
            return local
        place = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
        if name not in self._own and (
            {"site-packages", "dist-packages"} & set(place.parts) or not place.exists()
        ):
            return None
        if spec.submodule_search_locations:
            self.packages[name] = place
        return spec


def _find(name: str, folders: Sequence[str]) -> machinery.ModuleSpec | None:
    found = (machinery.FileFinder(folder, *_LOADERS).find_spec(name) for folder in folders)
    return next(filter(None, found), None)


def _imports(node: ast.AST, package: list[str], optional: bool) -> Iterator[tuple[str, int, bool]]:
    """Each name that may be a module, with its line and whether it is optional."""
    children = list(ast.iter_child_nodes(node))
    match node:
        case ast.Import():
            yield from ((alias.name, node.lineno, optional) for alias in node.names)
        case ast.ImportFrom() if node.level <= len(package):
            above = package[: len(package) + 1 - node.level] if node.level else []
            module = ".".join([*above, *filter(None, [node.module])])
            yield from ((f"{module}.{alias.name}", node.lineno, optional) for alias in node.names)
        case ast.Call() if _imports_by_name(node) and (name := _constant_name(node)):
            yield name, node.lineno, optional
        case ast.If() if ast.unparse(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING"):
            children = list(node.orelse)
        case ast.If():
            optional |= bool(_ASKS_FOR_SYSTEM.search(ast.unparse(node.test)))
        case ast.Try():
            caught = (ast.unparse(each.type) if each.type else "Exception" for each in node.handlers)
            optional |= any(map(_CATCHES_IMPORT_ERROR.search, caught))
        case ast.With():
            optional |= any(_CATCHES_IMPORT_ERROR.search(ast.unparse(item)) for item in node.items)
    for child in children:
        yield from _imports(child, package, optional)


def _imports_by_name(node: ast.AST) -> bool:
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", getattr(function, "id", "")) in ("import_module", "__import__")


def _constant_name(call: ast.AST) -> str | None:
    match call:
        case ast.Call(args=[ast.Constant(value=str(name)), *_]) if all(
            map(str.isidentifier, name.split("."))
        ):
            return name
    return None
