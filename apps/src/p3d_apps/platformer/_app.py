"""The game as an app."""

import p3d
from p3d_apps._music import STORE
from p3d_apps.platformer._game import Game, new_game, update
from p3d_apps.platformer._view import view


def app_of(level: int | None = None) -> p3d.App[Game]:
    """At the title screen, or at the start of a level, counted from 0."""
    return p3d.game3d(
        view,
        update,
        new_game(level),
        title="Sprocket",
        size=(1280, 720),
        stop=lambda game: game.screen == "quit",
        store=STORE,
        keep=["volume", "level_times", "level_cogs", "preferences"],
    )
