"""The command `p3d build`. `p3d --help` imports this module, so the builders are imported when they run."""

import argparse
import pkgutil
from pathlib import Path
from typing import NamedTuple

from p3d_build.errors import BuildError

PURPOSE = "make a game into something to give to its players"


class _Kind(NamedTuple):
    builder: str
    """A function that takes the parsed arguments, as `module:name`."""
    output: str
    help: str


# Each is a flag of the command.
_KINDS = {
    "web": _Kind("p3d_build.web:build", "site", "a static site in which the game runs"),
    "app": _Kind("p3d_build.app.build:build", "dist", "a program for this system, which needs no Python"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a script, script.py:name or module:name")
    kinds = parser.add_mutually_exclusive_group(required=True)
    for name, kind in _KINDS.items():
        kinds.add_argument(f"--{name}", dest="kind", action="store_const", const=name, help=kind.help)
    defaults = ", ".join(f"{kind.output} for --{name}" for name, kind in _KINDS.items())
    parser.add_argument(
        "-o", "--output", metavar="PATH", help=f"a folder, or a .zip file; by default {defaults}"
    )
    parser.add_argument(
        "--playground", action="store_true", help="with --web, add a playground that the game's page links to"
    )
    for flag, purpose in [
        ("--include", "also take these files of the game's folder, such as levels or '*.json'"),
        ("--exclude", "leave these files out"),
    ]:
        parser.add_argument(
            flag, metavar="PATTERN", action="append", default=[], help=f"{purpose}; may be repeated"
        )


def run(arguments: argparse.Namespace) -> None:
    if arguments.playground and arguments.kind != "web":
        raise BuildError("a playground is part of a site: give --playground with --web")
    kind = _KINDS[arguments.kind]
    arguments.output = Path(kind.output if arguments.output is None else arguments.output).expanduser()
    pkgutil.resolve_name(kind.builder)(arguments)
