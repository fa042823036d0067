"""Kernels: compiled once for each computer, kept on disk, and run without the GIL.

The cache holds plain machine code. Numba's own would need numba to load it, which takes longer than all the
rest of a program's start; and it misses changes in the files that a kernel calls into.
"""

import contextlib
import ctypes
import hashlib
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
import platformdirs

from p3d._errors import BackendUnavailable
from p3d.backend.simd._machine import ENTRY, processor, target_machine
from p3d.backend.simd._threads import default_threads

_DIGEST_SIZE = hashlib.sha256().digest_size
_MOST_COMPILERS = 4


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
    """The functions `module:name` of a package, the slowest to compile first. Its files name the cache."""
    names = [f"{package}.{name}" for name in names]
    with _lock:
        if wanted := [name for name in names if name not in _loaded]:
            folder = _cache_folder(package)
            code = {name: _read(folder / _file_name(name)) for name in wanted}
            if missing := [name for name in wanted if not code[name]]:
                print(
                    "p3d: compiling the renderer for this computer, which is needed only once...",
                    file=sys.stderr,
                )
                code |= _compile(missing)
                for name in missing:
                    _write(folder / _file_name(name), code[name])
            _loaded.update({name: Kernel(code[name]) for name in wanted})
    return [_loaded[name] for name in names]


def _cache_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec is not None and spec.origin is not None
    stamp = hashlib.sha256(repr((llvmlite.__version__, processor())).encode())
    for folder in (Path(spec.origin).parent, Path(__file__).parent):
        for path in sorted(folder.glob("*.py")):
            stamp.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("p3d", appauthor=False)
    return Path(root, f"kernels-{stamp.hexdigest()[:16]}")


def _file_name(name: str) -> str:
    return name.replace(":", ".")


def _read(path: Path) -> bytes:
    """Nothing if it is missing or damaged, since running half a kernel would crash."""
    try:
        stored = path.read_bytes()
    except OSError:
        return b""
    digest, code = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
    return code if hashlib.sha256(code).digest() == digest else b""


def _write(path: Path, code: bytes) -> None:
    """With nowhere to write, each run compiles again."""
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(hashlib.sha256(code).digest() + code)
        Path(file.name).replace(path)


def _compile(names: Sequence[str]) -> dict[str, bytes]:
    """In other processes, since numba uses one core, and its settings belong to the user's program."""
    if not sys.executable or getattr(sys, "frozen", False):
        from p3d.backend.simd.compiler import machine_code

        return {name: machine_code(name) for name in names}
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("NUMBA_") or "_CPU_" in name
    }
    environment |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:
        command = [sys.executable, "-P", "-m", f"{__package__}.compiler", folder, *names]
        compilers = []
        for _ in range(min(default_threads(), len(names), _MOST_COMPILERS)):
            process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE
            )
            compilers.append(running.enter_context(process))
            running.callback(process.kill)
        for process in compilers:
            complaint = process.communicate()[1].decode(errors="replace").strip()
            if process.returncode:
                raise BackendUnavailable(f"its kernels failed to compile:\n{complaint}")
        return {name: Path(folder, _file_name(name)).read_bytes() for name in names}
