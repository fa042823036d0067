"""Where a panel and each of its controls stand on a screen."""

import functools
import math
from collections.abc import Hashable
from itertools import accumulate, pairwise
from typing import NamedTuple

import p3d
from p3d_kits._widgets.control import Control
from p3d_kits._widgets.displays import Label
from p3d_kits._widgets.style import Style, Theme, theme_of

# The share of the spare room that is left of the panel, and above it.
ANCHORS = {
    "-".join(filter(None, (row, column))) or "center": (across, down)
    for row, down in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for column, across in (("left", 0.0), ("", 0.5), ("right", 1.0))
}
# The least and the most that a panel's contents make it wide, in ems.
_NARROWEST, _WIDEST = 16, 30


class Contents(NamedTuple):
    """All of a panel that the player's pointer and focus don't change."""

    controls: tuple[Control, ...]
    rows: tuple[int, ...]
    """How many of them are in each row."""
    anchor: str
    style: Style
    width: float | None
    default: Hashable
    repeat: bool


class Box(NamedTuple):
    """Its centre, with Y up, and its size."""

    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return abs(x - self.x) <= self.width / 2 and abs(y - self.y) <= self.height / 2


class Layout(NamedTuple):
    """Before any scrolling. A panel that is taller than its screen starts at the top, and reaches past the bottom."""

    theme: Theme
    card: Box
    boxes: tuple[Box, ...]
    overflow: float
    """How far it can scroll."""


@functools.lru_cache(64)
def layout_of(contents: Contents, screen: p3d.Screen) -> Layout:
    theme, controls = theme_of(contents.style), contents.controls
    margin = min(16, min(screen.width, screen.height) // 40)
    rows = [controls[start:end] for start, end in pairwise(accumulate(contents.rows, initial=0))]
    wanted = contents.width or 2 * theme.padding + _natural_width(theme, rows)
    width = max(
        min(2 * math.ceil(wanted / 2), (screen.width - 2 * margin) // 2 * 2), 2 * theme.padding + theme.row
    )
    inner = width - 2 * theme.padding

    boxes: list[Box] = []
    depth: float = theme.padding
    for line in [line for row in rows for line in _lines(theme, row, inner)]:
        tallest = max(control._height(theme, share) for control, share in line)
        left = -inner / 2
        for _, share in line:
            boxes.append(Box(left + share / 2, -depth - tallest / 2, share, tallest))
            left += share + theme.gap
        depth += tallest + theme.gap
    height = depth - theme.gap + theme.padding

    across, down = ANCHORS[contents.anchor]
    spare = screen.height - 2 * margin - height
    x = screen.left + margin + (screen.width - 2 * margin - width) * across // 1 + width / 2
    top = screen.top - margin - max(spare, 0) * down // 1
    placed = tuple([box._replace(x=box.x + x, y=box.y + top) for box in boxes])
    return Layout(theme, Box(x, top - height / 2, width, height), placed, max(-spare, 0))


def _natural_width(theme: Theme, rows: list[tuple[Control, ...]]) -> float:
    """A label of its own wraps, so that the panel keeps its width as that text changes."""
    needs = [
        sum(control._natural_width(theme) + theme.gap + 2 for control in row) - theme.gap
        for row in rows
        if len(row) > 1 or not isinstance(row[0], Label) or row[0].title
    ]
    return min(max([theme.ems(_NARROWEST), *needs]), theme.ems(_WIDEST))


def _lines(theme: Theme, row: tuple[Control, ...], width: float) -> list[list[tuple[Control, float]]]:
    """Each control with its width: equal shares if they do, else what each needs. What is left over wraps."""
    room = width - theme.gap * (len(row) - 1)
    needs = [math.ceil(control._natural_width(theme)) for control in row]
    if len(row) > 1 and sum(needs) > room:
        half = (len(row) + 1) // 2
        return _lines(theme, row[:half], width) + _lines(theme, row[half:], width)
    if max(needs) <= room // len(row) or len(row) == 1:
        needs = [0] * len(row)
    extra = (room - sum(needs)) / len(row)
    edges = [round(edge) for edge in accumulate([need + extra for need in needs], initial=0)]
    return [[(control, end - start) for control, (start, end) in zip(row, pairwise(edges), strict=True)]]
