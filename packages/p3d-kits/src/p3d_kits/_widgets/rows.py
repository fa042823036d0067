"""`Row`, and the rows that a panel makes of its list of controls."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from p3d_core.checks import describe
from p3d_kits._widgets.control import Control
from p3d_kits._widgets.displays import Label

_LONGEST_TITLE = 30


@dataclass(frozen=True, slots=True)
class Row:
    """Controls side by side in a `Panel`. Where they don't fit, they wrap.

    >>> from p3d_kits import Button
    >>> answers = Row([Button("Yes"), Button("No")])
    """

    controls: Iterable[Control]

    def __post_init__(self) -> None:
        object.__setattr__(self, "controls", _listed("Row", self.controls, (Control,)))


def rows_of(controls: Iterable[Control | Row]) -> list[list[Control]]:
    """A short label at the top becomes the title, unless there are only labels."""
    items = _listed("Panel", controls, (Control, Row))
    rows = [list(item.controls) if isinstance(item, Row) else [item] for item in items]
    match items:
        case [Label(text, title=None) as label, *rest] if len(text) <= _LONGEST_TITLE and "\n" not in text:
            rows[0] = [replace(label, title=any(not isinstance(item, Label) for item in rest))]
    return [row for row in rows if row]


def check_keys(controls: Iterable[Control]) -> None:
    seen = set()
    for key in (control.key for control in controls if control._takes_input):
        if key in seen:
            raise ValueError(f"Panel: two controls are called {key!r}: give one a key of its own, with key=")
        seen.add(key)


def _listed(function: str, controls: Any, kinds: tuple[type, ...]) -> tuple[Any, ...]:
    wanted = "controls must be a list of controls, such as [Label('Hi'), Button('Play')]"
    if isinstance(controls, str) or not isinstance(controls, Iterable):
        raise TypeError(f"{function}: {wanted}, got {describe(controls)}")
    items = tuple(controls)
    for item in items:
        if not isinstance(item, kinds):
            raise TypeError(f"{function}: {wanted}, got {describe(item)} in it")
    return items
