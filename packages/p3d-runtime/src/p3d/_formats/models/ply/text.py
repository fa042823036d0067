"""The body of an ASCII PLY file: one row of numbers on each line."""

import functools

import numpy as np

from p3d._formats.models import number_parser
from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.ply.header import Element, Header, Property
from p3d._formats.models.ply.table import Lists, Table, runs
from p3d_core._geometry.arrays import Array

_PIECE = 1 << 14


def read_text(data: bytes, header: Header, tick: number_parser.Tick) -> dict[str, Table]:
    def lines() -> list[bytes]:
        return data[header.end :].rstrip(b"\0\x1a").splitlines()

    @functools.cache
    def row_lines() -> Array:
        return np.flatnonzero([bool(line.strip()) for line in lines()]) + header.lines + 1

    def line_of(first: int, row: int) -> int:
        return int(row_lines()[first + row])

    rows = list(filter(bytes.strip, lines()))
    tables, first = {}, 0
    for element in header.elements:
        if not element.count or not element.properties:
            continue
        if element.count > len(rows) - first:
            cause = f"{element.claim} on line {element.line}, but only {len(rows) - first} rows are left"
            raise BadModel(f"the file is truncated: {cause}", header.lines + len(lines()))
        table = tables[element.name] = Table(element, functools.partial(line_of, first))
        found, whole = [], all(item.dtype.kind != "f" for item in element.properties)
        for start in range(first, first + element.count, _PIECE):
            end = min(start + _PIECE, first + element.count)
            found.append(number_parser.row_numbers(rows[start:end], row_lines, start, whole))
            # As objects, the lines take several times the room of the file.
            rows[start:end] = [b""] * (end - start)
            tick(end / len(rows))
        numbers, widths = map(np.concatenate, zip(*found, strict=True))
        del found
        _fill(table, numbers, widths)
        first += element.count
    if first < len(rows):
        raise BadModel("there are more rows than the header claims: fix its counts", line_of(first, 0))
    return tables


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
    # Some programs write other values after a face's lists than they declare. The lists are sound, as they fit.
    properties, surplus = table.element.properties, ends - cursor
    if (
        properties[0].length is not None
        and properties[-1].length is None
        and surplus.min() == surplus.max() > 0
    ):
        table.scalars, table.is_untidy = {}, True
    else:
        check_widths(cursor < ends, "many")


def _layout(element: Element) -> str:
    def name(item: Property) -> str:
        return item.name if item.length is None else f"a count and that many {item.name}"

    return f"the header's {', '.join(map(name, element.properties))}"
