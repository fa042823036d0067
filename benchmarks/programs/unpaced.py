"""A p3d window that draws as fast as it can, as the peers' do."""

import time

import p3d
from p3d._runner.loop import run_window


class _Unpaced:
    """A clock that skips its sleeps, since a window otherwise stops at 60 frames a second."""

    skipped = 0.0

    def perf_counter(self) -> float:
        return time.perf_counter() + self.skipped

    def sleep(self, seconds: float) -> None:
        self.skipped += seconds


def run_unpaced(app: p3d.App[None], backend: str, frames: int) -> None:
    # As in raylib's window.
    options = {"vsync": False, "msaa": 0} if backend == "gl" else {"antialias": False}
    run_window(app, backend=backend, frames=frames, clock=_Unpaced(), options=options)
