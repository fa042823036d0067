"""Where machine code is kept: in the package, if its wheel brought it, and else in the user's cache.

A folder is named by a hash of all that its code depends on, so code for other sources, another llvmlite or
another processor is never found. Numba's own cache would need numba to load it, which takes longer than all
the rest of a program's start; and it misses changes in the files that a kernel calls into.
"""

import hashlib
import os
import uuid
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

import llvmlite
import platformdirs

from p3d import backend
from p3d_cpu._bundled import elf_target
from p3d_cpu._machine import file_name, processor

_DIGEST_SIZE = hashlib.sha256().digest_size
_HERE = Path(__file__).parent


def cache_folder(package: str, cpu: str | None = None) -> Path:
    """For a package of kernels, on this computer's processor or the one that LLVM calls `cpu`."""
    # The core's slots and attributes decide the layout of records, and these constants are compiled in.
    layout = backend.MAP_SLOTS, backend.MESH_ATTRIBUTES
    constants = (
        backend.DIELECTRIC_F0,
        backend.DIFFUSE_SHARE,
        backend.MIN_LIGHT_ROUGHNESS,
        backend.ORTHO_SKY_HALF,
        backend.SPECULAR_FIT.tolist(),
    )
    target = elf_target(processor()[0], cpu) if cpu else processor()
    stamp = hashlib.sha256(repr((llvmlite.__version__, target, layout, constants)).encode())
    # Of the private modules here, only `_machine` affects the machine code.
    shared = [*sorted(_HERE.glob("[!_]*.py")), _HERE / "_machine.py"]
    for path in [*sorted(_source_folder(package).rglob("*.py")), *shared]:
        stamp.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("p3d", appauthor=False)
    return Path(root, f"kernels-{stamp.hexdigest()[:16]}")


def find(package: str, names: Sequence[str], cache: Path) -> dict[str, bytes]:
    """The machine code of those kernels that the package or its cache folder has."""
    shipped = _source_folder(package) / cache.name
    found = {name: _read(shipped / file_name(name)) or _read(cache / file_name(name)) for name in names}
    return {name: code for name, code in found.items() if code}


def store(kernels: Mapping[str, bytes], folder: Path) -> None:
    """Writes each atomically, after its SHA-256."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, code in kernels.items():
        # A `tempfile` would be unreadable to the other users of a shared cache.
        partial = folder / f"{file_name(name)}.{uuid.uuid4().hex}"
        try:
            partial.write_bytes(hashlib.sha256(code).digest() + code)
            partial.replace(folder / file_name(name))
        finally:
            partial.unlink(missing_ok=True)


def _source_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent


def _read(path: Path) -> bytes:
    """No bytes if the file is missing or damaged, since half a kernel would crash."""
    try:
        stored = path.read_bytes()
    except OSError:
        return b""
    digest, code = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
    return code if hashlib.sha256(code).digest() == digest else b""
