"""Sprocket: a wind-up robot runs and jumps across four groups of floating islands.

`app` starts at the title screen, for `p3d run`, `p3d render`, `p3d record` and `p3d build`.
"""

from typing import TYPE_CHECKING

import p3d

if TYPE_CHECKING:
    from p3d_apps.platformer._game import Game

__all__ = ["app"]

app: "p3d.App[Game]"


def __getattr__(name: str) -> "p3d.App[Game]":
    # The game needs the physics engine, which some systems lack, so importing the package does not make it.
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from p3d_apps.platformer._app import app_of

    globals()[name] = made = app_of()
    return made
