"""Python's work for a frame of the four-way kart race on a page. It runs in CPython, and as a built game."""

import statistics
import time
from collections.abc import Callable

from p3d._assets.loading import LoadedAssets
from p3d._runner.gc_pause import gc_paused
from p3d_apps.kart._app import app_of
from p3d_core._app.simulation import start_on_copy
from p3d_core._frame.compiler import FrameCompiler
from p3d_web._backend import WebBackend
from p3d_web._encoder import Encoder

_SIZE = (1280, 720)
# The countdown, and the frames in which a browser optimizes its WebAssembly.
_SKIPPED, _WARM = 300, 60


def frame_milliseconds(count: int = 240, clock: Callable[[], float] = time.perf_counter) -> float:
    """The median for a step, the views, compiling them and the message."""
    app, assets, encoder = app_of(4, autopilot=True, seed=1), LoadedAssets(), Encoder()
    moment, compiler = start_on_copy(app, _SIZE), FrameCompiler(assets, WebBackend.features)
    for _ in range(_SKIPPED):
        moment = moment.step([])
    times = []
    for _ in range(_WARM + count):
        started = clock()
        moment = moment.step([])
        with gc_paused():
            encoder.message(compiler.compile(moment.views(), _SIZE, app.rendering))
        assets.end_frame()
        times.append(clock() - started)
    return 1000 * statistics.median(times[_WARM:])


if __name__ == "__main__":
    print("result", frame_milliseconds())
