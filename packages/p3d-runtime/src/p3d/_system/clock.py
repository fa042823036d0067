"""The clock of the game loop, which tests and benchmarks replace."""

from typing import Protocol


class Clock(Protocol):
    """The part of the module `time` that the loop uses."""

    def perf_counter(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...
