"""Kernels: compiled once for each computer, kept on disk, and run without the GIL.

The cache holds plain machine code. Numba's own would need numba to load it, which takes longer than all the
rest of a program's start; and it misses changes in the files that a kernel calls into.
"""

import ctypes
import hashlib
import os
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
import platformdirs

from p3d import backend
from p3d_cpu._machine import ENTRY, file_name, processor, target_machine

_DIGEST_SIZE = hashlib.sha256().digest_size


class Kernel:
    """Takes whole numbers and addresses, and returns nothing. Other kernels can `call` its `address`."""

    def __init__(self, code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(ENTRY)

    def __call__(self, *arguments: int) -> None:
        ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * len(arguments))(self.address)(*arguments)


_loaded: dict[str, Kernel] = {}
_lock = threading.Lock()


def _unlock_after_fork() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_after_fork)


def load_kernels(package: str, names: Sequence[str]) -> list[Kernel]:
    """Loads `module:name` functions of a package, given slowest to compile first. Its sources key the cache."""
    names = [f"{package}.{name}" for name in names]
    with _lock:
        if wanted := [name for name in names if name not in _loaded]:
            folder = _cache_folder(package)
            code = {name: _read(folder / file_name(name)) for name in wanted}
            if missing := [name for name in wanted if not code[name]]:
                from p3d_cpu._build import build

                code |= build(missing, folder)
            _loaded.update({name: Kernel(code[name]) for name in wanted})
    return [_loaded[name] for name in names]


def _cache_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec is not None and spec.origin is not None
    # The core's slots and attributes decide the layout of records, and its BRDF's constants are compiled in.
    layout = backend.MAP_SLOTS, backend.MESH_ATTRIBUTES
    brdf = (
        backend.DIELECTRIC_F0,
        backend.DIFFUSE_SHARE,
        backend.MIN_LIGHT_ROUGHNESS,
        backend.SPECULAR_FIT.tolist(),
    )
    stamp = hashlib.sha256(repr((llvmlite.__version__, processor(), layout, brdf)).encode())
    for folder in (Path(spec.origin).parent, Path(__file__).parent):
        for path in sorted(folder.rglob("*.py")):
            stamp.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("p3d", appauthor=False)
    return Path(root, f"kernels-{stamp.hexdigest()[:16]}")


def _read(path: Path) -> bytes:
    """The cached code, or no bytes if it is missing or damaged, since half a kernel would crash."""
    try:
        stored = path.read_bytes()
    except OSError:
        return b""
    digest, code = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
    return code if hashlib.sha256(code).digest() == digest else b""
