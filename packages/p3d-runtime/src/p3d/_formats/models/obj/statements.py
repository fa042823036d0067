"""The statements of an OBJ file, as tables."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.number_parser import Tick, numbers, pieces, plain_lines, quoted, word_starts
from p3d_core._geometry.arrays import Array

_CONTINUED = re.compile(rb"^(?!usemtl|mtllib|[og]\s)[a-z](?:[^#\n]*\\[ \t]*\n)+.*", re.MULTILINE)
# A comment; or NaN or infinity, as programs on Windows print them.
_COMMENT = re.compile(rb"(1\.#(?:IND|[QS]NAN|INF)\d*)|#.*")
_POLYPAINT = re.compile(rb"\n#MRGB ((?:[0-9a-fA-F]{8})+)")
# Each list's keyword, its name, and the fewest and most numbers that are read of a row.
LISTS = ((b"v", "vertex", 3, 7), (b"vt", "texture coordinate", 1, 2), (b"vn", "normal", 3, 3))


class Rows(NamedTuple):
    values: Array
    """As wide as the longest row, and 0 after the end of a shorter one."""
    widths: Array
    lines: Array


class Faces(NamedTuple):
    indices: Array
    """(corners, 3): of the vertex, the texture coordinate and the normal, as written; 0 for none."""
    counts: Array
    lines: Array


@dataclass
class Statements:
    lists: list[Rows] = field(default_factory=list)
    faces: Faces | None = None
    marks: list[Faces] = field(default_factory=list)
    """Those of `p`, and those of `l`."""
    libraries: list[str] = field(default_factory=list)
    materials: list[tuple[int, str]] = field(default_factory=list)
    """The line and the name of each `usemtl`."""
    smoothing: list[tuple[int, str]] = field(default_factory=list)
    """The line and the group of each `s`."""
    free_form: bool = False
    ends_in_index: bool = False
    """Whether the file's last byte is a digit of its last face."""
    polypaint: bytes = b""
    """ZBrush's mask, red, green and blue for each vertex, which it writes in comments."""


def read_statements(data: bytes, tick: Tick) -> Statements:
    text, found = plain_lines(data, "OBJ"), Statements()
    if b"\\" in text:
        # The line feeds move to the end, so that later lines keep their numbers.
        text = _CONTINUED.sub(
            lambda run: re.sub(rb"\\[ \t]*\n", b" ", run[0]) + b"\n" * run[0].count(b"\n"), text
        )
    lists: list[list[Rows]] = [[], [], []]
    faces: list[Faces] = []
    marks: list[list[Faces]] = [[], []]
    for first, piece in pieces(text, tick):
        lines = _Lines(piece, first)
        for rows, (keyword, name, fewest, most) in zip(lists, LISTS, strict=True):
            rows.append(_rows(*lines.take(keyword), name, fewest, most))
        faces.append(_faces(*lines.take(b"f")))
        marks[0].append(_faces(*lines.take(b"p"), "a `p` has no vertex", 1))
        marks[1].append(_faces(*lines.take(b"l"), "a line has fewer than 2 vertices", 2))
        for line, statement in lines.rest():
            _note(found, statement, line)
    for rows in lists:
        widest = max(each.values.shape[1] for each in rows)
        padded = [
            each._replace(values=np.pad(each.values, [(0, 0), (0, widest - each.values.shape[1])]))
            for each in rows
        ]
        found.lists.append(Rows(*map(np.concatenate, zip(*padded, strict=True))))
    found.faces, *found.marks = (
        Faces(*map(np.concatenate, zip(*each, strict=True))) for each in (faces, *marks)
    )
    found.polypaint = bytes.fromhex(b"".join(_POLYPAINT.findall(text)).decode())
    found.ends_in_index = _check_end(text)
    return found


def _check_end(text: bytes) -> bool:
    """OBJ has no mark at its end, but a last face with no line feed often shows that it was cut.

    Returns whether the file ends in an index, which may have lost some digits.
    """
    last, comment, _ = text[text.rfind(b"\n", 0, -1) + 1 : -1].partition(b"#")
    keyword, *corners = last.split() or [b""]
    forms = {(corner.count(b"/"), corner.endswith(b"/")) for corner in corners}
    if keyword == b"f" and len(forms) > 1:
        raise BadModel("the file is cut short, in the middle of a face", text.count(b"\n"))
    return keyword == b"f" and not comment and last[-1:].isdigit()


