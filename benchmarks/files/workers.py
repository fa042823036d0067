"""A path-traced clip on two single-threaded workers, against one."""

import contextlib
import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import p3d
from benchmarks.timing import print_table
from benchmarks.traced_scenes import cornell_box

_FRAMES, _ROUNDS = 16, 3


@contextlib.contextmanager
def _processes(workers: int) -> Iterator[Executor]:
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        yield pool


@contextlib.contextmanager
def _dask(workers: int) -> Iterator[Executor]:
    from distributed import Client, LocalCluster

    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=workers, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        yield client.get_executor()


def _record(app: p3d.App[None], executor: Executor, samples: int) -> tuple[float, list[bytes]]:
    """The seconds that it takes, and the files."""
    tracing: dict[str, Any] = {"mode": "path", "samples": samples, "threads": 1}
    with tempfile.TemporaryDirectory() as folder:
        start, pattern = time.perf_counter(), Path(folder, "%02d.png")
        p3d.record(pattern, app, seconds=1, fps=_FRAMES, executor=executor, backend="raytrace", **tracing)
        return time.perf_counter() - start, [file.read_bytes() for file in sorted(Path(folder).iterdir())]


def main() -> None:
    box = p3d.cached3d([part.shape(linear=True) for part in cornell_box().parts])
    app = p3d.animation3d(lambda t: (p3d.camera((t - 0.5, 1, 3.8), (0, 1, 0), fov=40), box), size=(128, 128))
    rows = []
    for name, start in ("Processes", _processes), ("Dask", _dask):
        with start(1) as one, start(2) as two:
            # The first clip lets every worker start and load the tracer.
            for executor in one, two:
                _record(app, executor, 8)
            runs = [_record(app, executor, 32) for _ in range(_ROUNDS) for executor in (one, two)]
        slow, fast = (statistics.median(seconds for seconds, _ in runs[side::2]) for side in (0, 1))
        same = all(files == runs[0][1] for _, files in runs)
        rows.append((name, slow, fast, slow / fast, "yes" if same else "no"))
    print_table(("Executor", "One worker, s", "Two workers, s", "× as fast", "Same files"), rows)
