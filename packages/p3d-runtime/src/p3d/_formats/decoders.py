"""The libraries of the extra `formats`, which are imported when a file needs one."""

import importlib
from collections.abc import Callable
from typing import Any

from p3d._system.install_advice import install_advice


def decoder(module: str, needed_by: str, failure: Callable[[str], Exception]) -> Any:
    """A library's module. If it is missing, `failure` makes the error from the cause."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        cause = f"{needed_by} needs the extra `formats` ({error}): {install_advice('formats')}"
        raise failure(cause) from error
