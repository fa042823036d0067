"""100 skinned foxes, each at its own time: whole frames in a window, against raylib and Panda3D's actors."""

import os
import statistics
from pathlib import Path

from benchmarks.processes import run_program, virtual_display
from benchmarks.project import ROOT
from benchmarks.timing import print_table

_SAMPLE = ROOT.parent / "shared/data/assets/khronos/Fox/glTF-Binary/Fox.glb"
_FOX = Path(os.environ.get("P3D_FOX", _SAMPLE))
_COUNT, _FRAMES, _ROUNDS = 100, 80, 3
_PEERS = {"raylib": ("foxes_raylib",), "Panda3D": ("foxes_panda3d",)}
_RIVALS = _PEERS | {
    "p3d software, unlit as they are": ("foxes_p3d", "software", "unlit"),
    "p3d software, physically based": ("foxes_p3d", "software", "lit"),
    "p3d gl, physically based": ("foxes_p3d", "gl", "lit"),
}


def main() -> None:
    if not _FOX.exists():
        print(f"Left out. Set P3D_FOX to Khronos's sample model Fox.glb, which is not at {_FOX}.")
        return
    times: dict[str, list[float]] = {name: [] for name in _RIVALS}
    with virtual_display() as environment:
        for _ in range(_ROUNDS):
            for name, (program, *more) in _RIVALS.items():
                times[name].append(
                    run_program(program, _COUNT, _FRAMES, _FOX, *more, environment=environment)
                )
    medians = {name: statistics.median(own) for name, own in times.items()}
    best = min(medians[name] for name in _PEERS)
    print_table(["", "ms", "× the faster peer"], [(name, ms, best / ms) for name, ms in medians.items()])
