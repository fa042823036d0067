"""`p3d-minecraft`: the game in a window, with a world that saves itself."""

import argparse
import contextlib
import secrets
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import platformdirs

from p3d_apps import _launch
from p3d_apps.minecraft._app import app_of
from p3d_apps.minecraft._format import SEEDS, SaveError
from p3d_apps.minecraft._game import new_game
from p3d_apps.minecraft._saves import Autosave, open_world

_ENDINGS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


def main(argv: Sequence[str] | None = None) -> int:
    """Run the game, and return the exit status."""
    flags = _launch.parser("p3d-minecraft", "An endless world of blocks. Escape opens its menu.")
    flags.add_argument(
        "--seed", metavar="N", type=_launch.whole(*SEEDS), help="the land; each seed has a world of its own"
    )
    flags.add_argument(
        "--world", metavar="PATH", type=Path, help="the world's file, by default in your data folder"
    )
    return _launch.launch(flags, argv, _play)


def _play(given: argparse.Namespace) -> None:
    name = "default.world" if given.seed is None else f"seed-{given.seed}.world"
    path = given.world or platformdirs.user_data_path("p3d", appauthor=False) / "minecraft" / name
    with open_world(path) as world:
        if world.saved is None:
            game = new_game(secrets.randbelow(1_000_000) if given.seed is None else given.seed)
        elif given.seed in (None, world.saved.seed):
            game = world.saved.game()
        else:
            raise SaveError(
                f"{world.path} has the seed {world.saved.seed}, not {given.seed}: "
                "leave out --seed to play it, or choose another --world"
            )
        autosave = Autosave(app_of(game), world)
        try:
            with _handling(_leave):
                _launch.play_game(autosave.app, given, "p3d_apps.minecraft:app")
        finally:
            # An impatient second Ctrl-C must not cut the last save short.
            with _handling(signal.SIG_IGN):
                autosave.close()
    print(f"The world of seed {game.land.seed} is saved in {world.path}")


def _leave(number: int, frame: object) -> NoReturn:
    raise SystemExit(128 + number)


@contextlib.contextmanager
def _handling(handler: Callable[[int, Any], object] | signal.Handlers) -> Iterator[None]:
    # What was ignored stays ignored, as `nohup` wants.
    before = {n: signal.signal(n, handler) for n in _ENDINGS if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


if __name__ == "__main__":
    sys.exit(main())
