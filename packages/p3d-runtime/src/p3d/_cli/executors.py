"""The executors that `--jobs` and `--scheduler` ask for."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor

from p3d._cli.report import UsageError
from p3d._system.install_advice import install_advice

_CONNECT_SECONDS = 10


def executor_for(
    jobs: int | None, scheduler: str | None
) -> contextlib.AbstractContextManager[Executor | None]:
    if scheduler is not None:
        return _cluster(scheduler)
    if jobs is None or jobs == 1:
        return contextlib.nullcontext()
    # Not forked, since an OpenGL driver does not survive that.
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _end_with_parent)


def _end_with_parent() -> None:
    """Ctrl-C ends a worker at once and in silence, and so does the death of the command."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parent = multiprocessing.parent_process()

    def watch() -> None:
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise UsageError(f"--scheduler needs the extra `dask`: {install_advice('dask')}") from None
    try:
        # A client that is given a malformed address hangs as it closes.
        get_address_host_port(address)
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"can't reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
