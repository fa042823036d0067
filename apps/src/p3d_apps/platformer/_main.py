"""`p3d-platformer`: the game in a window."""

import argparse
import sys
from collections.abc import Sequence

from p3d_apps import _launch
from p3d_apps.platformer._app import app_of
from p3d_apps.platformer._levels import LEVELS


def main(argv: Sequence[str] | None = None) -> int:
    """Run the game, and return the exit status."""
    flags = _launch.parser("p3d-platformer", "Sprocket: run and jump to the gate of each level.")
    flags.add_argument(
        "--level",
        metavar="N",
        type=_launch.whole(1, len(LEVELS)),
        help=f"skip the title screen, and play level 1 to {len(LEVELS)}",
    )
    return _launch.launch(flags, argv, _play)


def _play(given: argparse.Namespace) -> None:
    app = app_of(None if given.level is None else given.level - 1)
    _launch.play_game(app, given, "p3d_apps.platformer:app")


if __name__ == "__main__":
    sys.exit(main())
