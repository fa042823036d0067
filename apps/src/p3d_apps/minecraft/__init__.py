"""TinyMinecraft: an endless world of blocks to walk, dig and build in.

`app` is a new world that touches no save, for `p3d render` and `p3d record`.
"""

import p3d
from p3d_apps.minecraft._app import app_of
from p3d_apps.minecraft._game import Game, new_game

app: p3d.App[Game]


def __getattr__(name: str) -> p3d.App[Game]:
    # Making a world takes a while, so importing the package does not.
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = made = app_of(new_game(seed=1))
    return made
