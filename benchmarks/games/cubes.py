"""Moving cubes, rebuilt in Python for every frame: whole frames in a window with jagged edges, against raylib."""

import statistics

from benchmarks.processes import run_program, virtual_display
from benchmarks.timing import print_table

_COUNTS, _FRAMES, _ROUNDS = (10_000, 30_000), 40, 3
_RIVALS = {
    "raylib": ("cubes_raylib",),
    "p3d software, a shape for each": ("cubes_p3d", "software", "shapes"),
    "p3d software, `instances`": ("cubes_p3d", "software", "instances"),
    "p3d gl, a shape for each": ("cubes_p3d", "gl", "shapes"),
    "p3d gl, `instances`": ("cubes_p3d", "gl", "instances"),
}


def _medians(count: int, environment: dict[str, str]) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in _RIVALS}
    for _ in range(_ROUNDS):
        for name, (program, *more) in _RIVALS.items():
            times[name].append(run_program(program, count, _FRAMES, *more, environment=environment))
    return {name: statistics.median(own) for name, own in times.items()}


def main() -> None:
    with virtual_display() as environment:
        runs = [_medians(count, environment) for count in _COUNTS]
    print_table(
        ["", *[title for count in _COUNTS for title in (f"{count:,} cubes, ms", "× raylib")]],
        [(name, *[cell for ms in runs for cell in (ms[name], ms["raylib"] / ms[name])]) for name in _RIVALS],
    )
