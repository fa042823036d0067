"""10,000 moving cubes, rebuilt in Python for every frame: whole frames in a window, against raylib."""

import statistics

from benchmarks.processes import run_program, virtual_display
from benchmarks.timing import print_table

_COUNT, _FRAMES, _ROUNDS = 10_000, 40, 3
_RIVALS = {
    "raylib": ("cubes_raylib",),
    "p3d software, a shape for each": ("cubes_p3d", "software", "shapes"),
    "p3d software, `instances`": ("cubes_p3d", "software", "instances"),
    "p3d gl, a shape for each": ("cubes_p3d", "gl", "shapes"),
    "p3d gl, `instances`": ("cubes_p3d", "gl", "instances"),
}


def main() -> None:
    times: dict[str, list[float]] = {name: [] for name in _RIVALS}
    with virtual_display() as environment:
        for _ in range(_ROUNDS):
            for name, (program, *more) in _RIVALS.items():
                times[name].append(run_program(program, _COUNT, _FRAMES, *more, environment=environment))
    medians = {name: statistics.median(own) for name, own in times.items()}
    print_table(["", "ms", "× raylib"], [(name, ms, medians["raylib"] / ms) for name, ms in medians.items()])
