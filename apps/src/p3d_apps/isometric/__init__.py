"""Lantern Isles: gather the lost lights of some floating islands, and carry them to the lighthouse."""

import p3d
from p3d_apps._music import STORE
from p3d_apps.isometric._rules import Game, update
from p3d_apps.isometric._view import view

__all__ = ["app"]

app = p3d.game3d(
    view, update, Game(), title="Lantern Isles", stop=lambda game: game.quit, store=STORE, keep=["volume"]
)
