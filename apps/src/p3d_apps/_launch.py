"""What the commands of the demos share: their flags, their window, and how they end."""

import argparse
import io
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

import p3d

Model = TypeVar("Model")


class Failure(int):
    """An exit status, with the reason that the menu shows."""

    reason: str

    def __new__(cls, reason: str) -> Self:
        status = super().__new__(cls, 2)
        status.reason = reason
        return status


def parser(command: str, description: str) -> argparse.ArgumentParser:
    """With the flags that `play` reads. A demo adds its own."""
    flags = argparse.ArgumentParser(prog=command, description=description)
    flags.add_argument("--backend", metavar="NAME", help="by default P3D_BACKEND, or the best that works")
    flags.add_argument("--size", metavar="WxH", type=_size, help="in pixels, such as 800x600")
    flags.add_argument("--frames", metavar="N", type=whole(1), help="stop after N frames")
    flags.add_argument("--port", metavar="N", type=whole(0, 65535), help="play in a browser, on this port")
    return flags


def whole(least: int, most: int | None = None) -> Callable[[str], int]:
    """The `type` of a flag that takes a whole number."""

    def number(text: str) -> int:
        if re.fullmatch(r"-?\d+", text) and int(text) >= least and (most is None or int(text) <= most):
            return int(text)
        limits = f"{least} or more" if most is None else f"from {least} to {most}"
        raise argparse.ArgumentTypeError(f"must be a whole number, {limits}, got {text!r}")

    return number


def launch(
    flags: argparse.ArgumentParser, argv: Sequence[str] | None, run: Callable[[argparse.Namespace], object]
) -> int:
    """Call `run` with the flags given, and return the exit status. A user's mistake takes one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The demos print paths, and a console's code page may lack their letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    given = flags.parse_args(argv)
    if given.port is not None:
        if given.backend in ("gl", "software"):
            flags.error(f"--port is for a page, and the backend {given.backend} has a window of its own")
        given.backend = given.backend or "web"
    try:
        run(given)
    except (p3d.P3dError, ValueError, OSError) as error:
        print(f"{flags.prog}: {error}", file=sys.stderr)
        return Failure(str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def play(app: p3d.App[Model], given: argparse.Namespace, *, debug_keys: bool = True) -> Model:
    """In a window, as the flags ask. Returns the last model, or raises `p3d.BackendUnavailable`."""
    options: dict[str, Any] = {} if given.port is None else {"port": given.port}
    return p3d.run_app3d(
        app, backend=given.backend, size=given.size, debug_keys=debug_keys, frames=given.frames, **options
    )


def play_game(app: p3d.App[Model], given: argparse.Namespace, target: str) -> None:
    """As `play`. Where the error suggests `p3d render TARGET`, it also says what the game's `target` is."""
    try:
        play(app, given)
    except p3d.BackendUnavailable as error:
        if "TARGET" not in str(error):
            raise
        raise p3d.BackendUnavailable(
            f"the game needs a window, but {error}. The TARGET of this game is {target}"
        ) from None


def _size(text: str) -> tuple[int, int]:
    if sides := re.fullmatch(r"([1-9]\d*)[xX×]([1-9]\d*)", text):
        return int(sides[1]), int(sides[2])
    raise argparse.ArgumentTypeError(f"must be a width and a height such as 800x600, got {text!r}")
