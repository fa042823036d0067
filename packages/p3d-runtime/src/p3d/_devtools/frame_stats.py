"""The frame statistics that F3 shows."""

from typing import NamedTuple

from p3d._system.clock import Clock
from p3d_core._frame.stats import Stats

_MEAN_SECONDS = 0.5


class Timing(NamedTuple):
    """The seconds that each part of a frame took."""

    update: float
    view: float
    prepare: float
    draw: float


class FrameStats:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._since = clock, clock.perf_counter()
        self._timings: list[Timing] = []
        self.rows: list[tuple[str, str]] = []
        """Labels and figures, from the first frame on."""

    def measure(self, timing: Timing, stats: Stats, size: tuple[int, int]) -> None:
        """Count a frame. The figures are means, which change slowly enough to be read."""
        self._timings.append(timing)
        now = self._clock.perf_counter()
        seconds, count = now - self._since, len(self._timings)
        if self.rows and seconds < _MEAN_SECONDS:
            return
        means = [1000 * sum(part) / count for part in zip(*self._timings, strict=True)]
        self.rows = [
            ("Frames a second", f"{count / seconds:.0f}" if self.rows else "…"),
            *((part.title(), f"{mean:.1f} ms") for part, mean in zip(Timing._fields, means, strict=True)),
            ("Triangles", f"{stats.triangles:,}"),
            ("Draw calls", f"{stats.draw_calls:,}"),
            ("Uploaded", f"{stats.uploaded_bytes / 1e6:,.2f} MB"),
            ("Held", f"{stats.resident_bytes / 1e6:,.2f} MB"),
            ("Pixels", f"{size[0]} × {size[1]}"),
        ]
        self._timings, self._since = [], now
