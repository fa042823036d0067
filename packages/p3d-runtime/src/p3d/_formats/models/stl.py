"""STL files, binary or text. Their normals are often wrong, so the order of the corners decides instead."""

import re

import numpy as np

from p3d._formats.models.imported_mesh import BadModel, Indexed, Submesh
from p3d._formats.models.number_parser import (
    Tick,
    not_finite,
    numbers,
    pieces,
    plain_lines,
    quoted,
    word_starts,
)
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d_core._geometry.arrays import Array
from p3d_core._geometry.crease_normals import weld

Z_UP_HEADER = b"p3d STL 1, turned from Y up to Z up"
"""The start of a file that `save` wrote, which is turned back as it is read."""
_HEADER = 84
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("color", "<u2")])
_TEXT_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:solid|facet)", re.IGNORECASE)
# What may follow the last triangle: padding, or a note in words.
_TRAILER = re.compile(rb"[\s\x1a -~]*+\0*+\s*+")
# The first five letters of every line.
_KEYWORDS = (
    b"verte",
    b"facet",
    b"outer",
    b"endlo",
    b"endfa",
    b"solid",
    b"endso",
    b"color",
    b"end s",
    b"end f",
    b"end l",
)


def read_stl(data: bytes, sidecars: SidecarFiles, tick: Tick) -> list[Submesh]:
    count = int.from_bytes(data[_HEADER - 4 : _HEADER], "little")
    # A binary file may begin with "solid" too, but no text is as long as it would then claim to be.
    is_text = (
        _HEADER + count * FACET.itemsize != len(data)
        and _TEXT_START.match(data)
        and b"\0" not in data[:600].rstrip(b"\0")
    )
    corners, colors = (
        (_text(data, tick), None)
        if is_text or data[:2] in (b"\xff\xfe", b"\xfe\xff")
        else _binary(data, count)
    )
    if not len(corners):
        raise BadModel("it has no faces")
    same, numbered = weld(corners), np.arange(len(corners), dtype=np.int32)
    kept = same == numbered
    positions = Indexed(
        corners.compress(kept, axis=0), (kept.cumsum(dtype=np.int32) - 1).take(same).reshape(-1, 3)
    )
    painted = None if colors is None else Indexed(colors[0], colors[1][:, None].repeat(3, axis=1))
    return [Submesh(positions, numbered[: len(corners) // 3].copy(), colors=painted)]


def _binary(data: bytes, count: int) -> tuple[Array, tuple[Array, Array] | None]:
    room = (len(data) - _HEADER) // FACET.itemsize
    if room < 0:
        raise BadModel("it is truncated, or not an STL file: a binary one has a header of 84 bytes")
    if count > room:
        raise BadModel(
            f"it is truncated, or not an STL file: its header claims {count} triangles, but there is room for {room}"
        )
    if count < room and not _TRAILER.fullmatch(data, _HEADER + count * FACET.itemsize):
        # Some exporters never come back to fill in the count.
        if count:
            raise BadModel(f"its header claims {count} triangles, but it holds {room}")
        count = room
    facets = np.frombuffer(data, FACET, count, _HEADER)
    corners = facets["corners"].reshape(-1, 3)
    if bad := not_finite(corners):
        raise BadModel(f"triangle {bad[0] // 3 + 1} has {bad[1]}")
    if data.startswith(Z_UP_HEADER):
        corners = corners[:, [0, 2, 1]] * np.array((1, 1, -1), np.float32)
    return corners, _colors(data[:80], facets["color"])


def _colors(header: bytes, words: Array) -> tuple[Array, Array] | None:
    """Five bits for each of red, green and blue: the colours, and which one each triangle has.

    Magics names the part's colour in the header, and clears the top bit for a triangle's own. VisCAM sets it.
    """
    whole = header.partition(b"COLOR=")[2][:4]
    magics = len(whole) == 4
    if not magics and not (words >> 15).any():
        return None
    if not words.any():
        # The triangles' colours were never filled in, which is likelier than a part painted all in black.
        words = words | 1 << 15
    kinds, which = np.unique(words, return_inverse=True)
    own = (kinds[:, None] >> np.array([0, 5, 10] if magics else [10, 5, 0]) & 31) / 31
    usual = np.frombuffer(whole, np.uint8)[:3] / 255 if magics else 0.8
    colors = np.where((kinds[:, None] >> 15 == 1) != magics, own, usual)
    return np.column_stack([colors, np.ones(len(kinds))]), which


def _text(data: bytes, tick: Tick) -> Array:
    text, found, heads = plain_lines(data, "STL"), [], []
    known = np.array(_KEYWORDS, "S5")
    for first, piece in pieces(text, tick):
        rows = piece.lower().split(b"\n")[:-1]
        starts = np.array(rows, "S5")
        kinds = np.select([starts == keyword for keyword in known], range(len(known)), -1).astype(np.int8)
        for row in np.flatnonzero((kinds < 0) & (starts != b"")).tolist():
            cause = (
                "the file is truncated"
                if first + row >= text.rstrip().count(b"\n") + 1
                else "it is no line of an STL file"
            )
            raise BadModel(f"can't read {quoted(rows[row])}: {cause}", first + row)
        at = np.flatnonzero(kinds == 0)
        points = b"".join([rows[row].removeprefix(b"vertex") + b"\n" for row in at.tolist()])
        lines = at + first
        words, widths = word_starts(points)
        values = numbers(points, len(words), lines)
        if (widths != 3).any():
            raise BadModel(
                "a vertex needs 3 numbers: the file may be truncated", int(lines[(widths != 3).argmax()])
            )
        if bad := not_finite(values.reshape(-1, 3)):
            raise BadModel(f"a vertex has {bad[1]}", int(lines[bad[0]]))
        found.append(values.reshape(-1, 3))
        heads.append(kinds)
    _check_facets(np.concatenate(heads))
    return np.concatenate(found)


def _check_facets(kinds: Array) -> None:
    """`kinds` has the place in `_KEYWORDS` for each line, or −1."""
    facets = np.flatnonzero(kinds == 1)
    vertices = np.flatnonzero(kinds == 0)
    written = np.flatnonzero(kinds >= 0)
    if not len(written):
        raise BadModel("the file is empty")
    if _KEYWORDS[kinds[written[-1]]] not in (b"endso", b"end s"):
        raise BadModel("the file is truncated: it has no endsolid", int(written[-1]) + 1)
    counts = np.diff(vertices.searchsorted(facets), append=len(vertices))
    if (counts != 3).any() or len(vertices) != 3 * len(facets):
        line = facets[(counts != 3).argmax()] if (counts != 3).any() else vertices[0]
        raise BadModel("a facet needs exactly 3 vertices", int(line) + 1)
