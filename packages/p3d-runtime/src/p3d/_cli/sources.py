"""The files that a watched program is made from, and whether any has been saved."""

import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from p3d._system import file_tracking
from p3d._system.file_tracking import Stamp, Use

_INSTALLED = {"site-packages", "dist-packages"}


class _NoBytecode(SourceFileLoader):
    """Python would reuse a .pyc file if the source has the same length and was saved in the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class Sources:
    """While `listening`, it records each texture and model read, and each module imported from `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self.modules: set[str] = set()
        self._uses: dict[Path, Use] = {}
        self._read: dict[Path, Stamp] = {}
        self._unsettled: dict[Path, Stamp] = {}

    @contextmanager
    def listening(self) -> Iterator[None]:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        file_tracking.listeners.append(self.add)
        try:
            yield
        finally:
            file_tracking.listeners.remove(self.add)
            sys.meta_path.remove(self)

    def add(self, path: str | os.PathLike[str], use: Use) -> None:
        file = Path(path).absolute()
        # A script may write the model that it loads, which must not count as a save.
        if file not in self._uses or use == "program":
            self._uses[file], self._read[file] = use, file_tracking.stamp(file)

    def saved(self) -> set[Use]:
        """What has changed, once two calls in a row find it the same: an editor may save in several steps."""
        changed = {
            file: now for file, then in list(self._read.items()) if (now := file_tracking.stamp(file)) != then
        }
        if changed != self._unsettled:
            self._unsettled = changed
            return set()
        self._read |= changed
        self._unsettled = {}
        return {self._uses[file] for file in changed}

    def skip_own_writes(self) -> None:
        """Textures that the script itself has just written don't count as saves."""
        self._read |= {
            file: file_tracking.stamp(file) for file, use in list(self._uses.items()) if use == "texture"
        }

    def forget_modules(self) -> None:
        """Drop the user's modules, so that the next import runs them again."""
        for name in self.modules:
            sys.modules.pop(name, None)
        importlib.invalidate_caches()

    def holds(self, file: str) -> bool:
        """Whether a file is the user's own: in the folder, and not in an environment there."""
        path = Path(file)
        if not path.is_absolute():
            return False
        path = path.parent.resolve() / path.name
        return path.is_relative_to(self._folder) and not (
            _INSTALLED & {*path.relative_to(self._folder).parts}
            or any(
                path.is_relative_to(Path(library).parent) for library in (os.__file__, file_tracking.__file__)
            )
        )

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0].startswith("p3d_") or name.startswith("p3d."):
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec is None:
            # Writing the missing module is a save too.
            for folder in [self._folder] if path is None else path:
                file = Path(folder, f"{name.rpartition('.')[2]}.py")
                if self.holds(str(file)):
                    self.add(file, "program")
        elif spec.origin is None:
            # A folder with no __init__.py keeps its modules as attributes, so it must be forgotten with them.
            if any(map(self.holds, spec.submodule_search_locations or ())):
                self.modules.add(name)
        elif isinstance(spec.loader, SourceFileLoader) and self.holds(spec.origin):
            self.add(spec.origin, "program")
            self.modules.add(name)
            spec.loader = _NoBytecode(name, spec.origin)
        return spec
