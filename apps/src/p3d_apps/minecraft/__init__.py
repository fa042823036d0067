"""TinyMinecraft: an endless world of blocks to walk, dig and build in.

`app` is a new world that touches no save, for `p3d render` and `p3d record`. `main()` plays the world that
saves itself, as `p3d-minecraft` does, for a script to give to `p3d build`.
"""

from typing import TYPE_CHECKING

import p3d

if TYPE_CHECKING:
    from p3d_apps.minecraft._game import Game

__all__ = ["app", "main"]

app: "p3d.App[Game]"


def main() -> None:
    """Play the saved world, and exit with the game's status."""
    from p3d_apps.minecraft import _main

    raise SystemExit(_main.main())


def __getattr__(name: str) -> "p3d.App[Game]":
    # Making a world takes a while, so importing the package does not.
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from p3d_apps.minecraft._app import app_of
    from p3d_apps.minecraft._game import new_game

    globals()[name] = made = app_of(new_game(seed=1))
    return made
