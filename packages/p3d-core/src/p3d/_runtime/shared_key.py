"""A letter that traces as F7 does. The game always gets it, and has it to itself if it looks for it."""

from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from typing import Any

from p3d._app.apps import App, Model
from p3d._app.computer import Computer, Keyboard
from p3d._app.keys import Keys


class SharedKey:
    def __init__(self, name: str) -> None:
        self.name = name
        self.claimed = False
        """Whether the game has asked for this key, for any key, or for typed text."""

    def watching(self, app: App[Model]) -> App[Model]:
        """The same app, which sets `claimed` by what it asks of the keyboard."""
        if app.update is None:
            return app
        shared = self

        class WatchedKeys(Keys):
            __slots__ = ()

            def __contains__(self, key: object) -> bool:
                shared.claimed |= key == shared.name
                return super().__contains__(key)

            def __and__(self, other: Set[object], /) -> frozenset[str]:
                shared.claimed |= isinstance(other, Set) and shared.name in other
                return super().__and__(other)

            def __iter__(self) -> Iterator[str]:
                shared.claimed = True
                return super().__iter__()

            def __len__(self) -> int:
                shared.claimed = True
                return super().__len__()

        class WatchedKeyboard(Keyboard):
            def __getattribute__(self, name: str) -> Any:
                shared.claimed |= name == "typed"
                return super().__getattribute__(name)

        def watched(function: Callable[..., Any]) -> Callable[..., Any]:
            def call(computer: Computer, model: Model) -> Any:
                plain = computer.keyboard
                keys, pressed, released = map(WatchedKeys, (plain.keys, plain.pressed, plain.released))
                keyboard = WatchedKeyboard(keys, pressed, released, plain.typed)
                return function(replace(computer, keyboard=keyboard), model)

            return call

        return replace(app, view=watched(app.view), update=watched(app.update))
