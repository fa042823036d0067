"""The `p3d` command."""

import argparse
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from p3d._app.apps import App
from p3d._cli.arguments import parser
from p3d._cli.record import record_command
from p3d._cli.repeating import load_repeating, load_replaying
from p3d._cli.report import report, say, show_warning
from p3d._cli.targets import as_typed, load_target
from p3d._cli.watching import watching
from p3d._runtime.choice import none_installed
from p3d._runtime.loop import Loop, run_window
from p3d._runtime.stills import save
from p3d._runtime.watch import WatchedLoop
from p3d.backend._discovery import backends

# What a shell reports for a program that Ctrl-C ended.
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 2 for a user's mistake, and 1 for an exception in their code."""
    with warnings.catch_warnings():
        warnings.showwarning = show_warning
        try:
            arguments = parser().parse_args(argv)
            {"run": _run, "render": _render, "record": record_command, "backends": _list_backends}[
                arguments.command
            ](arguments)
        except KeyboardInterrupt:
            return _INTERRUPTED
        except Exception as error:
            return report(error)
    return 0


def _run(arguments: argparse.Namespace) -> None:
    if not arguments.watch:
        return _play(arguments, lambda: load_target(arguments.target))
    with watching(arguments.target) as reloader:
        return _play(arguments, reloader.start, partial(WatchedLoop, reloader))


def _play(
    arguments: argparse.Namespace, load: Callable[[], App[Any]], loop: Callable[..., Loop[Any]] = Loop
) -> None:
    app, repeating = load_repeating(arguments, load)
    run_window(
        app,
        loop=loop,
        repeating=repeating,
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
    folder = Path.cwd()
    app, end = load_replaying(arguments.replay, lambda: load_target(arguments.target), arguments.at)
    at, options = end if arguments.at is None else arguments.at, dict(arguments.options)
    output = as_typed(arguments.output, folder)
    save(output, app, size=arguments.size, backend=arguments.backend, at=at, **options)


def _list_backends(arguments: argparse.Namespace) -> None:
    listed = backends()
    if not listed:
        say(none_installed())
    for backend in listed:
        state = "available" if backend.available else f"unavailable: {backend.reason}"
        print(backend.name.ljust(max(len(other.name) for other in listed) + 1), *state.splitlines())
