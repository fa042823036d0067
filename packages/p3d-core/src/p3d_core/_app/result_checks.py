"""Checks of what `view` and `update` return, which is where a beginner's first mistakes are."""

import inspect
from collections.abc import Iterable
from functools import partial
from typing import Any

from p3d_core import checks
from p3d_core._app.apps import App
from p3d_core._geometry.camera import A_CAMERA, Camera
from p3d_core._scene.shape3d import Shape3d
from p3d_core._scene.view import View, whole_view
from p3d_core._scene2d.primitives import Shape2d


def checked_views(app: App[Any], model: object, result: Any) -> tuple[View, ...]:
    """What `view` returned, as views."""
    try:
        return _split_views(app, model, result) if app.kind == "split3d" else _one_view(app, model, result)
    except TypeError as error:
        # The function has returned, so no traceback shows it.
        error.args = (f"{error}{defined_at(app.view)}",)
        raise


def check_model(app: App[Any], step: int, given: object, result: object) -> None:
    """Refuses a next model that can only be a mistake."""
    if result is None and app.model is not None:
        got = "None: end every branch with `return model`"
    elif step == 0 and _is_view_result(result) and not isinstance(app.model, tuple | list | None):
        got = f"what view should return: {_swapped(app)}"
    elif step == 0 and app.keep and result is app.model and given is not app.model:
        got = "the first model, which lacks the kept values: go on from update's parameter, not a global or `self`"
    else:
        return
    raise TypeError(f"update must return the next model, got {got}{defined_at(app.update)}")


def defined_at(function: Any) -> str:
    """The end of a message, which names a user's function with its file and line."""
    while isinstance(function, partial):
        function = function.func
    function = inspect.unwrap(function)
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    if code is None:
        return ""
    return f' (see {code.co_name} in "{code.co_filename}", line {code.co_firstlineno})'


def _one_view(app: App[Any], model: object, result: Any) -> tuple[View, ...]:
    if isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[0], Camera):
        return (whole_view("view", result[0], result[1]),)
    got = checks.describe(result)
    raise TypeError(f"view must return (camera, shapes), got {got}: {_scene_fix(app, model, result)}")


def _split_views(app: App[Any], model: object, result: Any) -> tuple[View, ...]:
    is_many = isinstance(result, Iterable) and not isinstance(result, View | str | dict)
    views = tuple(result) if is_many else (result,)
    strays = [item for item in views if not isinstance(item, View)]
    if not strays:
        return views
    got = checks.describe(result) + (f" with {checks.describe(strays[0])} in it" if is_many else "")
    if result is None:
        fix = "is `return` missing?"
    elif result is model or (not is_many and type(result) is type(model)):
        fix = _swapped(app)
    else:
        fix = "write [p3d.View(camera, area, shapes), ...], or use game3d for one camera"
    raise TypeError(f"the view of split3d must return a list of View, got {got}: {fix}")


def pair_fix(result: object) -> str:
    """Advice for a result that looks like a wrong `(camera, shapes)`, or else an empty string."""
    items = result if isinstance(result, tuple | list) else [result]
    if result is None:
        return "is `return` missing?"
    if any(isinstance(item, View) for item in items):
        return "use split3d for a list of View"
    if items and isinstance(items[0], Camera):
        return "add the shapes" if len(items) == 1 else "put the shapes in one list: camera, [a, b]"
    return "put the camera first" if any(isinstance(item, Camera) for item in items) else ""


def _scene_fix(app: App[Any], model: object, result: object) -> str:
    if fix := pair_fix(result):
        return fix
    if app.update is not None and type(result) is type(model) and not _has_shapes(result):
        return _swapped(app)
    return f"add {A_CAMERA}"


def _swapped(app: App[Any]) -> str:
    return f"are view and update swapped? Write {app.kind}(view, update, model)"


def _has_shapes(value: object) -> bool:
    first = value[0] if isinstance(value, tuple | list) and value else value
    return isinstance(first, Shape3d | Shape2d)


def _is_view_result(value: object) -> bool:
    match value:
        case [Camera(), shapes]:
            return _has_shapes(shapes)
        case [View(), *_]:
            return True
    return False
