"""One pool of threads for all kernels. Numba's own aborts with two calling threads, or after a fork."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from p3d.backend import Option

_MOST_THREADS = 256
# A frame has too little work for more threads than this to be worth waking.
_MOST_BY_DEFAULT = 16

_pool: ThreadPoolExecutor


def _new_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(_MOST_THREADS, "p3d")


_new_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_pool)


def default_threads() -> int:
    """One for each core that this process may use, up to 16."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_BY_DEFAULT)


def thread_count(option: int | None) -> int:
    """The option `threads`, checked, or the default for `None`."""
    Option.whole("threads", 1, _MOST_THREADS, optional=True).check("threads", option)
    return int(option or default_threads())


def run_on_threads(work: Callable[[int], object], threads: int) -> None:
    """Call `work(0)` here, and `work(1)`, `work(2)`, ... on the pool.

    Each call must take tasks from a shared counter until none is left, since one that has not started when
    the first returns is cancelled. No call is still running when this returns or raises.
    """
    # Made here, since Ctrl-C inside `submit` would lose the pool's own future, though its call still runs.
    others: list[Future[object]] = [Future() for _ in range(1, threads)]

    def run(k: int, future: Future[object]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work(k))
            except BaseException as error:
                future.set_exception(error)

    try:
        for k, future in enumerate(others, 1):
            _pool.submit(run, k, future)
        work(0)
    finally:
        interrupt = None
        for other in others:
            while not other.cancel() and not other.done():
                try:
                    other.result()
                except KeyboardInterrupt as error:
                    interrupt = error
        if interrupt:
            raise interrupt
