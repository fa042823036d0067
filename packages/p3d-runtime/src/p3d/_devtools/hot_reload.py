"""What the runner asks of `--watch`, which loads a program again as it is edited."""

from typing import NamedTuple, Protocol

from p3d_core._app.program import GameState


class Failure(NamedTuple):
    place: str
    """The file and line, if they are known."""
    code: str
    message: str


class Watcher(Protocol):
    failure: Failure | None
    """While there is one, the game stands still, and none of its code is called."""

    def reloaded(self, state: GameState) -> GameState | None:
        """Called in each frame. If files were saved, it returns the same state in the new program."""

    def fail(self, error: Exception) -> None:
        """Report an error in the program, and hold it until the next save."""
