"""A level of the platformer, counted from 0, in a software window and in real time. It prints the frames a second."""

import sys
import time
from dataclasses import replace
from typing import Any

import p3d
from benchmarks.programs.platformer_bot import Bot, to_the_gate
from benchmarks.timing import SIZE
from p3d_apps.platformer._app import app_of
from p3d_apps.platformer._game import Game, update
from p3d_apps.platformer._view import view
from p3d_core._app.simulation import start_on_copy

app = app_of(int(sys.argv[1]))
bot = Bot(start_on_copy(app, SIZE))
pads = iter([state.computer.gamepads for state in bot.play(to_the_gate(bot))])
starts: list[float] = []


def played(computer: p3d.Computer, game: Game) -> Game:
    return update(replace(computer, gamepads=next(pads)), game)


def seen(computer: p3d.Computer, game: Game) -> Any:
    starts.append(time.perf_counter())
    return view(computer, game)


def is_over(game: Game) -> bool:
    return game.run.finished is not None


p3d.run_app3d(p3d.game3d(seen, played, app.model, size=SIZE, stop=is_over), backend="software")
# The first frame loads the kernels and the meshes.
print((len(starts) - 2) / (starts[-1] - starts[1]))
