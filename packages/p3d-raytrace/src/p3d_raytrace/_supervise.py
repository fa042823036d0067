"""Runs kernels on other threads, while the caller watches for Ctrl-C and a deadline, and reports progress."""

import math
import threading
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from p3d_cpu import run_on_threads
from p3d_raytrace._kernels.layout import ABANDON, FINISH, GO

# On Windows, a wait notices Ctrl-C only when it ends.
_LONGEST_WAIT = 0.1


def supervise(
    work: Callable[[int], None],
    threads: int,
    stop: NDArray[np.int32],
    deadline: float = math.inf,
    tick: Callable[[], None] = lambda: None,
) -> None:
    """Call `work(0)`, `work(1)`, ... on other threads, which must watch `stop[0]`."""
    ended = threading.Semaphore(0)

    def wait() -> None:
        running = threads
        try:
            while running:
                left = deadline - time.perf_counter() if stop[0] == GO else math.inf
                if ended.acquire(timeout=min(max(left, 0.001), _LONGEST_WAIT)):
                    running -= 1
                    continue
                tick()
                if time.perf_counter() >= deadline:
                    stop[0] = FINISH
        finally:
            stop[0] = ABANDON

    def task(k: int) -> None:
        if not k:
            return wait()
        try:
            return work(k - 1)
        finally:
            ended.release()

    stop[0] = GO
    run_on_threads(task, threads + 1)
