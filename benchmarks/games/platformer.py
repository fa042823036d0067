"""Whole frames of the platformer, as a software window draws them, while a bot plays each level to its gate."""

import time
from contextlib import closing

import numpy as np

from benchmarks.processes import run_program, virtual_display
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


def _playthrough(level: int, every: int = 3) -> list[float]:
    """Milliseconds for `update`, `view` and smooth drawing at one step in `every`, without the bot's thinking."""
    app, assets, times = app_of(level), LoadedAssets(), []
    bot, compiler = Bot(start_on_copy(app, SIZE)), FrameCompiler(assets, SoftwareBackend.features)
    with closing(SoftwareRenderer(None, antialias=True)) as renderer:
        for step, events in enumerate(to_the_gate(bot)):
            started = time.perf_counter()
            bot.state = bot.state.step(events)
            if step % every:
                continue
            with gc_paused():
                renderer.render(compiler.compile(bot.state.views(), SIZE, app.rendering))
            assets.end_frame()
            times.append(1000 * (time.perf_counter() - started))
    return times


def main() -> None:
    rows = []
    with virtual_display() as environment:
        for number, level in enumerate(LEVELS):
            median, high = np.percentile(_playthrough(number), (50, 99)).tolist()
            rate = run_program("platformer_window", number, environment=environment)
            rows.append((level.name, median, high, rate))
    print_table(["Level", "Median, ms", "99th percentile, ms", "Frames a second, in a window"], rows)
