"""The four kinds of app: a picture, an animation, a game, and a game with a split screen."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from p3d_core import _hooks, checks
from p3d_core._app.computer import Computer
from p3d_core._app.kept_fields import checked_keep
from p3d_core._errors import MAX_SIDE, LimitExceeded
from p3d_core._geometry.camera import A_CAMERA, Camera
from p3d_core._hooks import NotebookRepr
from p3d_core._scene.rendering import A_RENDERING, Rendering, default_rendering
from p3d_core._scene.shape3d import Shape3d, Shapes, shape_tuple
from p3d_core._scene.view import View

Model = TypeVar("Model")
Scene: TypeAlias = tuple[Camera, Shapes]

AN_APP = "an app, made by p3d.picture3d, animation3d, game3d or split3d"
DEFAULT_TITLE = "p3d"
DEFAULT_SIZE = (1000, 700)


@dataclass(frozen=True, slots=True, eq=False)
class App(NotebookRepr, Generic[Model]):
    """A program as a value. `picture3d`, `animation3d`, `game3d` and `split3d` make one.

    `run_app3d` opens it in a window, `simulate` plays it with none, and `render` takes its picture.
    """

    kind: Literal["picture3d", "animation3d", "game3d", "split3d"]
    view: Callable[..., Any] = field(repr=False)
    update: Callable[[Computer, Model], Model] | None = field(repr=False)
    """`None` in a picture or an animation, whose `view` takes only the time."""
    model: Model = field(repr=False)
    """The first model."""
    title: str
    size: tuple[int, int]
    rendering: Rendering
    capture_mouse: Callable[[Model], object] | None = field(default=None, repr=False)
    stop: Callable[[Model], object] | None = field(default=None, repr=False)
    keep: Sequence[str] = field(default=(), repr=False)
    """The fields of the model that last from one run to the next."""
    store: str | None = field(default=None, repr=False)
    """The name of their store. It stays the same when the app gets another title."""

    def __post_init__(self) -> None:
        _hooks.app_made(self)
        checks.instance(self.kind, "title", self.title, str, "a string")
        checks.instance(self.kind, "rendering", self.rendering, Rendering, A_RENDERING)
        object.__setattr__(self, "size", window_size(self.kind, self.size))
        if self.kind in ("picture3d", "animation3d"):
            check_function(self.kind, "view", self.view, "time")
            return
        check_function(self.kind, "view", self.view, "computer", "model")
        check_function(self.kind, "update", self.update, "computer", "model")
        if [getattr(given, "__name__", "") for given in (self.view, self.update)] == ["update", "view"]:
            raise TypeError(
                f"{self.kind}: view and update are swapped: write {self.kind}(view, update, model)"
            )
        check_instance(self.kind, "model", self.model)
        for name in ("capture_mouse", "stop"):
            if getattr(self, name) is not None:
                check_function(self.kind, name, getattr(self, name), "model")
        object.__setattr__(self, "keep", checked_keep(self.kind, self.keep, self.model))
        if self.store is not None:
            checks.instance(self.kind, "store", self.store, str, "a name, as a string")
        elif self.keep and self.title != DEFAULT_TITLE:
            object.__setattr__(self, "store", self.title)
        if self.keep and not (self.store or "").strip():
            raise ValueError(
                f"{self.kind}: keep needs a name for this game's store: give title='My game', or store='My game'"
            )


def window_size(function: str, size: Any) -> tuple[int, int]:
    """`size` as a width and a height in whole pixels."""
    checks.coordinates(function, "size", size, "wh")
    width, height = (checks.whole(function, "each side of size", side, 1) for side in size)
    if max(width, height) > MAX_SIDE:
        raise LimitExceeded(
            f"{function}: size {width}×{height} is past the limit of {MAX_SIDE:,} pixels a side"
        )
    return width, height


def check_instance(function: str, name: str, value: object) -> None:
    if isinstance(value, type):
        kind = value.__name__
        raise TypeError(
            f"{function}: {name} is the class {kind} itself: make one of it, by writing {kind}(...)"
        )


def check_function(function: str, name: str, value: object, *parameters: str) -> None:
    wanted = f"{name}({', '.join(parameters)})"
    if not callable(value):
        constant = f", or `lambda {', '.join(parameters)}: {value}`" if isinstance(value, bool) else ""
        raise TypeError(
            f"{function}: {name} must be a function, {wanted}, got {checks.describe(value)}: "
            f"pass the function itself, without calling it{constant}"
        )
    try:
        signature = inspect.signature(value, follow_wrapped=False)
    except (TypeError, ValueError):
        return  # Some built-in functions don't tell.
    try:
        signature.bind(*parameters)
    except TypeError:
        given = ", ".join(signature.parameters)
        raise TypeError(f"{function}: {name} will be called as {wanted}, but it takes ({given})") from None
    if len(parameters) == 2 and list(signature.parameters)[1:2] == ["computer"]:
        raise TypeError(f"{function}: the parameters of {name} are swapped: write {wanted}")


def _still(camera: Camera, shapes: tuple[Shape3d, ...], time: float) -> Scene:
    return camera, shapes


def picture3d(
    camera: Camera,
    shapes: Shapes,
    *,
    title: str = DEFAULT_TITLE,
    size: Sequence[int] = DEFAULT_SIZE,
    rendering: Rendering = default_rendering,
) -> App[None]:
    """Shapes that stand still, seen from a camera.

    >>> app = picture3d(p3d.camera(eye=(2, 2, 3), target=(0, 0, 0)), p3d.cube(p3d.red, 1))
    """
    if isinstance(shapes, Camera) and not isinstance(camera, Camera):
        raise TypeError("picture3d: camera and shapes are swapped: write picture3d(camera, shapes)")
    checks.instance("picture3d", "camera", camera, Camera, A_CAMERA)
    view = partial(_still, camera, shape_tuple("picture3d", shapes))
    return App("picture3d", view, None, None, title, window_size("picture3d", size), rendering)


def animation3d(
    view: Callable[[float], Scene],
    *,
    title: str = DEFAULT_TITLE,
    size: Sequence[int] = DEFAULT_SIZE,
    rendering: Rendering = default_rendering,
) -> App[None]:
    """Shapes that change with time: `view(time)` gets the seconds so far, and returns `(camera, shapes)`.

    >>> def view(time):
    ...     cube = p3d.cube(p3d.red, 1).rotate(0, p3d.spin(4, time), 0)
    ...     return p3d.camera(eye=(2, 2, 3), target=(0, 0, 0)), cube
    >>> app = animation3d(view)
    """
    return App("animation3d", view, None, None, title, window_size("animation3d", size), rendering)


def game3d(
    view: Callable[[Computer, Model], Scene],
    update: Callable[[Computer, Model], Model],
    model: Model,
    *,
    title: str = DEFAULT_TITLE,
    size: Sequence[int] = DEFAULT_SIZE,
    rendering: Rendering = default_rendering,
    capture_mouse: Callable[[Model], object] | None = None,
    stop: Callable[[Model], object] | None = None,
    keep: Sequence[str] = (),
    store: str | None = None,
) -> App[Model]:
    """A game. The model is any value: everything that the game remembers.

    `update(computer, model)` returns the next model, 60 times a second; it may be the same object, changed.
    `view(computer, model)` returns `(camera, shapes)`. While `capture_mouse(model)` is true the pointer is
    hidden and moves without end, for looking around. Once `stop(model)` is true, the game is over.

    `keep` names fields of the model, a dataclass, named tuple or dict, that last from one run in a window to
    the next, such as `["best", "volume"]`. They are stored in the user's data folder, under the name `store`,
    or else under the `title`.

    >>> def view(computer, x):
    ...     return p3d.camera(eye=(0, 3, 6), target=(0, 0, 0)), p3d.cube(p3d.red, 1).move_x(x)
    >>> def update(computer, x):
    ...     return x + 3 * computer.keyboard.x * computer.dt
    >>> app = game3d(view, update, 0.0)
    """
    size = window_size("game3d", size)
    return App("game3d", view, update, model, title, size, rendering, capture_mouse, stop, keep, store)


def split3d(
    view: Callable[[Computer, Model], Iterable[View]],
    update: Callable[[Computer, Model], Model],
    model: Model,
    *,
    title: str = DEFAULT_TITLE,
    size: Sequence[int] = DEFAULT_SIZE,
    rendering: Rendering = default_rendering,
    capture_mouse: Callable[[Model], object] | None = None,
    stop: Callable[[Model], object] | None = None,
    keep: Sequence[str] = (),
    store: str | None = None,
) -> App[Model]:
    """Like `game3d`, but `view` returns a list of `View`, each with its own camera and part of the window.

    >>> def view(computer, model):
    ...     cameras = [p3d.camera(eye, target=(0, 0, 0)) for eye in [(0, 1, 4), (4, 1, 0)]]
    ...     return [p3d.View(c, area, p3d.cube(p3d.red, 1)) for c, area in zip(cameras, p3d.split(2))]
    >>> app = split3d(view, lambda computer, model: model, None)
    """
    size = window_size("split3d", size)
    return App("split3d", view, update, model, title, size, rendering, capture_mouse, stop, keep, store)
