"""What a window needs of the way to its page: a server and its sockets, or the messages of a browser's worker."""

from typing import Protocol

from p3d_web._messages import Report

# Enough for 60 frames a second over a round trip of 50 ms.
MOST_IN_FLIGHT = 3


class Link(Protocol):
    """The way to one page, for one window. `PageConnection` says what each member means."""

    greeting: object
    failure: str
    ended_at: float | None
    left: bool

    @property
    def has_room(self) -> bool: ...

    @property
    def is_reading(self) -> bool: ...

    def send(self, message: bytes | str) -> None: ...

    def take(self) -> list[Report]: ...

    def ask(self, message: bytes, size: int, seconds: float) -> bytearray | None: ...


class Transport(Protocol):
    """It gives a window its links. `Server` says what each member means."""

    address: str

    @property
    def link(self) -> Link | None: ...

    def begin(self, greeting: object) -> None: ...

    def end(self, error: str = "") -> None: ...
