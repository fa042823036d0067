"""Timing rivals in turns, so that a busy machine slows them alike."""

import statistics
import time
import timeit
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

SIZE = (1280, 720)


def interleaved(*rivals: Callable[[int], object], seconds: float = 4) -> list[float]:
    """The median milliseconds of each. A rival is called with the number of its frame."""
    times: list[list[float]] = [[] for _ in rivals]
    frame, end = 0, time.perf_counter() + seconds
    while frame < 20 or time.perf_counter() < end:
        for rival, own in zip(rivals, times, strict=True):
            # The first frame of a turn warms the caches, and is not counted.
            rival(frame)
            for k in range(1, 5):
                start = time.perf_counter()
                rival(frame + k)
                own.append(time.perf_counter() - start)
        frame += 5
    return [1000 * statistics.median(own) for own in times]


def agreement(ours: NDArray[np.uint8], theirs: NDArray[np.uint8]) -> str:
    """The share of pixels within 2/255, which shows that the rivals did the same work."""
    return f"{(np.abs(ours.astype(int) - theirs).max(axis=2) <= 2).mean():.3%}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown."""
    for row in (header, ["---"] * len(header), *rows):
        print(
            "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )


def median_seconds(*rivals: Callable[[], object], turns: int) -> list[float]:
    """For work that is too slow for the many frames of `interleaved`."""
    rounds = [[timeit.timeit(rival, "gc.enable()", number=1) for rival in rivals] for _ in range(turns)]
    return [statistics.median(own) for own in zip(*rounds, strict=True)]


def available(found: object, what: str) -> bool:
    if not found:
        print(f"Left out: the rows that need {what}, which is missing.\n")
    return bool(found)
