"""The `p3d` command."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from p3d._cli.arguments import parse
from p3d._cli.executors import executor_for
from p3d._cli.overwrite_guard import guarding
from p3d._cli.reloader import watching
from p3d._cli.replay_flags import load_for_window, load_headless
from p3d._cli.report import UsageError, report, say, show_warning
from p3d._cli.set_order import fix_set_order
from p3d._cli.targets import as_typed, clip_number, is_model, load_target
from p3d._formats.models.load import load_model
from p3d._output.recording import record
from p3d._output.render import save
from p3d._plugins.discovery import backends
from p3d._plugins.selection import none_installed
from p3d._runner.loop import run_window
from p3d._runner.model_viewer import playing_app
from p3d._runner.show import orbit_app
from p3d._system.console import tell
from p3d_core._app.apps import App
from p3d_core._app.computer import STEPS_PER_SECOND
from p3d_core._scene.shape3d import Shape3d

# What a shell reports for a program that Ctrl-C ended.
_INTERRUPTED = 130
_NO_LENGTH = "give the length of the clip, such as --seconds 5 (see `p3d record --help`)"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 2 for a user's mistake, and 1 for an exception in their code."""
    with warnings.catch_warnings():
        warnings.showwarning = show_warning
        try:
            arguments = parse(sys.argv[1:] if argv is None else argv)
            if added_command := vars(arguments).pop("added_command", None):
                added_command(arguments)
                return 0
            if getattr(arguments, "clip", None) is not None and not is_model(arguments.target):
                raise UsageError(
                    f"--clip chooses an animation of a model file, which {arguments.target} is not"
                )
            repeats = getattr(arguments, "replay", None) or getattr(arguments, "save_input", None)
            # A caller that passes its own arguments is not a command that could be started again.
            if repeats and argv is None:
                fix_set_order()
            commands = {"run": _run, "render": _render, "record": _record, "backends": _list_backends}
            with guarding(getattr(arguments, "output", None)):
                commands[arguments.command](arguments)
        except KeyboardInterrupt:
            return _INTERRUPTED
        except Exception as error:
            return report(error)
    return 0


def _run(arguments: argparse.Namespace) -> None:
    with watching(arguments.target, arguments.clip) if arguments.watch else nullcontext() as reloader:
        load = reloader.start if reloader else partial(load_target, arguments.target, arguments.clip)
        program, replay_options = load_for_window(arguments, load)
        run_window(
            program,
            watcher=reloader,
            replay_options=replay_options,
            backend=arguments.backend,
            size=arguments.size,
            frames=arguments.frames,
            options=dict(arguments.options),
        )


def _render(arguments: argparse.Namespace) -> None:
    folder, target = Path.cwd(), arguments.target
    app: App[Any]
    if arguments.replay is None and is_model(target):
        model, title, end = load_model(target), Path(target).name, 0.0
        clip = clip_number(model, target, arguments.clip)
        moves = model.clips and (clip is not None or arguments.at)
        app = playing_app(model, clip or 0, title, captions=False) if moves else orbit_app(model, title)
    else:
        app, end = load_headless(arguments.replay, lambda: load_target(target, arguments.clip), arguments.at)
    at, options = end if arguments.at is None else arguments.at, dict(arguments.options)
    output = as_typed(arguments.output, folder)
    save(output, app, size=arguments.size, backend=arguments.backend, at=at, **options)


def _record(arguments: argparse.Namespace) -> None:
    target, seconds, replay = arguments.target, arguments.seconds, arguments.replay
    folder = Path.cwd()
    subject: App[Any] | Shape3d
    if replay is None and is_model(target):
        subject = model = load_model(target)
        clip = clip_number(model, target, arguments.clip) or 0
        if model.clips:
            subject = playing_app(model, clip, Path(target).name, captions=False)
            seconds = (
                max(list(model.clips.values())[clip], 1 / STEPS_PER_SECOND) if seconds is None else seconds
            )
        elif seconds is None:
            raise UsageError(_NO_LENGTH)
    elif replay is None and seconds is None:
        raise UsageError(_NO_LENGTH)
    else:
        subject, end = load_headless(replay, lambda: load_target(target, arguments.clip), seconds)
        # A run that ended before its first step still has a picture.
        seconds = max(end, 1 / STEPS_PER_SECOND) if seconds is None else seconds
    with executor_for(arguments.jobs, arguments.scheduler) as executor:
        record(
            as_typed(arguments.output, folder),
            subject,
            seconds=seconds,
            fps=arguments.fps,
            executor=executor,
            size=arguments.size,
            backend=arguments.backend,
            **dict(arguments.options),
        )


def _list_backends(arguments: argparse.Namespace) -> None:
    listed = backends()
    if not listed:
        say(none_installed())
    for backend in listed:
        state = "available" if backend.available else f"unavailable: {backend.reason}"
        name = backend.name.ljust(max(len(other.name) for other in listed) + 1)
        tell(" ".join([name, *state.splitlines()]))
