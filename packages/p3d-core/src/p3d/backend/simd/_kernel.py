"""Kernels: functions that are compiled on first use, kept on disk, and run without the GIL."""

import contextlib
import ctypes
import functools
import hashlib
import inspect
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

from p3d.backend.simd._threads import default_threads

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing and raise nothing, so they need no reference counts and no Python errors.
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract", "nsz"}, "_nrt": False}
_HELPER = "import pkgutil, sys; [pkgutil.resolve_name(name).load() for name in sys.argv[1:]]"


def inline(function: F) -> F:
    """A part of kernels. It can't be called from Python."""
    jit = numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
    return cast(F, jit(function))


class Kernel:
    """Takes whole numbers and addresses, and returns nothing. Other kernels can `call` its `address`."""

    def __init__(self, function: Callable[..., None]) -> None:
        self._function = function
        self._compiled: Any = None
        self._native: Any = None

    def __call__(self, *arguments: int) -> None:
        self.load()
        self._native(*arguments)

    @property
    def address(self) -> int:
        self.load()
        return int(self._compiled.address)

    def load(self) -> None:
        """Read it from the cache, or compile it."""
        if self._native is not None:
            return
        with global_compiler_lock, event.install_listener("numba:compile", _ANNOUNCER):
            if self._native is not None:
                return
            function, arity = self._function, self._function.__code__.co_argcount
            # Numba notices changes only in the kernel's own file, so the cache is named after the others too.
            function.__qualname__ = f"{function.__name__}_{_stamp(Path(inspect.getfile(function)).parent)}"
            self._compiled = numba.cfunc(numba.void(*[numba.intp] * arity), cache=True, **_OPTIONS)(function)
            self._native = ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * arity)(self._compiled.address)


def kernel(function: Callable[..., None]) -> Kernel:
    """Make a `Kernel`. Its compiled form is renewed when any file in its folder changes."""
    return Kernel(function)


@functools.cache
def _stamp(folder: Path) -> str:
    files = sorted([*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")], key=lambda path: path.name)
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:10]


def compile_together(own: Sequence[Kernel], others: Sequence[Kernel]) -> None:
    """Have all these ready. If they are not on disk, a second process compiles `others` meanwhile.

    Numba compiles on one thread only. Whatever that process fails to leave in the cache is compiled here.
    """
    helpers: list[subprocess.Popen[bytes]] = []

    def start_helper() -> None:
        if default_threads() > 1 and sys.executable and not getattr(sys, "frozen", False):
            names = [f"{each._function.__module__}:{each._function.__name__}" for each in others]
            environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
            quiet = subprocess.DEVNULL
            with contextlib.suppress(OSError):
                command = [sys.executable, "-P", "-c", _HELPER, *names]
                helpers.append(
                    subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet)
                )

    try:
        with event.install_listener("numba:compile", _OnFirstCompile(start_helper)):
            for each in own:
                each.load()
        for helper in helpers:
            helper.wait()
    finally:
        for helper in helpers:
            helper.kill()
            helper.wait()
    for each in others:
        each.load()


class _OnFirstCompile(event.Listener):  # type: ignore[misc]
    """Numba tells its listeners only when the cache has nothing."""

    def __init__(self, action: Callable[[], None]) -> None:
        self._actions = [action]

    def on_start(self, event: object) -> None:
        if self._actions:
            self._actions.pop()()

    def on_end(self, event: object) -> None:
        pass


_ANNOUNCER = _OnFirstCompile(
    lambda: print(
        "p3d: compiling the renderer for this computer, which is needed only once...", file=sys.stderr
    )
)
