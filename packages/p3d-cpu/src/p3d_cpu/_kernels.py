"""Kernels: machine code that is loaded when it is first needed, and runs without the GIL."""

import contextlib
import ctypes
import functools
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar

from p3d_cpu import _bundled


class Kernel:
    """Takes whole numbers and addresses, and returns nothing. Other kernels can `call` its `address`."""

    def __init__(self, code: bytes) -> None:
        if _bundled.PRESENT:
            self.address: int = _bundled.load(code)
            return
        import llvmlite.binding as llvm

        from p3d_cpu._machine import ENTRY, target_machine

        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.address = self._engine.get_function_address(ENTRY)

    def __call__(self, *arguments: int) -> None:
        _function(self.address, len(arguments))(*arguments)


@functools.cache
def _function(address: int, count: int) -> Callable[..., None]:
    return ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * count)(address)


class NotCompiled(Exception):
    """A kernel would have to be compiled, inside `without_compiling`."""


_loaded: dict[str, Kernel] = {}
_may_compile = ContextVar("may_compile", default=True)


@contextlib.contextmanager
def without_compiling() -> Iterator[None]:
    """For work that a window's events must not interrupt, as they do while kernels compile."""
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


def load_kernels(package: str, names: Sequence[str]) -> list[Kernel]:
    """Loads `module:name` functions of a package, given slowest to compile first. Its sources key the cache."""
    names = [f"{package}.{name}" for name in names]
    if wanted := [name for name in names if name not in _loaded]:
        code = _bundled.find(package, wanted) if _bundled.PRESENT else _cached(package, wanted)
        for name in wanted:
            # Another thread may have been quicker, and its kernel's address be in use.
            _loaded.setdefault(name, Kernel(code[name]))
    return [_loaded[name] for name in names]


def _cached(package: str, names: Sequence[str]) -> dict[str, bytes]:
    # These modules need LLVM, which a frozen program lacks.
    from p3d_cpu._cache import cache_folder, find

    cache = cache_folder(package)
    code = find(package, names, cache)
    if len(code) == len(names):
        return code
    if not _may_compile.get():
        raise NotCompiled
    from p3d_cpu._build import build

    return build(package, names, cache)
