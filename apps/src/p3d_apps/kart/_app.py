"""The game as an app."""

import p3d
from p3d_apps.kart._controls import KEYS, KeySet
from p3d_apps.kart._game import Game, new_game, update
from p3d_apps.kart._view import view


def app_of(
    players: int | None = None,
    track: str = "meadow",
    autopilot: bool = False,
    seed: int = 1,
    keys: tuple[KeySet, ...] = KEYS,
) -> p3d.App[Game]:
    """At the title screen, or with `players` at the countdown."""
    game = new_game(players, track, autopilot, seed, keys)
    return p3d.split3d(view, update, game, title="p3d Kart", size=(1280, 720), stop=lambda game: game.quit)
