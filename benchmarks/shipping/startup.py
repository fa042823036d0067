"""Seconds from starting a program to its first frame: against Ursina, and from freshly installed wheels."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.processes import run_program, virtual_display
from benchmarks.project import ROOT
from benchmarks.timing import print_table

_ROUNDS = 7


def _first_frame(
    program: str, *more: str, environment: dict[str, str], python: str = sys.executable
) -> float:
    start = time.time()
    return run_program(program, 100, 1, *more, environment=environment, python=python) - start


def _against_ursina(environment: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory() as empty_cache:
        environment = environment | {"NUMBA_CACHE_DIR": empty_cache}
        cold = _first_frame("cubes_p3d", "software", "shapes", environment=environment)
        ours, theirs = [], []
        for _ in range(_ROUNDS):
            ours.append(_first_frame("cubes_p3d", "software", "shapes", environment=environment))
            theirs.append(_first_frame("cubes_ursina", environment=environment))
    peer = statistics.median(theirs)
    rows = [("Ursina", peer), ("p3d software", statistics.median(ours)), ("the same, compiling first", cold)]
    print_table(
        ["", "seconds", "× Ursina's time"], [(name, seconds, seconds / peer) for name, seconds in rows]
    )


def _from_wheels(environment: dict[str, str], backend: str, *program: str) -> tuple[str, float, float, float]:
    """The first start and a later one, in a new environment with an empty kernel cache."""
    with tempfile.TemporaryDirectory() as folder:
        python = str(Path(folder, "venv", "bin", "python"))
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, Path(folder, "venv")], check=True)
        # With no `--reinstall`, uv would take wheels of older sources from its cache.
        install = ["install", "-q", "--no-editable", "--reinstall", "--compile-bytecode", f".[{backend}]"]
        subprocess.run(["uv", "pip", *install, "--python", python], cwd=ROOT, check=True)
        environment = environment | {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))}
        first, *others = (
            _first_frame(*program, environment=environment, python=python) for _ in range(1 + _ROUNDS)
        )
    later = statistics.median(others)
    return backend, first, later, first / later


def main() -> None:
    with virtual_display() as environment:
        _against_ursina(environment)
        rows = [
            _from_wheels(environment, "software", "cubes_p3d", "software", "shapes"),
            _from_wheels(environment, "raytrace", "first_picture", "raytrace"),
        ]
    print_table(["from new wheels", "first, seconds", "later, seconds", "ratio"], rows)
