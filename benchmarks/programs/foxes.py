"""The scene: Khronos's Fox on each spot of the grid, running at its own time and facing its own way."""

import sys

FILE, CLIP, SCALE = sys.argv[3], "Run", 0.012


def heading(fox: int) -> float:
    return 37.0 * fox


def time_of(fox: int, frame: int) -> float:
    return frame / 60 + 0.137 * fox
