"""How work that holds up a game for seconds reaches the game's window."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

_listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def show_wait(message: str, done: float) -> None:
    """Call it many times a second during slow preparations, such as compiling. `done` goes from 0 to 1.

    If they hold up a game, its window shows the message and a bar, and takes events, so it may change its size.
    When the player closes it, an exception ends the work. With no window, nothing happens.

    >>> show_wait("Baking the light", 0.25)
    """
    if listener := _listener.get():
        listener(message, done)


@contextlib.contextmanager
def waits_shown(listener: Callable[[str, float], None]) -> Iterator[None]:
    """In this block, on this thread, `show_wait` calls the listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
