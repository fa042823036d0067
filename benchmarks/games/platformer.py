"""Whole frames of the platformer, as a software window draws them, while a bot plays each level to its gate."""

import time
from collections.abc import Callable
from contextlib import closing

import numpy as np

from benchmarks.programs.platformer_bot import Bot, to_the_gate
from benchmarks.timing import SIZE, print_table
from p3d._assets.loading import LoadedAssets
from p3d._runner.gc_pause import gc_paused
from p3d_apps.platformer._app import app_of
from p3d_apps.platformer._levels import LEVELS
from p3d_core._app.simulation import start_on_copy
from p3d_core._frame.compiler import FrameCompiler
from p3d_software._backend import SoftwareBackend
from p3d_software._renderer import SoftwareRenderer


def _playthrough(level: int, threads: int, clock: Callable[[], float], every: int) -> list[float]:
    """Milliseconds for `update`, `view` and smooth drawing at one step in `every`, without the bot's thinking."""
    app, assets, times = app_of(level), LoadedAssets(), []
    bot, compiler = Bot(start_on_copy(app, SIZE)), FrameCompiler(assets, SoftwareBackend.features)
    with closing(SoftwareRenderer(threads, antialias=True)) as renderer:
        for step, events in enumerate(to_the_gate(bot)):
            started = clock()
            bot.state = bot.state.step(events)
            if step % every:
                continue
            with gc_paused():
                renderer.render(compiler.compile(bot.state.views(), SIZE, app.rendering))
            assets.end_frame()
            times.append(1000 * (clock() - started))
    return times


def main() -> None:
    rows = []
    for number, level in enumerate(LEVELS):
        runs = _playthrough(number, 2, time.perf_counter, 3), _playthrough(number, 1, time.process_time, 6)
        figures = [float(each) for times in runs for each in np.percentile(times, (50, 99))]
        rows.append((level.name, len(runs[0]), *figures))
    columns = ["Two threads, median ms", "99th percentile", "One thread, median CPU ms", "99th percentile"]
    print_table(["Level", "Frames drawn", *columns], rows)
