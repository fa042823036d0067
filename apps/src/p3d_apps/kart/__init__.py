"""A kart race for one to four players on a split screen.

`app` starts at the title screen, for `p3d run`, `p3d render` and `p3d record`.
"""

from typing import TYPE_CHECKING

import p3d

if TYPE_CHECKING:
    from p3d_apps.kart._game import Game

__all__ = ["app"]

app: "p3d.App[Game]"


def __getattr__(name: str) -> "p3d.App[Game]":
    # Making the models takes a while, so importing the package does not.
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from p3d_apps.kart._app import app_of

    globals()[name] = made = app_of()
    return made
