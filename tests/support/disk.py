"""A disk that fills in the middle of a write."""

import contextlib

import pytest


@contextlib.contextmanager
def full_after(size):
    """No file grows past `size` bytes: the write that gets there is short, and the next one fails."""
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
