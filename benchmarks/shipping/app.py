"""The README's game as a program: its size, and the seconds to its first frame, against the same in Python."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.processes import virtual_display
from benchmarks.project import readme_program
from benchmarks.timing import print_table

_ROUNDS = 7


def _game() -> str:
    """It ends after one frame, and prints the time."""
    return readme_program().rstrip().removesuffix(")") + ", frames=1)\nimport time\nprint(time.time())\n"


def _first_frame(command: list[str | Path], environment: dict[str, str]) -> float:
    start = time.time()
    return float(subprocess.run(command, env=environment, capture_output=True, check=True).stdout) - start


def main() -> None:
    with virtual_display() as environment, tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "game.py").write_text(_game(), "utf-8")
        build = [sys.executable, "-m", "p3d", "build", "game.py", "--app"]
        subprocess.run(build, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        size = sum(path.stat().st_size for path in (folder / "dist").rglob("*") if path.is_file())
        # A player's home has no cache, and their path no Python.
        player = {"DISPLAY": environment["DISPLAY"], "HOME": str(folder / "home"), "PATH": ""}
        first = _first_frame([folder / "dist" / "game"], player)
        later, python = [], []
        for _ in range(_ROUNDS):
            later.append(_first_frame([folder / "dist" / "game"], player))
            python.append(_first_frame([sys.executable, folder / "game.py"], environment))
    usual = statistics.median(later)
    rows = [("a later start", usual), ("the first start", first), ("in Python", statistics.median(python))]
    print(f"{size / 1e6:.1f} MB unpacked\n")
    print_table(
        ["", "seconds", "× a later start"], [(name, seconds, seconds / usual) for name, seconds in rows]
    )
