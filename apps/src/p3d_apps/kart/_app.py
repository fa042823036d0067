"""The game as an app."""

from collections.abc import Mapping

import p3d
from p3d_apps._music import STORE
from p3d_apps.kart._controls import KeySet
from p3d_apps.kart._game import SIZE, Game, new_game, update
from p3d_apps.kart._view import view


def app_of(
    players: int | None = None,
    track: str = "meadow",
    autopilot: bool = False,
    seed: int = 1,
    keys: Mapping[int, KeySet] | None = None,
) -> p3d.App[Game]:
    """At the title screen, or with `players` at the countdown. `keys`, by player, replace the kept ones."""
    game = new_game(players, track, autopilot, seed, keys or {})
    return p3d.split3d(
        view,
        update,
        game,
        title="p3d Kart",
        size=SIZE,
        stop=lambda game: game.quit,
        keep=["volume", "kart_keys"],
        store=STORE,
    )
