"""What each frame of a recording shows. All of the user's code runs here, once and in order."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from p3d_core._app.apps import App
from p3d_core._app.computer import STEPS_PER_SECOND
from p3d_core._app.events import Event
from p3d_core._app.simulation import AppState, play, start_on_copy
from p3d_core._errors import InvalidState
from p3d_core._geometry.area import whole
from p3d_core._geometry.camera import Camera
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.fit_camera import fit_camera
from p3d_core._scene.groups import cached3d
from p3d_core._scene.shape3d import Shape3d
from p3d_core._scene.view import View

if TYPE_CHECKING:
    from p3d._sound.soundtrack import Soundtrack

Scene = tuple[View, ...]


def played(
    app: App[Any],
    size: tuple[int, int],
    count: int,
    fps: float,
    events: Mapping[int, Iterable[Event]],
    soundtrack: "Soundtrack | None" = None,
) -> Iterator[Scene]:
    """Frame n is what `render` shows at n / fps seconds. The one in which the app stops is the last.

    A `soundtrack` also hears the steps between the frames, so that it is the same at any `fps`.
    """
    state = start_on_copy(app, size)
    for number in range(count):
        state, views = _played_to(state, round(STEPS_PER_SECOND * number / fps), events, soundtrack)
        yield views
        if state.stopped:
            return
    if soundtrack and soundtrack.listening:
        _played_to(state, math.ceil(STEPS_PER_SECOND * count / fps), events, soundtrack)


def _played_to(
    state: AppState[Any], step: int, events: Mapping[int, Iterable[Event]], soundtrack: "Soundtrack | None"
) -> tuple[AppState[Any], Scene]:
    while True:
        steps = step - state.computer.step
        state = play(state, min(steps, 1) if soundtrack and soundtrack.listening else steps, events)
        views = state.views()
        if soundtrack:
            soundtrack.hear(views, state.time)
        if state.computer.step >= step or state.stopped:
            return state, views


def scene_at(app: App[Any], size: tuple[int, int], at: float) -> Iterator[Scene]:
    """The one scene after `at` seconds. If `update` exits before, it is the last state, and the exit follows."""
    state, steps = start_on_copy(app, size), round(STEPS_PER_SECOND * at)
    try:
        if app.update is None:
            state = play(state, steps, {})
        while state.computer.step < steps and not state.stopped:
            state = state.step()
    except SystemExit:
        yield state.views()
        raise
    yield state.views()


@contextlib.contextmanager
def until_exit(function: str, scenes: Iterable[Scene]) -> Iterator[Iterator[Scene]]:
    """The scenes end where the app calls `sys.exit`. The exit waits for the block, which can finish its file."""
    exits: list[SystemExit] = []

    def before_exit() -> Iterator[Scene]:
        shown = False
        try:
            for scene in scenes:
                shown = True
                yield scene
        except SystemExit as ending:
            if shown:
                exits.append(ending)
            elif ending.code in (None, 0):
                cause = "the app called sys.exit() before it showed anything"
                raise InvalidState(f"{function}: {cause}, so there is nothing to write") from None
            else:
                raise

    yield before_exit()
    if exits:
        raise exits[0]


def turntable(
    shapes: tuple[Shape3d, ...],
    size: tuple[int, int],
    count: int,
    fps: float,
    soundtrack: "Soundtrack | None" = None,
) -> Iterator[Scene]:
    """One whole turn about the upright through the shapes' centre, so that the clip loops."""
    model = cached3d(shapes)
    low, high = model.bounds() or (Vec3(0, 0, 0), Vec3(0, 0, 0))
    centre = low / 2 + high / 2
    centred = model.move(*-centre)
    camera = _clear_of_turning(centred, size[0] / size[1])
    for number in range(count):
        views = (View(camera, whole, centred.rotate(0, 360 * number / count, 0)),)
        if soundtrack:
            soundtrack.hear(views, number / fps)
        yield views


def _clear_of_turning(shape: Shape3d, aspect: float) -> Camera:
    """The farthest of the cameras that fit the shape as it turns."""
    cameras = [fit_camera(shape.rotate(0, degrees, 0), aspect) for degrees in range(0, 360, 30)]
    farthest = max(cameras, key=lambda camera: math.dist(camera.eye, camera.target) + camera.target.length())
    back = farthest.eye - farthest.target
    return replace(farthest, eye=back + back.normalized() * farthest.target.length(), target=Vec3(0, 0, 0))
