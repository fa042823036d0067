"""Compiles kernels and stores them in the cache."""

import atexit
import contextlib
import importlib
import os
import subprocess
import sys
import tempfile
import threading
import zipfile
from collections.abc import Sequence
from pathlib import Path

from p3d import BackendUnavailable
from p3d.backend import show_wait
from p3d_cpu._bundled import archive_name, elf_target, load, players_processors
from p3d_cpu._cache import cache_folder, find, store
from p3d_cpu._machine import file_name, processor
from p3d_cpu._threads import default_threads

_MOST_COMPILERS = 4
_POLL_SECONDS = 0.05
_NOTICE = "Compiling the renderer for this computer, which is needed only once"

_locks: dict[Path, threading.Lock] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_locks.clear)


def all_kernels(backend: str, cpu: str | None = None) -> dict[str, bytes]:
    """An object file for each kernel of the package `backend`, by the name that `load_kernels` asks for.

    They are for this system, and for this computer's processor or the one that LLVM calls `cpu`, such as
    `"x86-64-v3"`, and then in ELF on every system. Only those that are not in the cache are compiled.
    """
    package, stages = f"{backend}._kernels", importlib.import_module(f"{backend}._stages")
    return build(package, [f"{package}.{name}" for name in stages.ALL], cache_folder(package, cpu), cpu)


def ship_kernels(backend: str, folder: str) -> None:
    """Fills `folder` with what a wheel adds to the backend's `_kernels`, so that this computer need not compile."""
    store(all_kernels(backend), Path(folder, cache_folder(f"{backend}._kernels").name))


def bundle_kernels(backend: str, folder: Path) -> list[Path]:
    """Writes the archives that a frozen program carries, one for each processor that a player may have."""
    paths = []
    for cpu in players_processors(processor()[0]):
        paths.append(folder / archive_name(f"{backend}._kernels", cpu))
        with zipfile.ZipFile(paths[-1], "w", zipfile.ZIP_DEFLATED) as archive:
            for name, code in all_kernels(backend, cpu).items():
                # Loading runs nothing. What can't be linked stops the build, and not a player's game.
                load(code)
                archive.writestr(name, code)
    return paths


def build(package: str, names: Sequence[str], cache: Path, cpu: str | None = None) -> dict[str, bytes]:
    """The machine code of each kernel. Those that have to be compiled are also stored in `cache`."""
    lock = _locks.setdefault(cache, threading.Lock())
    while not lock.acquire(timeout=_POLL_SECONDS):
        show_wait(_NOTICE, 0)
    try:
        code = find(package, names, cache)
        if missing := [name for name in names if name not in code]:
            what = cpu or "this computer"
            print(f"p3d: compiling the renderer for {what}, which is needed only once...", file=sys.stderr)
            compiled = _compile(missing, cpu)
            _keep(compiled, cache)
            code |= compiled
        return code
    finally:
        lock.release()


def _keep(kernels: dict[str, bytes], cache: Path) -> None:
    try:
        store(kernels, cache)
    except OSError as error:
        print(
            f"p3d: cannot keep the renderer in {cache.parent} ({error.strerror}), so every run compiles it: "
            "set NUMBA_CACHE_DIR to a folder that can be written to",
            file=sys.stderr,
        )


def _compile(names: Sequence[str], cpu: str | None) -> dict[str, bytes]:
    """Compiles in subprocesses, since numba uses one core and its settings belong to the user's program."""
    if not cpu and (not sys.executable or getattr(sys, "frozen", False)):
        from p3d_cpu.compiler import machine_code

        return {name: machine_code(name) for name in names}
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("NUMBA_") or "_CPU_" in name
    }
    environment |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    if cpu:
        environment["P3D_KERNEL_TARGET"] = ";".join(elf_target(processor()[0], cpu))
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
            _wait(process, Path(folder), len(names))
        return {name: Path(folder, file_name(name)).read_bytes() for name in names}


def _wait(compiler: subprocess.Popen[bytes], folder: Path, total: int) -> None:
    while True:
        show_wait(_NOTICE, sum(path.stat().st_size > 0 for path in folder.iterdir()) / total)
        with contextlib.suppress(subprocess.TimeoutExpired):
            complaint = compiler.communicate(timeout=_POLL_SECONDS)[1].decode(errors="replace").strip()
            break
    if compiler.returncode:
        raise BackendUnavailable(f"the renderer's kernels failed to compile:\n{complaint}")
