"""The global generators of `random` and `numpy.random`, which a replay must repeat as it does the input."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from p3d_core._app.events import Input
from p3d_core._app.program import GameState


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (the generator that scripts use)


@dataclass(frozen=True, slots=True, eq=False)
class RngState:
    """The generators as `update` left them. Each step restores it, since `view` may take numbers too."""

    python: Any
    numpy: Any

    @staticmethod
    def capture() -> "RngState":
        return RngState(random.getstate(), np.random.get_state())  # noqa: NPY002

    def restore(self) -> None:
        random.setstate(self.python)
        np.random.set_state(self.numpy)  # noqa: NPY002

    def step(self, state: GameState, events: Iterable[Input]) -> tuple[GameState, "RngState"]:
        self.restore()
        return state.step(events), RngState.capture()
