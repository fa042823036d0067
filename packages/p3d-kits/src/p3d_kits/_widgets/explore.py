"""`explore`: a function's shapes beside a control for each of its arguments."""

import inspect
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import p3d
from p3d_core.checks import describe
from p3d_kits._cameras import orbit_camera
from p3d_kits._widgets.buttons import Choice, Toggle
from p3d_kits._widgets.control import Control
from p3d_kits._widgets.panel import Panel
from p3d_kits._widgets.slider import Slider
from p3d_kits._widgets.style import Style
from p3d_kits._widgets.text_field import TextField

_STYLE, _SIDEBAR_COLOR, _SIDEBAR_WIDTH = Style(size=16), (18, 21, 28), 300
_DEGREES_PER_PIXEL, _ZOOM_PER_NOTCH, _FOV = 0.4, 0.87, 40
# The most that the first picture is shrunk, to leave room for what the sliders can make of it.
_MOST_ROOM = 2.5
_ERROR_COLOR, _LONGEST_ERROR = (176, 32, 48), 300


@dataclass(frozen=True, slots=True)
class Exploration:
    """The model of `explore`."""

    panel: Panel
    yaw: float = 27
    elevation: float = 22
    zoom: float = 1
    turning: bool = False

    def __getitem__(self, name: str) -> Any:
        return self.panel[name]


def explore(function: Callable[..., Any], /, **ranges: Any) -> p3d.App[Exploration]:
    """An app that shows `function(**values)`, with a control for each keyword. Drag to turn it; the wheel zooms.

    `(low, high)` or `(low, high, step)` makes a slider, of whole numbers if those are. A list makes a choice,
    `True` or `False` a toggle, and a string a text field. A slider or choice starts at the function's own
    default if it has one. Where the function raises an error, that is shown in place of its shapes.

    >>> app = explore(lambda r, n: p3d.cone(p3d.red, r, 2, segments=n), r=(0.1, 2.0), n=(3, 12))
    >>> p3d.simulate(app, 1)["n"]
    7
    """
    if not callable(function):
        raise TypeError(f"explore: function must be a function that returns shapes, got {describe(function)}")
    signature = inspect.signature(function)
    try:
        signature.bind(**ranges)
    except TypeError as error:
        raise TypeError(
            f"explore: the keywords must be the function's arguments {signature}: {error}"
        ) from None
    defaults = {
        name: each.default for name, each in signature.parameters.items() if each.default is not each.empty
    }
    controls = [_control(name, given, defaults.get(name)) for name, given in ranges.items()]
    explorer, name = _Explorer(function, controls), getattr(function, "__name__", "")
    model = Exploration(Panel(controls, "top", style=_STYLE, width=2 * _SIDEBAR_WIDTH))
    return p3d.split3d(
        explorer.view, explorer.update, model, title=name if name.isidentifier() else "explore"
    )


def _control(name: str, given: Any, default: Any) -> Control:
    text = name.replace("_", " ")
    if isinstance(given, range) and len(given) > 1 and given.step > 0:
        given = given[0], given[-1], given.step
    try:
        match given:
            case bool():
                return Toggle(text, given, key=name)
            case str():
                return TextField(text, given, key=name)
            case tuple([Real() as low, Real() as high, *rest]) if len(rest) < 2:
                ends: Any = low, high
                step = rest[0] if rest else 1 if all(isinstance(end, Integral) for end in ends) else None
                slider = Slider(text, ends[0], ends[1], step=step, key=name)
                if default is not None and slider.low <= default <= slider.high:
                    return slider._with(default)
                return slider._at((slider.low + slider.high) / 2 - (step or 0) / 4)
            case Iterable():
                choice = Choice(text, given, key=name)
                return choice._with(default) if default in choice.options else choice
    except (TypeError, ValueError) as error:
        raise type(error)(f"explore: for {name}, {str(error).partition(': ')[2]}") from None
    raise TypeError(f"explore: {name} must be (low, high), a list, a bool or a string, got {describe(given)}")


class _Result(NamedTuple):
    """Of one call of the function."""

    shape: p3d.Shape3d
    corners: list[p3d.Vec3]
    """Of the shape's bounds."""
    error: Exception | None = None


