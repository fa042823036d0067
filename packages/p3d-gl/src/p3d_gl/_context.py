"""An OpenGL 3.3 core context, with or without a window."""

import contextlib
import ctypes
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from ctypes import c_float, c_int, c_uint, c_void_p
from types import SimpleNamespace
from typing import Any

import glcontext
import moderngl

from p3d import BackendUnavailable
from p3d_gl._current import current, nothing_current
from p3d_gl._missing import no_driver, other_backend

_VERSION = 330
_EGL_DEVICES_TRIED = 4
_SOFTWARE_DRIVERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render", "gdi generic")
_PROTOTYPE = getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)
# What moderngl has no call for.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "BindRenderbuffer": (c_uint, c_uint),
    "Clear": (c_uint,),
    "ClearColor": (c_float,) * 4,
    "ClearDepth": (ctypes.c_double,),
    "ClipControl": (c_uint, c_uint),
    "DepthMask": (ctypes.c_ubyte,),
    "RenderbufferStorageMultisample": (c_uint, c_int, c_uint, c_int, c_int),
    "TexImage2D": (c_uint, *[c_int] * 5, c_uint, c_uint, c_void_p),
    "TexParameteri": (c_uint, c_uint, c_int),
}

# The process in which a driver was started. A fork copies its state, but not its threads.
_driver_process: int | None = None


def check_process() -> None:
    """Call this before the driver is touched."""
    global _driver_process
    if _driver_process not in (None, os.getpid()):
        raise BackendUnavailable(
            "OpenGL does not work in a process forked from one that has used it: start processes with "
            f"multiprocessing.get_context('spawn'), or {other_backend()}"
        )
    _driver_process = os.getpid()


class Context:
    """`with context:` makes it current, on any thread, and afterwards restores what was current before.

    To give a window one, make it inside `with nothing_current():`, make its context current, and call
    `Context(glfw.get_proc_address)`.
    """

    def __init__(self, load: Callable[[str], Any], destroy: Callable[[], object] | None = None) -> None:
        """Take over the current context. `load` gives the address of a function. `destroy` ends the
        context, if it is no window's.
        """
        check_process()
        binding = current()
        if binding is None:
            raise BackendUnavailable(no_driver("no context became current"))
        self._binding, self._destroy = binding, destroy
        self._process, self._lock = os.getpid(), threading.RLock()
        self._entered: list[contextlib.ExitStack] = []
        loader: Any = SimpleNamespace(load_opengl_function=lambda name: load(name) or 0, release=lambda: None)
        self.gl: Any = moderngl.create_context(_VERSION, standalone=destroy is not None, context=loader)
        self.calls = SimpleNamespace(
            **{name: _PROTOTYPE(None, *kinds)(load(f"gl{name}") or 0) for name, kinds in _FUNCTIONS.items()}
        )

    @property
    def is_software(self) -> bool:
        with self:
            return any(name in self.gl.info["GL_RENDERER"].lower() for name in _SOFTWARE_DRIVERS)

    @property
    def is_inherited(self) -> bool:
        """Whether it belongs to the process that this one was forked from."""
        return self._process != os.getpid()

    def __enter__(self) -> "Context":
        check_process()
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._lock)
            if not self._entered:
                stack.enter_context(nothing_current())
                if not self._binding.make_current() and current() is None:
                    raise BackendUnavailable(no_driver("the driver has lost its context"))
            self._entered.append(stack.pop_all())
        return self

    def __exit__(self, *error: object) -> None:
        self._entered.pop().close()

    def close(self) -> None:
        """A window's context ends only with its window."""
        if self.is_inherited:
            return
        destroy, self._destroy = self._destroy, None
        with self._lock, nothing_current():
            self.gl.release()
            if destroy:
                destroy()


def headless() -> Context:
    """A context that needs no window, and on Linux no display."""
    check_process()
    failures = []
    for create in _context_factories():
        try:
            return _on_its_own_thread(create) if sys.platform == "win32" else _on_this_thread(create)
        except Exception as error:  # glcontext raises nothing more exact.
            failures.append(str(error))
    raise BackendUnavailable(no_driver(failures[0]))


def _on_this_thread(create: Callable[[], Any]) -> Context:
    with nothing_current(), contextlib.ExitStack() as on_failure:
        native = create()
        on_failure.callback(native.release)
        context = Context(native.load, native.release)
        on_failure.pop_all()
    return context


def _on_its_own_thread(create: Callable[[], Any]) -> Context:
    """WGL needs a hidden window, which ends with the thread that made it, and which no other can destroy."""
    made: Future[Context] = Future()
    closed = threading.Event()

    def own() -> None:
        with contextlib.ExitStack() as stack:
            try:
                with nothing_current():
                    native = create()
                    stack.callback(native.release)
                    context = Context(native.load, closed.set)
            except Exception as error:
                made.set_exception(error)
                return
            made.set_result(context)
            closed.wait()

    threading.Thread(target=own, name="p3d-gl", daemon=True).start()
    return made.result()


def _context_factories() -> Iterator[Callable[[], Any]]:
    settings = {"mode": "standalone", "glversion": _VERSION}
    if sys.platform not in ("win32", "darwin"):
        # Named libraries spare a search that starts a process. EGL can find every function itself.
        egl = {"libegl": "libEGL.so.1", "libgl": "libEGL.so.1", **settings}
        for index in range(_EGL_DEVICES_TRIED):
            yield lambda index=index: glcontext.get_backend_by_name("egl")(device_index=index, **egl)  # type: ignore[misc]
        if not os.environ.get("DISPLAY"):
            return
    yield lambda: glcontext.default_backend()(**settings)
