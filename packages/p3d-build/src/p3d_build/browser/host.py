"""The worker's JavaScript as Python sees it, and the way to the page that it offers to a window."""

import json
from typing import Protocol

from p3d_web._messages import Drawn, Report, parse
from p3d_web._transport import MOST_IN_FLIGHT


class Host(Protocol):
    """`host` in page/worker.js."""

    hidden: bool
    """Whether the page is out of sight."""
    leaving: bool
    """Set when the page may be about to close. Python clears it."""
    stopping: bool
    """Whether the page has asked the script to end."""
    touch: bool
    """Whether the page wants on-screen controls."""

    def begin(self, greeting: str) -> None:
        """Open a window. What the page has reported for the last one is dropped."""

    def send(self, message: bytes | str) -> None: ...

    def take(self) -> str:
        """The next message of the page, or `""`."""

    def store(self) -> None:
        """Start to copy the files that have changed to the browser's storage."""

    def show_controls(self, layout: str) -> None:
        """The JSON of a layout from touch_layout.py."""

    def warn(self, text: str) -> None:
        """Tell the page of a fault that the game outlives."""


class WorkerLink:
    """The `Transport` of one window, and its only `Link`: a worker ends with its page."""

    address, left = "", False
    failure = "a game that runs in the page can't read its own pixels"
    ended_at: float | None = None
    greeting: object = None

    def __init__(self, host: Host) -> None:
        self._host, self._in_flight = host, 0

    @property
    def link(self) -> "WorkerLink":
        return self

    @property
    def has_room(self) -> bool:
        return self._in_flight < MOST_IN_FLIGHT

    @property
    def is_reading(self) -> bool:
        return True

    def begin(self, greeting: object) -> None:
        self.greeting = greeting
        self._host.begin(json.dumps(greeting))

    def end(self, error: str = "") -> None:
        """An error is shown only if it also ends the script."""
        self._host.send(json.dumps({"ended": ""}))

    def send(self, message: bytes | str) -> None:
        self._in_flight += isinstance(message, bytes)
        self._host.send(message)

    def take(self) -> list[Report]:
        reports = [report for text in iter(self._host.take, "") for report in parse(text)]
        self._in_flight -= sum(report.frames for report in reports if isinstance(report, Drawn))
        return [report for report in reports if not isinstance(report, Drawn)]

    def ask(self, message: bytes, size: int, seconds: float) -> None:
        return None
