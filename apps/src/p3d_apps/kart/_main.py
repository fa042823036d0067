"""`p3d-kart`: the race in a window."""

import argparse
import secrets
import sys
from collections.abc import Sequence

import p3d
from p3d_apps import _launch
from p3d_apps.kart._app import app_of
from p3d_apps.kart._controls import KEYS, KeySet, clash
from p3d_apps.kart._courses import COURSES


def main(argv: Sequence[str] | None = None) -> int:
    """Run the game, and return the exit status."""
    flags = _launch.parser(
        "p3d-kart", "A kart race for one to four players. The title screen shows the keys."
    )
    flags.add_argument(
        "--players", metavar="N", type=_launch.whole(1, 4), help="skip the title screen, and race with 1 to 4"
    )
    flags.add_argument("--track", choices=list(COURSES), default="meadow", help="by default meadow")
    flags.add_argument("--autopilot", action="store_true", help="computer drivers take the players' karts")
    flags.add_argument("--seed", metavar="N", type=_launch.whole(0), help="the drivers and the items")
    flags.add_argument(
        "--keys",
        nargs=7,
        action="append",
        default=[],
        metavar=("PLAYER", *(action.upper() for action in KeySet._fields)),
        help="one player's keys, such as: 1 w s a d shift q",
    )
    return _launch.launch(flags, argv, _play)


def _play(given: argparse.Namespace) -> None:
    seed = secrets.randbelow(1_000_000) if given.seed is None else given.seed
    app = app_of(given.players, given.track, given.autopilot, seed, _keys(given.keys))
    _launch.play_game(app, given, "p3d_apps.kart:app")


def _keys(changes: list[list[str]]) -> dict[int, KeySet]:
    """Clashes are looked for last, so that two players can swap."""
    keys = list(KEYS)
    for player, *names in changes:
        if player not in ("1", "2", "3", "4"):
            raise ValueError(f"--keys: the player must be from 1 to 4, got {player!r}")
        try:
            keys[int(player) - 1] = KeySet(*(p3d.KeyDown(name).key for name in names))
        except ValueError as error:
            raise ValueError(f"--keys {player}: {str(error).removeprefix('KeyDown: ')}") from None
    for player, *names in changes:
        for action in range(len(names)):
            if reason := clash(keys, int(player) - 1, action):
                raise ValueError(f"--keys {player}: {reason}")
    return {int(player) - 1: keys[int(player) - 1] for player, *_ in changes}


if __name__ == "__main__":
    sys.exit(main())
