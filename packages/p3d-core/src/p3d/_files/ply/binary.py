"""The body of a binary PLY file: rows of packed numbers, end to end."""

from typing import Any

import numpy as np

from p3d._files.parts import BadModel
from p3d._files.ply.header import Header
from p3d._files.ply.table import Lists, Table, runs
from p3d._geometry.arrays import Array


def read_binary(data: bytes, header: Header) -> dict[str, Table]:
    tables, offset = {}, header.end
    for element in header.elements:
        if not element.count or not element.properties:
            continue
        least = sum(
            (item.dtype if item.length is None else item.length).itemsize for item in element.properties
        )
        if element.count * least > len(data) - offset:
            raise BadModel(f"the file is truncated: {element.claim}, but {len(data) - offset} bytes are left")
        table = tables[element.name] = Table(element)
        cursor = _row_starts(table, data, offset)
        for item in element.properties:
            if item.length is None:
                table.scalars[item.name] = _gather(data, item.dtype, cursor)
                cursor += item.dtype.itemsize
            else:
                lengths = _gather(data, item.length, cursor).astype(np.intp)
                cursor += item.length.itemsize
                items = _gather(data, item.dtype, runs(cursor, lengths, item.dtype.itemsize))
                table.lists[item.name] = Lists(items, lengths)
                cursor += lengths * item.dtype.itemsize
        offset = int(cursor[-1])
    if data[offset:].strip(b"\0\r\n "):
        extra = f"{len(data) - offset} bytes more than the header claims"
        raise BadModel(f"there are {extra}: its counts or types are wrong, or the file was copied as text")
    return tables


def _gather(data: bytes, dtype: np.dtype[Any], offsets: Array) -> Array:
    at_every_byte: Array = np.ndarray((len(data) - dtype.itemsize + 1,), dtype, data, strides=(1,))
    return at_every_byte[offsets].astype(dtype.newbyteorder("="), copy=False)


def _row_starts(table: Table, data: bytes, offset: int) -> Array:
    """The offset of each row. All of every row is inside `data`."""
    size = int(_walk(table, data, offset, 1)[1]) - offset
    end = offset + size * table.element.count
    if end <= len(data) and _all_like_the_first(table, data, starts := np.arange(offset, end, size)):
        return starts
    return _walk(table, data, offset, table.element.count)[:-1]


def _all_like_the_first(table: Table, data: bytes, starts: Array) -> bool:
    inside = 0
    for item in table.element.properties:
        if item.length is None:
            inside += item.dtype.itemsize
            continue
        lengths = _gather(data, item.length, starts + inside)
        if (lengths != lengths[0]).any():
            return False
        inside += item.length.itemsize + int(lengths[0]) * item.dtype.itemsize
    return True


def _walk(table: Table, data: bytes, offset: int, count: int) -> Array:
    """The offsets of `count` rows and of their end, one by one, as each depends on the lists before it."""
    layout = [
        (item.dtype.itemsize, 0, False, False)
        if item.length is None
        else (item.dtype.itemsize, item.length.itemsize, item.length.str[0] == ">", item.length.kind == "i")
        for item in table.element.properties
    ]
    starts = np.empty(count + 1, np.intp)
    for row in range(count):
        starts[row] = offset
        for size, head, big, signed in layout:
            length = 1
            if head:
                length = int.from_bytes(
                    data[offset : offset + head], "big" if big else "little", signed=signed
                )
                if length < 0:
                    raise table.error(row, f"has a list whose length is {length}")
            offset += head + length * size
        if offset > len(data):
            raise BadModel(f"the file is truncated: {table.element.claim}, but it ends after {row}")
    starts[count] = offset
    return starts
