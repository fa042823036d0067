"""The memory that a recording takes, for a clip and for one ten times as long."""

import multiprocessing
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import p3d
from benchmarks.timing import print_table

_SECONDS = 2


def _record(suffix: str, seconds: float) -> tuple[float, float]:
    """The process's peak memory and the file's size, in MB."""
    shapes = [p3d.torus(p3d.orange, 1, 0.3), p3d.sphere(p3d.blue, 0.4).move_x(1.6)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"clip{suffix}")
        p3d.record(path, shapes, seconds=seconds, size=(640, 480), backend="software", antialias=False)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return peak / 1e6, path.stat().st_size / 1e6


def main() -> None:
    rows = []
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        # Compiling the kernels would count as the first clip's memory.
        fresh.submit(_record, ".png", 0.1).result()
        for suffix in ".gif", ".webp", ".png":
            (short, _), (long, size) = (fresh.submit(_record, suffix, _SECONDS * k).result() for k in (1, 10))
            rows.append((f"`{suffix}`", round(short), round(long), long / short, size))
    print_table(
        ("Format", f"{_SECONDS} s, MB", f"{10 * _SECONDS} s, MB", "× the memory", "Long file, MB"), rows
    )
