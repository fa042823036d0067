"""Running the programs in `programs/`, each in a process of its own, on a virtual display."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.project import ROOT


@contextlib.contextmanager
def virtual_display() -> Iterator[dict[str, str]]:
    """The environment of a process whose windows open on a new Xvfb, which has no vsync and no GPU."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout is not None
            yield {
                **os.environ,
                "DISPLAY": f":{server.stdout.readline().strip()}",
                "WAYLAND_DISPLAY": "",
                "PYTHONDONTWRITEBYTECODE": "",
            }
        finally:
            server.terminate()


def run_program(
    name: str, *arguments: object, environment: dict[str, str], python: str = sys.executable
) -> float:
    """The number that the program prints last."""
    command = [python, "-m", f"benchmarks.programs.{name}", *map(str, arguments)]
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{name} failed:\n{done.stderr}")
    return float(done.stdout.split()[-1])
