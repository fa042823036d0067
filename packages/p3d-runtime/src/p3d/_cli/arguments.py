"""The commands and their flags."""

import argparse
import ast
import math
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import NoReturn

from p3d._cli.added_commands import add_commands
from p3d._cli.report import UsageError
from p3d_core._app.simulation import MAX_TIME

_TARGET = "a script that has a module-level `app` or runs an app or a big bang, module:name, or a model file"
_MAX_JOBS = 4096
# An option with one of these names would be taken for an argument of `save` or `record`.
_FLAGS = {
    "path": "output",
    "executor": "jobs",
    **{name: name for name in ("backend", "size", "at", "seconds", "fps")},
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    if argv and Path(argv[0]).suffix and not argv[0].startswith("-"):
        raise UsageError(f"a command comes first, such as `p3d run {argv[0]}` (see `p3d --help`)")
    return _parser(argv[0] if argv else None).parse_args(argv)


def _parser(wanted: str | None) -> argparse.ArgumentParser:
    top = _Parser(prog="p3d", description="The 3D playground for Python.")
    top.add_argument("--version", action="version", version=f"p3d {metadata.version('p3d-core')}")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")

    run = command("run", "open a program or a model in a window")
    _add_shared(run)
    run.add_argument("--frames", metavar="N", type=_count, help="stop after N frames")
    run.add_argument("--save-input", metavar="FILE", type=Path, help="write the player's input to a new file")
    run.add_argument("--rewind", action="store_true", help="keep the last minute, to go back through with F8")
    run.add_argument("--watch", action="store_true", help="reload on each save, and keep the model")
    render = command("render", "write a picture of a program or a model, with no window")
    _add_shared(render)
    render.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        help="a .png, .jpg, .webp, .svg or .html file, or a model: .glb or .stl",
    )
    render.add_argument(
        "--at", metavar="S", type=_seconds, help="seconds into the program: 0, or the end of a replay"
    )
    record = command(
        "record", "write a clip of a program, or of a model as it moves or turns, with no window"
    )
    _add_shared(record)
    _add_recording(record)
    command("backends", "list the installed backends, and whether each works here")
    add_commands(command, set(commands.choices), wanted)
    return top


def _add_shared(command: argparse.ArgumentParser) -> None:
    command.add_argument("target", metavar="TARGET", help=_TARGET)
    command.add_argument("--backend", metavar="NAME", help="by default P3D_BACKEND, or the best that works")
    command.add_argument("--size", metavar="WxH", type=_size, help="in pixels, such as 800x600")
    command.add_argument(
        "--clip", metavar="NAME", help="the animation of a model, by its name or its number from 0"
    )
    command.add_argument("--replay", metavar="FILE", type=Path, help="play the input that --save-input wrote")
    command.add_argument(
        "-O",
        dest="options",
        metavar="KEY=VALUE",
        type=_option,
        action="append",
        default=[],
        help="an option of the backend, such as threads=2; may be repeated",
    )


def _add_recording(command: argparse.ArgumentParser) -> None:
    kinds = "a .gif, .webp, .png, .mp4, .html or .wav file, or numbered frames such as frames/%%04d.png"
    command.add_argument("-o", "--output", metavar="FILE", required=True, help=kinds)
    command.add_argument(
        "--seconds",
        metavar="S",
        type=_seconds,
        help="the length of the clip; by default, all of a replay or of a model's animation",
    )
    command.add_argument("--fps", metavar="N", type=float, default=30, help="frames a second, by default 30")
    workers = command.add_mutually_exclusive_group()
    workers.add_argument("--jobs", metavar="N", type=_jobs, help="draw frames in N processes")
    workers.add_argument("--scheduler", metavar="ADDRESS", help="draw frames on a Dask cluster")


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"0*([1-9]\d*)[xX×]0*([1-9]\d*)", text.strip())
    if not sides:
        raise argparse.ArgumentTypeError(f"must be a width and a height such as 800x600, got {text!r}")
    return int(sides[1]), int(sides[2])


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number, 1 or more, got {text!r}")
    return int(text)


def _jobs(text: str) -> int:
    if _count(text) > _MAX_JOBS:
        raise argparse.ArgumentTypeError(f"must be at most {_MAX_JOBS}, got {text!r}")
    return int(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds <= MAX_TIME:
        raise argparse.ArgumentTypeError(f"must be a number of seconds, from 0 to {MAX_TIME:g}, got {text!r}")
    return seconds


def _option(text: str) -> tuple[str, object]:
    """The value is a Python literal, `true`, `false` or `none`; anything else is text."""
    key, equals, value = (piece.strip() for piece in text.partition("="))
    if not (equals and key.isidentifier()):
        raise argparse.ArgumentTypeError(f"must be key=value, such as threads=2, got {text!r}")
    if key in _FLAGS:
        raise argparse.ArgumentTypeError(f"{key} is not an option of the backend: use --{_FLAGS[key]}")
    try:
        return key, ast.literal_eval(value.title() if value.lower() in ("true", "false", "none") else value)
    except (SyntaxError, TypeError, ValueError):
        return key, value
