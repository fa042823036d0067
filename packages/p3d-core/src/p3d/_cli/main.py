"""The `p3d` command."""

import argparse
import warnings
from collections.abc import Sequence

from p3d._cli.arguments import parser
from p3d._cli.report import report, say, show_warning
from p3d._cli.targets import load_target
from p3d._runtime.choice import none_installed
from p3d._runtime.loop import run_window
from p3d._runtime.stills import save
from p3d.backend._discovery import backends

# What a shell reports for a program that Ctrl-C ended.
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 2 for a user's mistake, and 1 for an exception in their code."""
    with warnings.catch_warnings():
        warnings.showwarning = show_warning
        try:
            arguments = parser().parse_args(argv)
            {"run": _run, "render": _render, "backends": _list_backends}[arguments.command](arguments)
        except KeyboardInterrupt:
            return _INTERRUPTED
        except Exception as error:
            return report(error)
    return 0


def _run(arguments: argparse.Namespace) -> None:
    run_window(
        load_target(arguments.target),
        backend=arguments.backend,
        rendering=None,
        title=None,
        size=arguments.size,
        fullscreen=False,
        debug_keys=True,
        frames=arguments.frames,
        options=dict(arguments.options),
    )


def _render(arguments: argparse.Namespace) -> None:
    app, options = load_target(arguments.target), dict(arguments.options)
    save(arguments.output, app, size=arguments.size, backend=arguments.backend, at=arguments.at, **options)


def _list_backends(arguments: argparse.Namespace) -> None:
    listed = backends()
    if not listed:
        say(none_installed())
    for backend in listed:
        state = "available" if backend.available else f"unavailable: {backend.reason}"
        print(backend.name.ljust(max(len(other.name) for other in listed) + 1), *state.splitlines())
