"""Seconds from starting a program to its first frame in a window, against Ursina."""

import statistics
import tempfile
import time

from benchmarks.processes import run_program, virtual_display
from benchmarks.timing import print_table

_ROUNDS = 7


def _first_frame(program: str, *more: str, environment: dict[str, str]) -> float:
    start = time.time()
    return run_program(program, 100, 1, *more, environment=environment) - start


def main() -> None:
    with virtual_display() as environment, tempfile.TemporaryDirectory() as empty_cache:
        environment["NUMBA_CACHE_DIR"] = empty_cache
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
