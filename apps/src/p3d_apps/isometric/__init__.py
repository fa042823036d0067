"""Lantern Isles: gather the lost lights of some floating islands, and carry them to the lighthouse."""

import p3d
from p3d_apps.isometric._rules import Game, update
from p3d_apps.isometric._view import view

__all__ = ["app"]

app = p3d.game3d(view, update, Game(), title="Lantern Isles")
