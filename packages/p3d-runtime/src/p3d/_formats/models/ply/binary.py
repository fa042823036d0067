"""The body of a binary PLY file: rows of packed numbers, end to end."""

from typing import Any

import numpy as np

from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.number_parser import Tick
from p3d._formats.models.ply.header import Header
from p3d._formats.models.ply.table import Lists, Table, runs
from p3d_core._geometry.arrays import Array


def read_binary(data: bytes, header: Header, tick: Tick) -> dict[str, Table]:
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
        offset = _read_alike(table, data, offset, tick) or _read_varied(table, data, offset, tick)
        tick(offset / len(data))
    if data[offset:].strip(b"\0\r\n "):
        extra = f"{len(data) - offset} bytes more than the header claims"
        raise BadModel(f"there are {extra}: its counts or types are wrong, or the file was copied as text")
    return tables


def _gather(data: bytes, dtype: np.dtype[Any], offsets: Array) -> Array:
    at_every_byte: Array = np.ndarray((len(data) - dtype.itemsize + 1,), dtype, data, strides=(1,))
    return at_every_byte[offsets].astype(dtype.newbyteorder("="), copy=False)


def _read_alike(table: Table, data: bytes, offset: int, tick: Tick) -> int | None:
    """Reads the rows and gives their end, if each list is as long as the first row's. Columns are then strided."""
    count, size = table.element.count, int(_walk(table, data, offset, 1, tick)[1]) - offset
    end = offset + size * count
    if end > len(data):
        return None

    def columns(dtype: np.dtype[Any], width: int) -> Array:
        nonlocal offset
        # A row's run of bytes is copied sooner than its numbers, which may not be aligned.
        found: Array = np.ndarray(count, f"V{width * dtype.itemsize}", data, offset, (size,))
        offset += width * dtype.itemsize
        values = found.copy().view(dtype) if width else np.empty(0, dtype)
        return values.astype(dtype.newbyteorder("="), copy=False)

    for item in table.element.properties:
        if item.length is None:
            table.scalars[item.name] = columns(item.dtype, 1)
            continue
        lengths = columns(item.length, 1)
        if (lengths != lengths[0]).any():
            return None
        width = int(lengths[0])
        table.lists[item.name] = Lists(columns(item.dtype, width), np.broadcast_to(np.intp(width), count))
    return end


def _read_varied(table: Table, data: bytes, offset: int, tick: Tick) -> int:
    cursor = _walk(table, data, offset, table.element.count, tick)[:-1]
    for item in table.element.properties:
        if item.length is None:
            table.scalars[item.name] = _gather(data, item.dtype, cursor)
            cursor += item.dtype.itemsize
        else:
            lengths = _gather(data, item.length, cursor).astype(np.intp)
            cursor += item.length.itemsize
            items = _gather(data, item.dtype, runs(cursor, lengths, item.dtype.itemsize))
            table.lists[item.name] = Lists(items, lengths)
            cursor += lengths * item.dtype.itemsize
    return int(cursor[-1])


def _walk(table: Table, data: bytes, offset: int, count: int, tick: Tick) -> Array:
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
        if not row % 50_000:
            tick(offset / len(data))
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
