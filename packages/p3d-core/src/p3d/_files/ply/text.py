"""The body of an ASCII PLY file: one row of numbers on each line."""

import functools
import itertools

import numpy as np

from p3d._files.parts import BadModel
from p3d._files.ply.header import Element, Header, Property
from p3d._files.ply.table import Lists, Table, row_of, runs
from p3d._files.words import NUMBER, Tick, quoted
from p3d._geometry.arrays import Array

_PIECE = 1 << 14


def read_text(data: bytes, header: Header, tick: Tick) -> dict[str, Table]:
    def lines() -> list[bytes]:
        return data[header.end :].rstrip(b"\0\x1a").splitlines()

    def line_of(first: int, row: int) -> int:
        numbers = (number for number, line in enumerate(lines(), header.lines + 1) if line.strip())
        return next(itertools.islice(numbers, first + row, None))

    rows = list(filter(bytes.strip, lines()))
    tables, first = {}, 0
    for element in header.elements:
        if not element.count or not element.properties:
            continue
        if element.count > len(rows) - first:
            cause = f"{element.claim} on line {element.line}, but only {len(rows) - first} rows are left"
            raise BadModel(f"the file is truncated: {cause}", header.lines + len(lines()))
        table = tables[element.name] = Table(element, functools.partial(line_of, first))
        found = []
        for start in range(first, first + element.count, _PIECE):
            end = min(start + _PIECE, first + element.count)
            found.append(_numbers(table, rows[start:end], start - first))
            # As objects, the lines take several times the room of the file.
            rows[start:end] = [b""] * (end - start)
            tick(end / len(rows))
        numbers, widths = map(np.concatenate, zip(*found, strict=True))
        del found
        _fill(table, numbers, widths)
        first += element.count
    if first < len(rows):
        raise BadModel("there are more rows than the header claims: mend its counts", line_of(first, 0))
    return tables


def _numbers(table: Table, rows: list[bytes], first: int) -> tuple[Array, Array]:
    """Every number, end to end, and how many each row has. `first` is the number of the first row."""
    whole = all(item.dtype.kind != "f" for item in table.element.properties)
    try:
        grid = np.loadtxt(rows, np.int64 if whole else np.float64, comments=None, ndmin=2, encoding="ascii")
    except ValueError:
        pass
    else:
        if len(grid) == len(rows):
            return grid.ravel(), np.full(len(rows), grid.shape[1])
    # The rows differ in length, or one is damaged.
    words = b" ".join(rows).split()
    widths = np.fromiter(map(len, map(bytes.split, rows)), np.intp, len(rows))
    try:
        numbers = np.loadtxt(words, comments=None, ndmin=1, encoding="ascii")
        if numbers.shape == (len(words),):
            return numbers, widths
    except ValueError:
        pass
    at, word = next((at, word) for at, word in enumerate(words) if not NUMBER.fullmatch(word))
    comma = NUMBER.fullmatch(word.replace(b",", b"."))
    cause = "with a decimal comma: export it with decimal points" if comma else "which is not a number"
    raise table.error(first + row_of(widths, at), f"has {quoted(word)}, {cause}")


def _fill(table: Table, numbers: Array, widths: Array) -> None:
    ends = widths.cumsum()
    cursor = ends - widths

    def check_widths(wrong: Array, amount: str) -> None:
        if wrong.any():
            row = int(wrong.argmax())
            raise table.error(row, f"has {widths[row]} values, too {amount} for {_layout(table.element)}")

    for item in table.element.properties:
        check_widths(cursor >= ends, "few")
        column, cursor = numbers[cursor], cursor + 1
        if item.length is None:
            table.scalars[item.name] = column
            continue
        bad = ~(column >= 0) | (column != np.floor(column))
        if bad.any():
            raise table.error(int(bad.argmax()), f"has a list whose length is {column[bad][0]:g}")
        check_widths(column > ends - cursor, "few")
        lengths = column.astype(np.intp)
        table.lists[item.name] = Lists(numbers[runs(cursor, lengths)], lengths)
        cursor += lengths
    check_widths(cursor < ends, "many")


def _layout(element: Element) -> str:
    def name(item: Property) -> str:
        return item.name if item.length is None else f"a count and that many {item.name}"

    return f"the header's {', '.join(map(name, element.properties))}"