class _Lines:
    def __init__(self, text: bytes, first: int) -> None:
        self._text, self._first = text, first
        self._codes = np.frombuffer(bytearray(text + b"\n\n"), np.uint8)
        self._ends = np.flatnonzero(self._codes[:-2] == ord("\n")) + 1
        self._starts = np.append(0, self._ends[:-1])
        self._heads = [self._codes[self._starts + k] for k in range(3)]
        self._left = (self._heads[0] != ord("\n")) & (self._heads[0] != ord("#"))

    def take(self, keyword: bytes) -> tuple[bytes, Array]:
        """The lines with this keyword, without it and their comments; and their numbers."""
        chosen = self._heads[len(keyword)] <= ord(" ")
        for head, letter in zip(self._heads, keyword, strict=False):
            chosen &= head == letter
        rows = np.flatnonzero(chosen)
        if not len(rows):
            return b"", rows
        self._left &= ~chosen
        for k in range(len(keyword)):
            self._codes[self._starts[rows] + k] = ord(" ")
        run, among = self._codes[self._starts[rows[0]] : self._ends[rows[-1]]], slice(rows[0], rows[-1] + 1)
        if len(rows) < rows[-1] + 1 - rows[0]:
            run = run[chosen[among].repeat(self._ends[among] - self._starts[among])]
        text = run.tobytes()
        if b"#" in text:
            text = _COMMENT.sub(lambda found: b"nan" if found[1] else b"", text)
        return text, rows + self._first

    def rest(self) -> list[tuple[int, bytes]]:
        spans = zip(
            np.flatnonzero(self._left).tolist(),
            self._starts[self._left].tolist(),
            self._ends[self._left].tolist(),
            strict=True,
        )
        return [(self._first + row, self._text[start:end]) for row, start, end in spans]


def _rows(text: bytes, lines: Array, name: str, fewest: int, most: int) -> Rows:
    starts, widths = word_starts(text)
    flat = numbers(text, len(starts), lines)
    if (widths < fewest).any():
        raise BadModel(f"a {name} has fewer than {fewest} numbers", int(lines[(widths < fewest).argmax()]))
    if len(widths) and (widths == widths[0]).all():
        values = flat.reshape(len(widths), -1)[:, :most]
    else:
        columns = np.arange(min(widths.max(initial=fewest), most))
        values = flat.take((widths.cumsum() - widths)[:, None] + columns, mode="clip")
        values = np.where(columns < widths[:, None], values, 0)
    return Rows(values, widths.clip(0, 99).astype(np.uint8), lines.astype(np.int32))


def _faces(
    text: bytes, lines: Array, too_few: str = "a face has fewer than 3 vertices", fewest: int = 3
) -> Faces:
    slashed = b"/" in text
    if slashed:
        text = (
            text.replace(b"//", b"/0/").replace(b"\t", b" ").replace(b"/ ", b"/0 ").replace(b"/\n", b"/0\n")
        )
    starts, counts = word_starts(text)
    if (counts < fewest).any():
        raise BadModel(f"{too_few}: the file may be cut short", int(lines[(counts < fewest).argmax()]))
    indices = np.zeros((len(starts), 3), np.int32)
    if not slashed:
        indices[:, 0] = _in_range(numbers(text, len(starts), lines, whole=True))
        return Faces(indices, counts.astype(np.int32), lines.astype(np.int32))
    slashes = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("/"))
    widths = np.diff(slashes.searchsorted(starts), append=len(slashes)) + 1
    flat = _in_range(numbers(text.replace(b"/", b" "), int(widths.sum()), lines, whole=True))
    if widths.max() > 3:
        raise BadModel(
            "a corner of a face has more than 3 indices", int(lines.repeat(counts)[widths.argmax()])
        )
    indices[np.arange(3) < widths[:, None]] = flat
    return Faces(indices, counts.astype(np.int32), lines.astype(np.int32))


def _in_range(indices: Array) -> Array:
    """What int32 can't hold stays too large for any file."""
    return indices.clip(-(2**31) + 1, 2**31 - 1)


def _note(found: Statements, statement: bytes, line: int) -> None:
    keyword, *rest = statement.split(None, 1) or [b"blank"]
    name = b"".join(rest).strip().decode(errors="surrogateescape")
    if keyword == b"usemtl":
        found.materials.append((line, name))
    elif keyword == b"mtllib":
        found.libraries.append(name)
    elif keyword == b"s":
        found.smoothing.append((line, name.partition("#")[0].strip().lower()))
    elif keyword == b"surf":
        found.free_form = True
    elif not re.fullmatch(rb"(?!(?:v[tn]?|f)(?:\d|$))[a-z_]\w*", keyword, re.IGNORECASE):
        # Passing over it could shift every later index.
        raise BadModel(f"{quoted(statement.strip())} is no statement of an OBJ file", line)
