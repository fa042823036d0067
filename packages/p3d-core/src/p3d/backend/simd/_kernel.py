"""Kernels: functions that are compiled on first use, kept on disk, and run without the GIL."""

import ctypes
import functools
import hashlib
import inspect
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing and raise nothing, so they need no reference counts and no Python errors.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "nsz"}, "_nrt": False}


def inline(function: F) -> F:
    """A part of kernels. It can't be called from Python."""
    jit = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
    return cast(F, jit(function))


class Kernel:
    """Takes whole numbers and addresses, and returns nothing. Other kernels can `call` its `address`."""

    def __init__(self, function: Callable[..., None]) -> None:
        self._function = function
        self._arity = function.__code__.co_argcount

    def __call__(self, *arguments: int) -> None:
        self._native(*arguments)

    @functools.cached_property
    def address(self) -> int:
        return int(self._compiled.address)

    @functools.cached_property
    def _native(self) -> Callable[..., None]:
        return ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * self._arity)(self.address)

    @functools.cached_property
    def _compiled(self) -> Any:
        function = self._function
        # Numba notices changes only in the kernel's own file, so its cache is named after all the others too.
        function.__qualname__ = f"{function.__name__}_{_stamp(Path(inspect.getfile(function)).parent)}"
        with event.install_listener("numba:compile", _Announcer()):
            return numba.cfunc(numba.void(*[numba.intp] * self._arity), cache=True, **_OPTIONS)(function)


def kernel(function: Callable[..., None]) -> Kernel:
    """Make a `Kernel`. Its compiled form is renewed when any file in its folder changes."""
    return Kernel(function)


@functools.cache
def _stamp(folder: Path) -> str:
    files = sorted([*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")], key=lambda path: path.name)
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:10]


class _Announcer(event.Listener):  # type: ignore[misc]
    _said = threading.Event()

    def on_start(self, event: object) -> None:
        if not self._said.is_set():
            self._said.set()
            print(
                "p3d: compiling the renderer for this computer, which is needed only once...", file=sys.stderr
            )

    def on_end(self, event: object) -> None:
        pass
