"""Maps as people type them."""

import textwrap
from collections.abc import Container

from p3d_kits._isometric.paths import Cell

_GAPS = " ."


def symbols(text: str, legend: Container[str]) -> dict[Cell, str]:
    """The symbol at each cell. Rows and columns count from the first line with any, and the shared indent."""
    if not isinstance(text, str):
        raise TypeError(f"TileMap: text must be a string with a line for each row, got {type(text).__name__}")
    lines = [line.rstrip() for line in text.removeprefix("\ufeff").splitlines()]
    rows = [(number, line) for number, line in enumerate(lines, 1) if line]
    written = "\n".join(line for _, line in rows)
    indent = (len(written) - len(textwrap.dedent(written))) // max(len(rows), 1)
    found = {}
    for number, line in rows:
        for column, symbol in enumerate(line[indent:]):
            if symbol in legend:
                found[column, number - rows[0][0]] = symbol
            elif symbol not in _GAPS:
                raise ValueError(
                    f"TileMap: {symbol!r} at line {number}, column {indent + column + 1} is not in the legend: "
                    "add it, or write '.' for a gap"
                )
    if not found:
        raise ValueError("TileMap: the text has no tiles")
    return found
