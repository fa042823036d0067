"""Compiles kernels and stores them in the cache."""

import atexit
import contextlib
import hashlib
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path

from p3d import BackendUnavailable
from p3d_cpu._machine import file_name
from p3d_cpu._threads import default_threads

_MOST_COMPILERS = 4


def build(names: Sequence[str], cache: Path) -> dict[str, bytes]:
    """The machine code of each kernel. It is also stored in `cache`, after its SHA-256."""
    print("p3d: compiling the renderer for this computer, which is needed only once...", file=sys.stderr)
    code = _compile(names)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        for name in names:
            _store(cache / file_name(name), code[name])
    except OSError as error:
        print(
            f"p3d: cannot keep the renderer in {cache.parent} ({error.strerror}), so every run compiles it: "
            "set NUMBA_CACHE_DIR to a folder that can be written to",
            file=sys.stderr,
        )
    return code


def _store(path: Path, code: bytes) -> None:
    """Writes atomically. A `tempfile` would be unreadable to the other users of a shared cache."""
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}")
    try:
        partial.write_bytes(hashlib.sha256(code).digest() + code)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _compile(names: Sequence[str]) -> dict[str, bytes]:
    """Compiles in subprocesses, since numba uses one core and its settings belong to the user's program."""
    if not sys.executable or getattr(sys, "frozen", False):
        from p3d_cpu.compiler import machine_code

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
            # The program may end while a background thread waits here.
            running.callback(atexit.unregister, atexit.register(process.kill))
        for process in compilers:
            complaint = process.communicate()[1].decode(errors="replace").strip()
            if process.returncode:
                raise BackendUnavailable(f"its kernels failed to compile:\n{complaint}")
        return {name: Path(folder, file_name(name)).read_bytes() for name in names}
