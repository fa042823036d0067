"""A player's input as JSON Lines: a header, then a line for each step that has events, and for the last."""

import dataclasses
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, get_args

from p3d_core import checks
from p3d_core._app.apps import window_size
from p3d_core._app.big_bang import BigBang
from p3d_core._app.callback_events import MouseCrossing
from p3d_core._app.events import Compose, Input, Tick
from p3d_core._app.kept_values import checked_texts
from p3d_core._app.program import Program
from p3d_core._errors import AssetError, LimitExceeded, P3dWarning

_FORMAT, _VERSION = "p3d-input", 2
_EVENTS = {kind.__name__: kind for kind in (*get_args(Input), MouseCrossing)}
SEEDS = 2**32
_KINDS = {"app": "an app", "big-bang": "a big bang"}
_NOTHING_KEPT: Mapping[str, str] = MappingProxyType({})


class Replay(NamedTuple):
    size: tuple[int, int]
    """The screen before the first step."""
    seed: int
    steps: int
    """How long the run lasted."""
    events: Mapping[int, Sequence[Input]]
    kind: str = "app"
    """Or `"big-bang"`."""
    kept: Mapping[str, str] = _NOTHING_KEPT
    """The JSON of each kept field, as the run began."""

    def check_kind(self, program: Program) -> None:
        if self.kind != kind_of(program):
            raise AssetError(
                f"the replay was saved from {_KINDS[self.kind]}, and this program is {_KINDS[kind_of(program)]}: "
                "give --replay a file that this program saved with --save-input"
            )


def kind_of(program: Program) -> str:
    return "big-bang" if isinstance(program, BigBang) else "app"


def read_replay(path: Path) -> Replay:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise AssetError(f"can't read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AssetError(f"{path}, line {line}: this is not UTF-8 text") from None
    header, steps = None, 0
    events: dict[int, Sequence[Input]] = {}
    for number, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            entry = checks.instance("the line", "its value", json.loads(text), dict, "an object, {...}")
            if header is None:
                header = _header(entry)
                continue
            step, arriving = _step(entry, steps)
        except json.JSONDecodeError as error:
            if header is None or number < len(lines):
                cause = f"this is not JSON ({error.msg}: column {error.colno})"
                raise AssetError(f"{path}, line {number}: {cause}") from None
            message = f"{path}, line {number} is cut off: replaying the {steps:,} steps before it"
            warnings.warn(message, P3dWarning, stacklevel=2)
        except (TypeError, ValueError, OverflowError, RecursionError, LimitExceeded) as error:
            raise AssetError(f"{path}, line {number}: {error}") from None
        else:
            steps = step + 1
            if arriving:
                events[step] = arriving
    if header is None:
        raise AssetError(f"{path} is empty: make it with `p3d run --save-input`")
    # Only a big bang has ticks. With `--watch`, a script may have become one after the header was written.
    ticks = any(isinstance(event, Tick) for arriving in events.values() for event in arriving)
    return header._replace(steps=steps, events=events, kind="big-bang" if ticks else header.kind)


def _header(entry: dict[str, Any]) -> Replay:
    if entry.get("format") != _FORMAT:
        raise ValueError("this is not saved input: make it with `p3d run --save-input`")
    version = checks.whole("the header", "version", entry.get("version"), 1)
    if version > _VERSION:
        raise ValueError(f"the file has version {version}, and this p3d reads up to {_VERSION}: upgrade p3d")
    seed = checks.whole("the header", "seed", entry.get("seed", 0))
    kind = entry.get("kind", "app")
    if kind not in tuple(_KINDS):
        raise ValueError(f'the header: kind must be "app" or "big-bang", got {checks.describe(kind)}')
    kept = checked_texts(
        checks.instance("the header", "kept", entry.get("kept", {}), dict, "an object, {...}")
    )
    return Replay(window_size("the header", entry.get("size")), seed % SEEDS, 0, {}, kind, kept)


def _step(entry: dict[str, Any], earliest: int) -> tuple[int, tuple[Input, ...]]:
    if "step" not in entry or entry.keys() - {"step", "events"}:
        raise ValueError(f'a line has "step" and perhaps "events", got {json.dumps(list(entry))}')
    step = checks.whole("the line", "step", entry["step"])
    if step < earliest:
        raise ValueError(f"steps must rise, but {step} follows {earliest - 1}")
    listed = checks.instance("the line", "events", entry.get("events", []), list, "a list")
    return step, tuple(map(_event, listed))


def _event(entry: object) -> Input:
    fields = dict(checks.instance("the line", "each event", entry, dict, "an object, {...}"))
    name = str(fields.pop("type", None))
    if name not in _EVENTS:
        raise ValueError(f'the "type" of an event is one of {", ".join(_EVENTS)}, got {name!r}')
    known = {field.name: field.default is dataclasses.MISSING for field in dataclasses.fields(_EVENTS[name])}
    if fields.keys() - known.keys() or any(needed and key not in fields for key, needed in known.items()):
        raise ValueError(f"{name} has the fields {json.dumps(list(known))}, got {json.dumps(list(fields))}")
    event: Input = _EVENTS[name](**fields)
    return event


def check_new(path: Path) -> None:
    """A run can't be played a second time, so no file is ever written over."""
    if path.exists():
        raise AssetError(f"{path} already exists: save the input under another name, or delete that file")


class ReplayWriter:
    """Writes each step unbuffered and at once, so that the file is whole wherever the process ends."""

    def __init__(
        self,
        path: Path,
        size: tuple[int, int],
        seed: int,
        kind: str = "app",
        kept: Mapping[str, str] = _NOTHING_KEPT,
    ) -> None:
        self._path = path
        try:
            self._file = path.open("xb", buffering=0)
        except OSError as error:
            raise AssetError(f"can't write {path}: {error.strerror}") from None
        self._header = {"format": _FORMAT, "version": 1, "size": size, "seed": seed}
        if kind != "app":
            self._header |= {"version": 2, "kind": kind}
        if kept:
            self._header |= {"version": 2, "kept": {name: json.loads(text) for name, text in kept.items()}}
        self._kept = [(-1, self._put(0, self._header))]
        """The step and the end of each line that stays. A line with no events gives way to the next."""
        self._last = -1

    def write(self, step: int, events: Sequence[Input]) -> None:
        """A step that was written before replaces itself and all that followed."""
        # An input method may start at any step, and with `--watch` an app may become a big bang.
        # The header's length stays the same.
        if self._header["version"] == 1 and any(isinstance(event, Tick | Compose) for event in events):
            self._header["version"] = 2
            self._put(0, self._header)
        while self._kept[-1][0] >= step:
            self._kept.pop()
        entry: dict[str, object] = {"step": step}
        if events:
            entry["events"] = [{"type": type(one).__name__, **dataclasses.asdict(one)} for one in events]
        end = self._put(self._kept[-1][1], entry, cut=step <= self._last)
        self._last = step
        if events:
            self._kept.append((step, end))

    def _put(self, offset: int, entry: Mapping[str, object], cut: bool = False) -> int:
        line = json.dumps(entry).encode() + b"\n"
        if self._file.closed:
            return offset
        try:
            if cut:
                self._file.truncate(offset)
            self._file.seek(offset)
            # A disk that fills takes part of a line, and reports it only when it is given the rest.
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            # A game in progress is worth more than the rest of its input.
            self.close()
            message = f"can't write {self._path}: {error.strerror}: no more input is saved"
            warnings.warn(message, P3dWarning, stacklevel=2)
        return offset + len(line)

    def close(self) -> None:
        self._file.close()
