"""Putting Python back as it was, between two programs. A new interpreter would take seconds."""

import builtins
import contextlib
import gc
import operator
import os
import random
import shutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

# These stay imported: compiled code can't be imported twice, and p3d's caches hold instances of its classes.
_LASTING = ("numpy", "uharfbuzz", "pyodide", "_pyodide", "p3d")


class FreshStart:
    """Notes how things are now. `folders` are those that programs write in."""

    def __init__(self, folders: list[Path]) -> None:
        self._folders, self._builtins = folders, vars(builtins)
        self._environment, self._depth = dict(os.environ), sys.getrecursionlimit()
        self._printing, self._errors = np.get_printoptions(), np.geterr()
        self._modules: dict[str, object] = {}
        self._names: dict[str, dict[str, Any]] = {}
        self._contents: list[tuple[Any, Any]] = []
        self._note(list(sys.modules))

    def restore(self) -> None:
        # First, since all the rest calls them.
        self._builtins.update(self._names["builtins"])
        for value, contents in self._contents:
            _put_back(value, contents)
        self._restore_modules()
        sys.settrace(None)
        sys.setprofile(None)
        sys.setrecursionlimit(self._depth)
        gc.enable()
        os.environ.clear()
        os.environ.update(self._environment)
        random.seed()
        np.random.seed()  # noqa: NPY002
        np.set_printoptions(**self._printing)
        np.seterr(**self._errors)
        if logging := sys.modules.get("logging"):
            logging.root.handlers.clear()
            logging.root.setLevel(logging.WARNING)
        for folder in self._folders:
            _empty(folder)

    def _restore_modules(self) -> None:
        sys.modules.update(self._modules)  # type: ignore[arg-type]
        for name in sys.modules.keys() - self._modules.keys():
            file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
            if not name.startswith(_LASTING) or any(map(Path(file).is_relative_to, self._folders)):
                del sys.modules[name]
        added = sorted(sys.modules.keys() - self._modules.keys())
        for name in added:
            package, _, last = name.rpartition(".")
            if package in self._names and last not in self._names[package]:
                self._names[package][last] = vars(sys.modules[package])[last] = sys.modules[name]
        self._note(added)

    def _note(self, names: list[str]) -> None:
        """The globals of these modules; and of `sys` and p3d, also what their classes and tables hold."""
        for name in names:
            self._modules[name] = module = sys.modules[name]
            if not isinstance(module, ModuleType):
                continue
            self._names[name] = vars(module).copy()
            self._contents.append((vars(module), self._names[name]))
            if name != "sys" and not name.startswith("p3d"):
                continue
            for key, value in self._names[name].items():
                if isinstance(value, type) and value.__module__ == name:
                    self._contents.append((value, vars(value).copy()))
                elif type(value) in (dict, list, set) and key not in ("modules", "__builtins__"):
                    self._contents.append((value, value.copy()))


def _put_back(value: Any, contents: Any) -> None:
    now = vars(value) if isinstance(value, type) else value
    if isinstance(contents, list):
        value[:] = contents
    elif isinstance(contents, set):
        value.clear()
        value.update(contents)
    elif len(now) == len(contents) and all(map(operator.is_, now.values(), contents.values())):
        return
    elif isinstance(value, dict):
        for key in value.keys() - contents.keys():
            del value[key]
        value.update(contents)
    else:
        for key in now.keys() - contents.keys():
            # Python adds some of its own, which can't be taken away.
            with contextlib.suppress(AttributeError, TypeError):
                delattr(value, key)
        for key, member in contents.items():
            if now.get(key) is not member:
                setattr(value, key, member)


def _empty(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
