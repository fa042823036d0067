"""Which keys, buttons and sticks a running game asks about, so that a phone shows controls for just those.

A game declares none of this, so the classes that it reads them from are watched. That is done only on a touch screen.
"""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any, Literal, TypeAlias

import p3d
from p3d_core._app.big_bang import BigBang
from p3d_core._app.gamepad import Buttons
from p3d_core._app.keys import KEY_NAMES, Keys

Kind: TypeAlias = Literal["key", "button", "stick", "mouse"]
Asked: TypeAlias = dict[tuple[Kind, str], None]
"""A set, in the order of asking. Triggers count as buttons."""

ANY = "any"
"""In place of a name: the game went through all that is held."""
SOME = "some"
"""In place of a name: the game took the set of keys, and may have asked it in a way that can't be seen."""

# Widgets take taps, and need no controls.
_NOT_THE_GAME = ("p3d.", "p3d_core.", "p3d_web.", "p3d_build.", "p3d_kits._widgets.", "dataclasses.", "copy.")
_ATTRIBUTES: dict[type, dict[str, list[tuple[Kind, str]]]] = {
    p3d.Keyboard: {
        **{name: [("key", name)] for name in ("up", "down", "left", "right", "space", "enter", "shift")},
        **{name: [("key", SOME)] for name in ("keys", "pressed", "released")},
        "x": [("key", "left"), ("key", "right")],
        "y": [("key", "up"), ("key", "down")],
    },
    p3d.Gamepad: {
        **{f"{side}_stick": [("stick", side)] for side in ("left", "right")},
        **{name: [("button", name)] for name in ("left_trigger", "right_trigger")},
    },
    p3d.Mouse: {name: [("mouse", "right")] for name in ("right_down", "right_click")},
    p3d.Computer: {"events": [("key", SOME)]},
}


@contextlib.contextmanager
def watching() -> Iterator[Asked]:
    """What it gives grows as the game runs."""
    asked: Asked = {}

    def watch(owner: type, method: str, inputs_of: Callable[..., list[tuple[Kind, str]]]) -> None:
        plain, own = getattr(owner, method), method in vars(owner)

        def watched(self: object, *arguments: Any) -> Any:
            if inputs := [each for each in inputs_of(self, *arguments) if each not in asked]:
                caller = f"{sys._getframe(1).f_globals.get('__name__')}."
                if owner is BigBang or not caller.startswith(_NOT_THE_GAME):
                    # The kits read a key for each button, and keys also reach the game's own code.
                    kit = caller.startswith("p3d_kits.")
                    asked.update((each, None) for each in inputs if not (kit and each[0] == "button"))
            return plain(self, *arguments)

        setattr(owner, method, watched)
        undo.callback(lambda: setattr(owner, method, plain) if own else delattr(owner, method))

    with contextlib.ExitStack() as undo:
        for owner, attributes in _ATTRIBUTES.items():
            watch(owner, "__getattribute__", lambda _, name, known=attributes: known.get(name, []))
        for method in ("__contains__", "__getitem__"):
            watch(p3d.Keyboard, method, lambda _, name: _named("key", [name]))
        for owner, kind in ((Keys, "key"), (Buttons, "button")):
            for method in ("__contains__", "__getitem__", "__call__"):
                watch(owner, method, lambda _, name, kind=kind: _named(kind, [name]))
            for method in ("isdisjoint", "intersection", "issuperset", "__and__", "__ge__"):
                watch(owner, method, lambda _, names=(), *rest, kind=kind: _named(kind, names))
            for method in ("__iter__", "__or__", "union"):
                watch(owner, method, lambda *_, kind=kind: [(kind, ANY)])
        watch(BigBang, "update", lambda app, callback, *_: _keys_of(app) if callback == "on_frame" else [])
        yield asked


def _named(kind: Kind, names: object) -> list[tuple[Kind, str]]:
    """An iterator is left alone, since the game still needs it."""
    if type(names) not in (tuple, list, set, frozenset, dict, type({}.keys()), str):
        return [(kind, ANY)]
    assert isinstance(names, Iterable)
    return [(kind, name) for name in sorted(name for name in names if isinstance(name, str))]


def _keys_of(app: BigBang) -> list[tuple[Kind, str]]:
    """A big bang compares plain strings, so its keys are those that its callbacks spell out, or look up in a table."""
    found: list[tuple[Kind, str]] = []
    for callback in filter(None, map(app.callbacks.get, ("on_key", "on_release"))):
        values = []
        if isinstance(callback, FunctionType):
            values = [
                *callback.__code__.co_consts,
                *map(callback.__globals__.get, callback.__code__.co_names),
            ]
        named = [each for value in values for each in _named("key", [value] if type(value) is str else value)]
        found += [each for each in named if each[1] in KEY_NAMES] or [("key", ANY)]
    return found
