"""The command `p3d-isometric`."""

import argparse
import sys
from collections.abc import Sequence

import p3d
from p3d_apps import _launch
from p3d_apps.isometric import app


def main(argv: Sequence[str] | None = None) -> int:
    """Run the game, and return the exit status."""
    flags = _launch.parser(
        "p3d-isometric", "Lantern Isles: gather the lights, and carry them to the lighthouse."
    )
    flags.add_argument(
        "--save", metavar="FILE", help="write a picture, such as isles.svg, and open no window"
    )
    return _launch.launch(flags, argv, _run)


def _run(given: argparse.Namespace) -> None:
    if given.save is None:
        _launch.play_game(app, given, "p3d_apps.isometric:app")
    else:
        p3d.save(given.save, app, size=given.size, backend=given.backend)


if __name__ == "__main__":
    sys.exit(main())