class _Explorer:
    """The `view` and `update`. The function is called only when a value has changed."""

    def __init__(self, function: Callable[..., Any], controls: list[Control]) -> None:
        self._function, self._controls = function, controls
        self._last: tuple[dict[str, Any], _Result] | None = None
        self._stage: list[p3d.Vec3] | None = None

    def view(self, computer: p3d.Computer, model: Exploration) -> list[p3d.View]:
        scene, sidebar = _areas(computer.screen, model.panel)
        shape, corners, error = self._result({str(each.key): model[str(each.key)] for each in self._controls})
        if self._stage is None:
            self._stage = self._room_to_grow()
        centre, radius = _sphere(self._stage + corners)
        screen = p3d.area_screen(computer.screen, scene)
        slope = math.tan(math.radians(_FOV / 2)) * min(screen.width / screen.height, 1)
        camera = orbit_camera(
            centre, model.yaw, model.elevation, model.zoom * radius / max(slope, 0.01), fov=_FOV
        )
        if error is not None:
            message = f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]
            shape = p3d.hud(p3d.words(_ERROR_COLOR, message, width=0.85 * screen.width))
        controls = [p3d.background(_SIDEBAR_COLOR), p3d.hud(model.panel.shape(computer.screen, area=sidebar))]
        return [p3d.View(camera, scene, shape), p3d.View(camera, sidebar, controls)]

    def update(self, computer: p3d.Computer, model: Exploration) -> Exploration:
        (scene, sidebar), mouse = _areas(computer.screen, model.panel), computer.mouse
        panel = model.panel.after(computer, area=sidebar, keyboard=True)
        free = not panel.wants_mouse and p3d.area_point(computer.screen, scene, mouse.x, mouse.y) is not None
        turns = model.turning or (mouse.click and free)
        # A pinch comes as the wheel, and its first finger should not turn the scene.
        degrees = _DEGREES_PER_PIXEL * (turns and not mouse.wheel)
        across, up = (3 * sum(pad.right_stick[k] for pad in computer.gamepads) for k in (0, 1))
        notches = min(max(mouse.wheel, -100), 100) * free
        return replace(
            model,
            panel=panel,
            yaw=model.yaw - mouse.dx * degrees - across,
            elevation=min(max(model.elevation - mouse.dy * degrees - up, -89), 89),
            zoom=min(max(model.zoom * _ZOOM_PER_NOTCH**notches, 0.01), 100),
            turning=turns and mouse.down,
        )

    def _result(self, values: dict[str, Any]) -> _Result:
        if self._last is None or self._last[0] != values:
            try:
                shape = _as_shape(self._function(**values))
                self._last = values, _Result(shape, list(shape.bounds() or ()))
            except Exception as error:
                self._last = values, _Result(p3d.group3d([]), [], error)
        return self._last[1]

    def _room_to_grow(self) -> list[p3d.Vec3]:
        """Bounds with room for the ends of the sliders. A camera that followed each size would hide the change."""
        first = {str(each.key): getattr(each, each._value_field) for each in self._controls}
        _, corners, error = self._result(first)
        # An error at the very start is most likely a slip in the code, which needs its traceback.
        if error is not None:
            error.add_note(f"explore started with {first}")
            raise error
        # Whole numbers often count things, and may make the function slow at their ends.
        sliders = [
            each for each in self._controls if isinstance(each, Slider) and isinstance(each.value, float)
        ]
        if not (corners and sliders):
            return corners
        (centre, radius), reached = _sphere(corners), list(corners)
        for end in ("low", "high"):
            reached += self._result(first | {str(each.key): getattr(each, end) for each in sliders}).corners
        shares = [_MOST_ROOM * radius / max(point.distance(centre), _MOST_ROOM * radius) for point in reached]
        return [centre.lerp(point, share) for point, share in zip(reached, shares, strict=True)]


def _as_shape(result: Any) -> p3d.Shape3d:
    try:
        return p3d.cached3d(result)
    except TypeError as error:
        raise TypeError(f"explore: the function must return 3D shapes, got {describe(result)}") from error


def _sphere(points: list[p3d.Vec3]) -> tuple[p3d.Vec3, float]:
    """The centre and radius of one around the points' box."""
    low, high = (p3d.Vec3(*map(end, zip(*points or [p3d.Vec3(0, 0, 0)], strict=True))) for end in (min, max))
    return low.lerp(high, 0.5), low.distance(high) / 2 or 1


def _areas(screen: p3d.Screen, panel: Panel) -> tuple[p3d.Area, p3d.Area]:
    """Of the scene and of the controls, which are at its left; or below it on an upright screen."""
    if screen.width >= screen.height:
        share = min(_SIDEBAR_WIDTH / screen.width, 0.5)
        return p3d.Area(share, 0, 1 - share, 1), p3d.Area(0, 0, share, 1)
    (_, bottom), (_, top) = panel.bounds(screen)
    share = min((top - bottom + 2 * (screen.top - top)) / screen.height, 0.5)
    return p3d.Area(0, share, 1, 1 - share), p3d.Area(0, 0, 1, share)
