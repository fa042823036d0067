"""The scene: cubes on a square grid, each bobbing and turning, in a 1280×720 window with no vsync."""

import math
import statistics
import sys
import time

COUNT, FRAMES = int(sys.argv[1]), int(sys.argv[2])
SIDE = math.ceil(math.sqrt(COUNT))
SPOTS = [(1.5 * (i % SIDE - (SIDE - 1) / 2), 1.5 * (i // SIDE - (SIDE - 1) / 2)) for i in range(COUNT)]
EYE = (0.0, 0.9 * 1.5 * SIDE, 1.1 * 1.5 * SIDE)
BACKGROUND = (26, 26, 38)
PALETTE = [
    (230, 60, 60), (240, 150, 40), (240, 220, 60), (80, 200, 90),
    (60, 200, 220), (70, 110, 230), (180, 90, 220),
]  # fmt: skip
_WARM_UP = 10


def report(starts: list[float]) -> None:
    """Print the median milliseconds that a frame took; or for a single frame, the time of day."""
    gaps = [1000 * (starts[k + 1] - starts[k]) for k in range(_WARM_UP, len(starts) - 1)]
    print(statistics.median(gaps) if gaps else time.time())
