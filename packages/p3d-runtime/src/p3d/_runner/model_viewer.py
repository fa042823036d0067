"""Apps that play a model's clips under an orbit camera."""

import bisect
import functools
import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from p3d._runner.show import backdrop
from p3d_core._animation.model import Model
from p3d_core._app.apps import App, Scene, game3d
from p3d_core._app.computer import STEPS_PER_SECOND, Computer
from p3d_core._app.orbit import Orbit, OrbitControls
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.atmosphere import hud
from p3d_core._scene.groups import group3d
from p3d_core._scene.shape3d import Shape3d
from p3d_core._scene.solids import box
from p3d_core._scene2d.primitives import words

# In the round of all clips, a shorter one repeats for at least these seconds.
_SHORTEST_TURN = 3
# How many poses are measured to frame one clip, and to frame many.
_POSES_OF_ONE, _POSES_OF_ALL = 24, 96
_KEYS = "1–9, N, P: choose a clip      0: all in turn      Space: pause"


@dataclass(frozen=True, slots=True)
class Playback:
    clip: int | None
    """The one that was chosen, or `None` while all play in turn."""
    steps: int = 0
    paused: bool = False
    orbit: Orbit = Orbit()  # noqa: RUF009 (immutable)


def playing_app(model: Model, clip: int | None, title: str, *, captions: bool) -> App[Playback]:
    """It starts with the clip of this number, or with all in turn. `captions` name the clip and the keys."""
    player = _Player(model, captions)
    return game3d(player.view, player.update, Playback(clip), title=title)


class _Player:
    def __init__(self, model: Model, captions: bool) -> None:
        self._model, self._captions, self._clips = model, captions, list(model.clips.items())
        turns = [
            math.ceil(_SHORTEST_TURN / each) * each if each else _SHORTEST_TURN for _, each in self._clips
        ]
        self._starts = [0, *itertools.accumulate(turns)]
        self._backdrop = backdrop([model])
        self._controls = functools.cache(self._framing)

    def view(self, computer: Computer, state: Playback) -> Scene:
        clip, time = self._now(state)
        pose = self._model.pose(clip, time)
        camera, shapes = self._controls(self._chosen(state)).view(computer, state.orbit, pose)
        captions = [self._caption(computer, clip)] if self._captions else []
        return camera, [*shapes, *self._backdrop, *captions]

    def update(self, computer: Computer, state: Playback) -> Playback:
        pressed, count = computer.keyboard.pressed, len(self._clips)
        orbit = self._controls(self._chosen(state)).update(computer, state.orbit)
        for key, step in (("n", 1), ("p", -1)):
            if key in pressed:
                return Playback((self._now(state)[0] + step) % count, orbit=orbit)
        for clip in range(min(count, 9)):
            if str(clip + 1) in pressed:
                return Playback(clip, orbit=orbit)
        if "0" in pressed:
            return Playback(None, orbit=orbit)
        paused = state.paused != ("space" in pressed)
        return replace(state, steps=state.steps + (not paused), paused=paused, orbit=orbit)

    def _chosen(self, state: Playback) -> int | None:
        """A watched file may have lost the clip, and then all play in turn."""
        return state.clip if state.clip in range(len(self._clips)) else None

    def _now(self, state: Playback) -> tuple[int, float]:
        time = state.steps / STEPS_PER_SECOND
        if (chosen := self._chosen(state)) is not None:
            return chosen, time
        time %= self._starts[-1]
        clip = bisect.bisect_right(self._starts, time) - 1
        return clip, time - self._starts[clip]

    def _framing(self, chosen: int | None) -> OrbitControls:
        """Controls whose camera takes in the whole of the motion, and so can stand still."""
        clips = (
            range(len(self._clips))[:: len(self._clips) // _POSES_OF_ALL + 1] if chosen is None else [chosen]
        )
        shares = np.linspace(0, 1, min(_POSES_OF_ALL // len(clips), _POSES_OF_ONE)).tolist()
        poses = [
            self._model.pose(k, share * self._clips[k][1], loop=False) for k in clips for share in shares
        ]
        corners = [corner for pose in poses for corner in pose.bounds() or ()] or [Vec3(0, 0, 0)]
        low, high = np.min(corners, axis=0), np.max(corners, axis=0)
        # The pose brings the model's lights.
        return OrbitControls(group3d([poses[0], box("white", *(high - low)).move(low / 2 + high / 2)]))

    def _caption(self, computer: Computer, clip: int) -> Shape3d:
        name, seconds = self._clips[clip]
        label = f"{clip + 1} of {len(self._clips)}:  {' '.join(name.split())[:60]}  ({seconds:.3g} s)"
        lines = [
            words("black", label, size=20, align="left", outline="white").move_y(26),
            words("dimgray", _KEYS, size=14, align="left", outline="white"),
        ]
        return hud([line.move(computer.screen.left + 16, computer.screen.bottom + 20) for line in lines])
