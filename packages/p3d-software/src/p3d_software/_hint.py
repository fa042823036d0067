"""Settings for SDL."""

import contextlib
import os
from collections.abc import Iterator


@contextlib.contextmanager
def hint(name: str, value: str | None) -> Iterator[None]:
    """SDL reads its hints from the environment. The user's own win, and ours are taken away afterwards."""
    if value is None or name in os.environ:
        yield
        return
    os.environ[name] = value
    try:
        yield
    finally:
        del os.environ[name]
