"""The state of an event-driven game, and the calls of its callbacks, with no window and no clock."""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from p3d_core import checks
from p3d_core._app.apps import check_function, check_instance
from p3d_core._app.result_checks import defined_at, pair_fix
from p3d_core._errors import InvalidState
from p3d_core._geometry.area import Screen, whole
from p3d_core._geometry.camera import Camera
from p3d_core._scene.fit_camera import fit_camera
from p3d_core._scene.shape3d import shape_tuple
from p3d_core._scene.view import View

State = TypeVar("State")

_MORE_PARAMETERS = {"on_key": ("key",), "on_release": ("key",), "on_mouse": ("x", "y", "event")}


class World(Generic[State]):
    """Making one checks the first state."""

    def __init__(self, state: State, callbacks: Mapping[str, Callable[..., Any] | None]) -> None:
        self.callbacks = {name: callback for name, callback in callbacks.items() if callback is not None}
        for name, callback in self.callbacks.items():
            check_function("big_bang3d", name, callback, "state", "n", "t", *_MORE_PARAMETERS.get(name, ()))
        check_instance("big_bang3d", "state", state)
        self.state, self.n, self.t = state, 0, 0.0
        self.stopped = False
        """Once true it stays so, whatever the rest of the frame does to the state."""
        self._may_be_none = state is None or "valid_state" in self.callbacks
        self._fitted: Camera | None = None
        self._check("the first state")

    def begin_frame(self, t: float) -> None:
        self.n, self.t = self.n + 1, t
        self.change("on_frame")

    def change(self, callback: str, *arguments: object) -> None:
        if callback not in self.callbacks:
            return
        state = self._call(callback, *arguments)
        if state is None and not self._may_be_none:
            raise TypeError(
                f"big_bang3d: {callback} must return the next state, got None: "
                f"end every branch with `return state`{defined_at(self.callbacks[callback])}"
            )
        self.state = state
        cause = f"{callback}({', '.join(['…', *map(repr, arguments)])})" if arguments else callback
        self._check(f"the state that {cause} returned in frame {self.n}")

    def view(self, screen: Screen) -> View:
        result = self._call("on_draw") if "on_draw" in self.callbacks else ()
        if isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[0], Camera):
            return View(result[0], whole, shape_tuple("on_draw", result[1]))
        try:
            shapes = shape_tuple("on_draw", result)
        except TypeError:
            if not (fix := pair_fix(result)):
                raise
            wanted = "big_bang3d: on_draw must return (camera, shapes) or shapes"
            place = defined_at(self.callbacks["on_draw"])
            raise TypeError(f"{wanted}, got {checks.describe(result)}: {fix}{place}") from None
        self._fitted = self._fitted or fit_camera(shapes, screen.width / screen.height)
        return View(self._fitted, whole, shapes)

    def _call(self, callback: str, *arguments: object) -> Any:
        return self.callbacks[callback](self.state, self.n, self.t, *arguments)

    def _check(self, which: str) -> None:
        if "valid_state" in self.callbacks and not (verdict := self._call("valid_state")):
            hint = " (it returned None: is `return` missing?)" if verdict is None else ""
            raise InvalidState(f"big_bang3d: valid_state refused {which}: {reprlib.repr(self.state)}{hint}")
        if "stop_state" in self.callbacks and self._call("stop_state"):
            self.stopped = True
