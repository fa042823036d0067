"""Running the user's own pip, uv, npm and Node.js."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from p3d_build.errors import BuildError

# These are meant for the Python of this system, and not for the browser's.
_NOT_PASSED = ("PIP_CONSTRAINT", "UV_CONSTRAINT", "UV_OVERRIDE", "UV_COMPILE_BYTECODE")
_LINES_SHOWN = 4


def run_program(command: Sequence[str | Path], folder: Path, purpose: str) -> None:
    """Run in an empty `folder`, it has the user's settings, and not those of a project. `purpose` follows "can't"."""
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_PASSED}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise BuildError(f"can't {purpose}: {command[0]} does not start ({error.strerror})") from None
    if done.returncode:
        lines = [line.strip() for line in (done.stderr or done.stdout).splitlines() if line.strip()]
        lines = [line for line in lines if not line.lower().startswith("warning")] or lines
        said = (
            lines if len(lines) <= 2 * _LINES_SHOWN else [*lines[:_LINES_SHOWN], "…", *lines[-_LINES_SHOWN:]]
        )
        raise BuildError(f"can't {purpose}: {' '.join(said)}")
