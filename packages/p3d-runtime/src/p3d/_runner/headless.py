"""A replay or a big bang as an app that plays itself, for `p3d render` and `p3d record`."""

import bisect
import math
from dataclasses import dataclass, replace
from typing import Any

from p3d._devtools.rng_state import RngState
from p3d._formats.replays import Replay
from p3d_core._app.apps import App
from p3d_core._app.big_bang import MIN_FRAME_MS, BigBang, BigBangState
from p3d_core._app.computer import STEPS_PER_SECOND, Computer
from p3d_core._app.events import Resize, Tick
from p3d_core._app.kept_fields import with_texts
from p3d_core._app.program import GameState, Program, first_state
from p3d_core._geometry.area import Screen


@dataclass(frozen=True, slots=True)
class _Playback:
    state: GameState
    rng: RngState

    def __deepcopy__(self, memo: object) -> "_Playback":
        """The window played the model itself, and a copy of a set may have another order."""
        return self


def self_playing(program: Program, replay: Replay, at: float | None = None) -> tuple[App[Any], float]:
    """The app, in the size that the window had `at` a time or at the end, and the replay's seconds.

    The game's steps get the saved screen, and its view the real one. Like a window, the app plays the
    program's own first model, so it can be played only once.
    """
    replay.check_kind(program)
    events = [(step + 1, event) for step, listed in replay.events.items() for event in listed]
    times = [(0, 0.0), *((count, event.t) for count, event in events if isinstance(event, Tick))]

    def due(count: int) -> int:
        """After how many of the app's steps the game has taken `count`. A big bang's frames follow `t`."""
        if not isinstance(program, BigBang):
            return count
        known, t = times[bisect.bisect(times, (count, math.inf)) - 1]
        t += (count - known) * max(program.frame_delay, MIN_FRAME_MS)
        steps = math.ceil(t / 1000 * STEPS_PER_SECOND - 1e-6)
        # Short frames after the replay must not fall in its last step.
        return max(steps, due(replay.steps) + 1) if count > replay.steps else steps

    def update(computer: Computer, playback: _Playback) -> _Playback:
        state, rng = playback.state, playback.rng
        while due(state.computer.step + 1) <= computer.step + 1:
            if isinstance(state, BigBangState):
                if state.stopped:
                    break
                # As in a window, `on_draw` is called for every frame.
                state.views(computer.screen)
            state, rng = rng.step(state, replay.events.get(state.computer.step, ()))
        return _Playback(state, rng)

    end, size = due(replay.steps), replay.size
    shown = end if at is None else round(at * STEPS_PER_SECOND)
    for count, event in events:
        if isinstance(event, Resize) and due(count) <= shown:
            size = math.ceil(event.width), math.ceil(event.height)
    if isinstance(program, App) and program.update is None:
        return replace(program, size=size), end / STEPS_PER_SECOND
    first = first_state(program, Computer(Screen(*replay.size)))
    if replay.kept:
        first = replace(first, model=with_texts(first.model, replay.kept))
    app = App(
        "split3d",
        lambda computer, playback: playback.state.views(computer.screen),
        update,
        _Playback(first, RngState.capture()),
        program.title,
        size,
        program.rendering,
        stop=lambda playback: playback.state.stopped,
    )
    return app, end / STEPS_PER_SECOND
