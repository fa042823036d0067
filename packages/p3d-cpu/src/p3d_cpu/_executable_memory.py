"""Putting a kernel into memory that can be run. It is written first, and then never writable again.

Other kernels hold its address, so the memory is never freed.
"""

import contextlib
import ctypes
import functools
import mmap
import sys

from p3d_cpu._linker import ObjectFile


def load_object(code: bytes) -> int:
    """Links an object file, and returns the address of its function."""
    file = ObjectFile(code)
    base = _allocate(file.size)
    ctypes.memmove(base, file.linked(base, _c_function), file.size)
    _make_executable(ctypes.c_void_p(base), ctypes.c_size_t(file.size))
    return base + file.entry


@functools.cache
def _c_function(name: str) -> int:
    for library in _LIBRARIES:
        with contextlib.suppress(AttributeError):
            return ctypes.c_size_t.from_buffer(library[name]).value
    raise ValueError(f"it calls {name}, which this system lacks")


if sys.platform == "win32":
    # ntdll has `__chkstk`, with which a function touches each page of a large stack frame.
    _LIBRARIES = [ctypes.CDLL("ucrtbase"), ctypes.CDLL("ntdll")]
    _COMMIT_AND_RESERVE, _READ_WRITE, _EXECUTE_READ = 0x3000, 0x04, 0x20
    _system = ctypes.WinDLL("kernel32", use_last_error=True)
    _system.VirtualAlloc.restype = ctypes.c_void_p

    def _allocate(size: int) -> int:
        base: int | None = _system.VirtualAlloc(None, ctypes.c_size_t(size), _COMMIT_AND_RESERVE, _READ_WRITE)
        if not base:
            raise ctypes.WinError(ctypes.get_last_error())
        return base

    def _make_executable(base: ctypes.c_void_p, size: ctypes.c_size_t) -> None:
        if not _system.VirtualProtect(base, size, _EXECUTE_READ, ctypes.byref(ctypes.c_ulong())):
            raise ctypes.WinError(ctypes.get_last_error())
        this_process = ctypes.c_void_p(-1)
        _system.FlushInstructionCache(this_process, base, size)

else:
    _system = ctypes.CDLL(None, use_errno=True)
    _LIBRARIES = [_system]

    def _allocate(size: int) -> int:
        memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        # A reference that is never dropped, since a thread may still be drawing while Python exits.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(memory))
        return ctypes.addressof(ctypes.c_char.from_buffer(memory))

    def _make_executable(base: ctypes.c_void_p, size: ctypes.c_size_t) -> None:
        if _system.mprotect(base, size, mmap.PROT_READ | mmap.PROT_EXEC):
            raise OSError(ctypes.get_errno(), "the system does not let this program run its kernels")
        # Linux clears the instruction cache of a page when it first becomes executable.
        if sys.platform == "darwin":
            _system.sys_icache_invalidate(base, size)
