"""The two kinds of program that the game loop runs."""

from typing import Any, TypeAlias

from p3d_core._app.apps import App
from p3d_core._app.big_bang import BigBang, BigBangState
from p3d_core._app.computer import Computer
from p3d_core._app.simulation import AppState

Program: TypeAlias = App[Any] | BigBang
GameState: TypeAlias = AppState[Any] | BigBangState


def first_state(program: Program, computer: Computer) -> GameState:
    if isinstance(program, BigBang):
        return BigBangState(program, computer, program.model, program.stops_at_once)
    return AppState(program, computer, program.model)
