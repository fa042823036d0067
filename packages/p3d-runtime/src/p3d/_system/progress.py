"""A progress bar that shows only when there is something to wait for."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

_QUIET_SECONDS = 1.5
_hidden = ContextVar("hushed", default=False)


@contextlib.contextmanager
def progress_hidden() -> Iterator[None]:
    """Bars that start in this block, on this thread, never show."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


@contextlib.contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with how much of `total` is done. Slow work gets a bar on standard error.

    Work inside another such block, as a frame is inside a recording, shows no bar of its own.

    >>> with progress("Tracing", 64) as tick:
    ...     tick(32)
    """
    started, silent = time.perf_counter(), _hidden.get() or not sys.stderr
    bars: list[Any] = []
    with progress_hidden(), contextlib.ExitStack() as closing:

        def tick(done: float) -> None:
            if bars:
                bars[0].update(done - bars[0].n)
            elif not silent and time.perf_counter() - started > _QUIET_SECONDS and done < total:
                from tqdm import tqdm

                text = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
                bar = tqdm(desc=label, total=total, initial=done, bar_format=text, leave=False)
                bars.append(closing.enter_context(bar))

        yield tick
