"""The kernels that a frozen program carries: an archive for each backend and each kind of processor."""

import importlib
import sys
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from p3d import BackendUnavailable

FOLDER = Path(__file__).with_name("kernels")
PRESENT = getattr(sys, "frozen", False) and FOLDER.is_dir()

# The first is the least that numpy asks for. The second adds AVX2 and FMA.
_X86_BASELINE, _X86_AVX2 = "x86-64-v2", "x86-64-v3"


def players_processors(triple: str) -> list[str]:
    """LLVM's names of the processors that cover all computers of one system."""
    if triple.startswith("x86_64"):
        return [_X86_BASELINE, _X86_AVX2]
    if triple.startswith(("aarch64", "arm64")):
        return ["apple-m1" if "-apple-" in triple else "generic"]
    raise BackendUnavailable(f"a program can carry kernels for x86-64 and ARM64, and not for {triple}")


def elf_target(triple: str, cpu: str) -> tuple[str, str, str]:
    """The triple, processor and features that give ELF objects which run on the system `triple`.

    llvmlite makes ELF on Windows too. macOS passes whole numbers as Linux does, but keeps ARM's x18 for itself.
    """
    if "-apple-" not in triple:
        return triple, cpu, ""
    if triple.startswith("x86_64"):
        return "x86_64-unknown-linux-gnu", cpu, ""
    return "aarch64-unknown-linux-gnu", cpu, "+reserve-x18"


def archive_name(package: str, cpu: str) -> str:
    return f"{package}.{cpu}.zip"


def find(package: str, names: Sequence[str]) -> dict[str, bytes]:
    """The machine code of kernels, for this computer's processor."""
    path = FOLDER / archive_name(package, _this_processor())
    try:
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in names}
    except (OSError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        raise BackendUnavailable(f"{path} is missing or damaged, so unpack the program again") from error


def load(code: bytes) -> int:
    """The address of a kernel."""
    from p3d_cpu._executable_memory import load_object

    try:
        return load_object(code)
    except (OSError, ValueError) as error:
        raise BackendUnavailable(f"a kernel can't be loaded: {error}") from error


def _this_processor() -> str:
    # Not `platform.machine`, which on Windows names the real processor under an emulated one.
    has = importlib.import_module("numpy._core._multiarray_umath").__cpu_features__
    if not has["SSE2"]:
        return "apple-m1" if sys.platform == "darwin" else "generic"
    # numpy has also asked whether the system saves the wide registers. From 2.4 on it knows the whole level.
    return _X86_AVX2 if has.get("X86_V3", has["AVX2"] and has["FMA3"]) else _X86_BASELINE
