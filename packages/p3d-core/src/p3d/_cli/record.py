"""`p3d record`, and the executors that its flags ask for."""

import argparse
import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path
from typing import Any

from p3d._app.apps import App
from p3d._app.computer import STEPS_PER_SECOND
from p3d._cli.repeating import load_replaying
from p3d._cli.report import Mistake
from p3d._cli.targets import as_typed, load_target
from p3d._files.models import READERS, load_model
from p3d._runtime.recording import record
from p3d._scene.shape3d import Shape3d

_CONNECT_SECONDS = 10


def record_command(arguments: argparse.Namespace) -> None:
    target, seconds, replay = arguments.target, arguments.seconds, arguments.replay
    if seconds is None and replay is None:
        raise Mistake("give the length of the clip, such as --seconds 5 (see `p3d record --help`)")
    folder = Path.cwd()
    subject: App[Any] | Shape3d
    if replay is None and Path(target).suffix.lower() in READERS:
        subject = load_model(target)
    else:
        subject, end = load_replaying(replay, lambda: load_target(target), seconds)
        # A run that ended before its first step still has a picture.
        seconds = max(end, 1 / STEPS_PER_SECOND) if seconds is None else seconds
    with _executor(arguments.jobs, arguments.scheduler) as executor:
        record(
            as_typed(arguments.output, folder),
            subject,
            seconds=seconds,
            fps=arguments.fps,
            executor=executor,
            size=arguments.size,
            backend=arguments.backend,
            **dict(arguments.options),
        )


def _executor(jobs: int | None, scheduler: str | None) -> contextlib.AbstractContextManager[Executor | None]:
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
        mend = 'in a clone of p3d, run `pip install "./packages/p3d-core[dask]"`'
        raise Mistake(f"--scheduler needs the extra `dask`: {mend}") from None
    try:
        # A client that is given a malformed address hangs as it closes.
        get_address_host_port(address)
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Mistake(f"can't reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
