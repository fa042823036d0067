"""The command `p3d playground`. `p3d --help` imports this module, so the builder is imported when it runs."""

import argparse
from pathlib import Path

PURPOSE = "make a static site with an editor beside a live picture"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="PATH", default="site", help="a folder, or a .zip file; by default site"
    )


def run(arguments: argparse.Namespace) -> None:
    from p3d_build.playground.site import build

    build(Path(arguments.output).expanduser())
