"""A game made of callbacks, and one frame of it, with no window and no clock."""

import copy
import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from p3d_core import checks
from p3d_core._app.apps import check_function, check_instance
from p3d_core._app.callback_events import CallbackTranslator
from p3d_core._app.computer import Computer, apply_events
from p3d_core._app.events import Input, Tick
from p3d_core._app.result_checks import defined_at, pair_fix
from p3d_core._errors import InvalidState
from p3d_core._geometry.area import Screen, whole
from p3d_core._geometry.camera import Camera
from p3d_core._scene.fit_camera import fit_camera
from p3d_core._scene.rendering import default_rendering
from p3d_core._scene.shape3d import shape_tuple
from p3d_core._scene.view import View, whole_view

MIN_FRAME_MS = 1.0
_UPDATES = {"on_frame": (), "on_key": ("key",), "on_release": ("key",), "on_mouse": ("x", "y", "event")}


@dataclass(eq=False)
class BigBang:
    """The arguments of `big_bang3d`. Making one checks the first state, which is `model` as in an app."""

    model: Any
    callbacks: Mapping[str, Callable[..., Any]]
    frame_delay: float
    title: str
    size: tuple[int, int]
    window: Mapping[str, Any]
    """The other fields of its `WindowSpec`."""
    fitted_camera: Camera | None = None
    """Set the first time that `on_draw` returns shapes alone."""
    rendering = default_rendering

    def __post_init__(self) -> None:
        for name, callback in self.callbacks.items():
            check_function("big_bang3d", name, callback, "state", "n", "t", *_UPDATES.get(name, ()))
        check_instance("big_bang3d", "state", self.model)
        self.stops_at_once = self._check("the first state", self.model, 0, 0.0)

    def update(self, callback: str, model: Any, n: int, t: float, *arguments: object) -> tuple[Any, bool]:
        """The state that a callback returns, and whether it stops the game."""
        if callback not in self.callbacks:
            return model, False
        model = self.callbacks[callback](model, n, t, *arguments)
        if model is None and self.model is not None and "valid_state" not in self.callbacks:
            raise TypeError(
                f"big_bang3d: {callback} must return the next state, got None: "
                f"end every branch with `return state`{defined_at(self.callbacks[callback])}"
            )
        cause = f"{callback}({', '.join(['…', *map(repr, arguments)])})" if arguments else callback
        return model, self._check(f"the state that {cause} returned in frame {n}", model, n, t)

    def view(self, model: Any, n: int, t: float, screen: Screen) -> View:
        result = self.callbacks["on_draw"](model, n, t) if "on_draw" in self.callbacks else ()
        if isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[0], Camera):
            return whole_view("on_draw", result[0], result[1])
        try:
            shapes = shape_tuple("on_draw", result)
        except TypeError:
            if not (fix := pair_fix(result)):
                raise
            wanted = "big_bang3d: on_draw must return (camera, shapes) or shapes"
            place = defined_at(self.callbacks["on_draw"])
            raise TypeError(f"{wanted}, got {checks.describe(result)}: {fix}{place}") from None
        self.fitted_camera = self.fitted_camera or fit_camera(shapes, screen.width / screen.height)
        return View(self.fitted_camera, whole, shapes)

    def _check(self, which: str, model: Any, n: int, t: float) -> bool:
        """Call `valid_state`, and return what `stop_state` says."""
        if "valid_state" in self.callbacks and not (verdict := self.callbacks["valid_state"](model, n, t)):
            hint = " (it returned None: is `return` missing?)" if verdict is None else ""
            raise InvalidState(f"big_bang3d: valid_state refused {which}: {reprlib.repr(model)}{hint}")
        return "stop_state" in self.callbacks and bool(self.callbacks["stop_state"](model, n, t))


@dataclass(frozen=True, slots=True, eq=False)
class BigBangState:
    """A big bang between two frames, with the interface of an `AppState`. `n` is `computer.step`."""

    app: BigBang
    computer: Computer
    model: Any
    stopped: bool
    t: float = 0.0
    translator: CallbackTranslator = field(default_factory=CallbackTranslator)
    _views: list[View] = field(default_factory=list, init=False)
    captures_mouse = False

    @property
    def time(self) -> float:
        return self.t / 1000

    @property
    def takes_input(self) -> bool:
        return not self.app.callbacks.keys().isdisjoint(_UPDATES)

    def step(self, events: Iterable[Input] = ()) -> "BigBangState":
        """One frame, up to its `on_draw`. Without a `Tick`, it comes `frame_delay` after the last."""
        events = tuple(events)
        ticks = (event.t for event in events if isinstance(event, Tick))
        n, t = self.computer.step + 1, next(ticks, self.t + max(self.app.frame_delay, MIN_FRAME_MS))
        computer, translator = apply_events(self.computer, events), copy.copy(self.translator)
        model, stopped = self.model, self.stopped
        for callback, *arguments in [("on_frame",), *translator.calls(events, computer.screen)]:
            model, stops = self.app.update(callback, model, n, t, *arguments)
            stopped |= stops
        return BigBangState(self.app, replace(computer, step=n), model, stopped, t, translator)

    def views(self, screen: Screen | None = None) -> tuple[View, ...]:
        """`on_draw` is called once for a frame, however often that is shown."""
        if not self._views:
            n, screen = self.computer.step, screen or self.computer.screen
            self._views.append(self.app.view(self.model, n, self.t, screen))
        return tuple(self._views)
