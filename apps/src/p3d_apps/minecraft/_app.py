"""A game as an app."""

import p3d
from p3d_apps._music import STORE
from p3d_apps.minecraft._game import Game, update
from p3d_apps.minecraft._view import view


def app_of(game: Game) -> p3d.App[Game]:
    return p3d.split3d(
        view,
        update,
        game,
        title="TinyMinecraft",
        size=(1280, 720),
        capture_mouse=lambda game: not game.paused,
        stop=lambda game: game.over,
        keep=["volume"],
        store=STORE,
    )
