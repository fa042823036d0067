"""The OpenGL context that is current on this thread, whoever made it.

On Linux, making a GLX context current over an EGL one kills the process, and the other way round fails. So
what is current is unbound before each switch, and restored afterwards.
"""

import contextlib
import ctypes
import functools
import sys
from collections.abc import Callable, Iterator
from ctypes import c_int, c_uint, c_void_p
from typing import Any, NamedTuple

_EGL_DRAW, _EGL_READ = 0x3059, 0x305A


class Binding(NamedTuple):
    """A context, with the surfaces that it draws on."""

    make_current: Callable[[], object]
    unbind: Callable[[], object]


def _function(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(library, name)
    function.restype, function.argtypes = result, arguments
    return function


def _egl() -> Callable[[], Binding | None]:
    library = ctypes.CDLL("libEGL.so.1")
    context = _function(library, "eglGetCurrentContext", c_void_p)
    display = _function(library, "eglGetCurrentDisplay", c_void_p)
    surface = _function(library, "eglGetCurrentSurface", c_void_p, c_int)
    bind = _function(library, "eglMakeCurrent", c_uint, *[c_void_p] * 4)

    def find() -> Binding | None:
        if not context():
            return None
        handles = display(), surface(_EGL_DRAW), surface(_EGL_READ), context()
        return Binding(lambda: bind(*handles), lambda: bind(handles[0], None, None, None))

    return find


def _glx() -> Callable[[], Binding | None]:
    library = ctypes.CDLL("libGL.so.1")
    getters = [
        _function(library, f"glXGetCurrent{name}", c_void_p)
        for name in ("Display", "Drawable", "ReadDrawable", "Context")
    ]
    bind = _function(library, "glXMakeContextCurrent", c_int, *[c_void_p] * 4)

    def find() -> Binding | None:
        if not getters[-1]():
            return None
        handles = [get() for get in getters]
        return Binding(lambda: bind(*handles), lambda: bind(handles[0], None, None, None))

    return find


def _wgl() -> Callable[[], Binding | None]:
    library = ctypes.WinDLL("opengl32")  # type: ignore[attr-defined, unused-ignore]
    context = _function(library, "wglGetCurrentContext", c_void_p)
    device = _function(library, "wglGetCurrentDC", c_void_p)
    bind = _function(library, "wglMakeCurrent", c_int, c_void_p, c_void_p)

    def find() -> Binding | None:
        handles = device(), context()
        return Binding(lambda: bind(*handles), lambda: bind(None, None)) if handles[1] else None

    return find


def _cgl() -> Callable[[], Binding | None]:
    library = ctypes.CDLL("/System/Library/Frameworks/OpenGL.framework/OpenGL")
    context = _function(library, "CGLGetCurrentContext", c_void_p)
    bind = _function(library, "CGLSetCurrentContext", c_int, c_void_p)

    def find() -> Binding | None:
        handle = context()
        return Binding(lambda: bind(handle), lambda: bind(None)) if handle else None

    return find


@functools.cache
def _finders() -> list[Callable[[], Binding | None]]:
    finders = []
    for load in {"win32": [_wgl], "darwin": [_cgl]}.get(sys.platform, [_egl, _glx]):
        with contextlib.suppress(OSError):
            finders.append(load())
    return finders


def current() -> Binding | None:
    return next(filter(None, (find() for find in _finders())), None)


@contextlib.contextmanager
def nothing_current() -> Iterator[None]:
    """The block starts with no context current, and whatever it makes current is unbound at its end."""
    before = current()
    if before:
        before.unbind()
    try:
        yield
    finally:
        if inner := current():
            inner.unbind()
        if before:
            before.make_current()
