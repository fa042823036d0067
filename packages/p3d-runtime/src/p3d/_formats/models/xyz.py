"""XYZ point clouds: a line of text for each point, with x, y and z, and perhaps a colour and a normal."""

import re

import numpy as np

from p3d._formats.models import truncation
from p3d._formats.models.imported_marks import marks_submesh
from p3d._formats.models.imported_mesh import BadModel, Submesh
from p3d._formats.models.number_parser import Tick, not_finite, numbers, pieces, plain_lines, word_starts
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d_core._geometry.arrays import Array

# The header ends at a line that starts with two numbers.
_FIRST_ROW = re.compile(
    rb"""^["']?(?:[-+]?[.,]?\d[-+.\de]*|nan)["' \t,;]+(?:[-+]?[.,]?\d|nan).*""", re.I | re.M
)
_NUMBER = re.compile(rb"[-+]?[.\d]+")
_QUOTED_COMMA = re.compile(rb'"[-+.\d]+,\d')
_ATOM = re.compile(rb"\s*\d+[ \t]*\n.*\n[A-Z][a-z]?[ \t]+[-+.\d]")
_COMMENT = re.compile(rb"(?:#|//).*")
_SEPARATORS = bytes.maketrans(b",;\"'", b"    ")
_NAMES = {
    "positions": ["x y z"],
    "colors": ["r g b", "red green blue", "rf gf bf"],
    "normals": ["nx ny nz", "normal_x normal_y normal_z"],
}
_MOST_HEADER_BYTES, _TAIL, _ROWS_SAMPLED = 1 << 16, 1 << 12, 10_000


def read_xyz(data: bytes, sidecars: SidecarFiles, tick: Tick) -> list[Submesh]:
    text = plain_lines(data, "XYZ")
    head = text[:_MOST_HEADER_BYTES]
    if _ATOM.match(head):
        raise BadModel(
            "it lists the atoms of a molecule, but p3d reads XYZ files of points: x, y and z on each line"
        )
    if not (first := _FIRST_ROW.search(head)):
        raise BadModel("it has no points: each needs a line with x, y and z")
    # Where something else parts the numbers, a comma inside one is its decimal point.
    parted = len(first[0].partition(b"#")[0].replace(b";", b" ").split()) >= 3
    decimal_commas, start = parted and not re.search(rb",(?!\d)", first[0]), first.start()
    header = head[:start].split(b"\n")[:-1]
    table, lines = _table(text[start:], len(header), decimal_commas, tick)
    if data[-1:].isdigit() and _looks_cut(data):
        sidecars.warn(
            "may be cut short, and its last point wrong: if it is whole, end its last line with a line feed"
        )
    for line, row in enumerate(header, 1):
        words = row.translate(_SEPARATORS).split()
        if len(words) >= table.shape[1] - 1 and sum(map(bool, map(_NUMBER.fullmatch, words))) >= 2:
            sidecars.warn(f"is shown without line {line}, which is a title or else a damaged point")
    columns = _named_columns(header, table.shape[1]) or _guessed_columns(table, sidecars)
    positions = table[:, columns["positions"]]
    if bad := not_finite(np.nan_to_num(positions, posinf=np.inf, neginf=np.inf)):
        raise BadModel(f"a point has {bad[1]}", int(lines[bad[0]]))
    colors = _colors(table[:, columns["colors"]]) if "colors" in columns else None
    return [
        marks_submesh(positions, None, colors, table[:, columns["normals"]] if "normals" in columns else None)
    ]


def _looks_cut(data: bytes) -> bool:
    rows = [row.split() for row in data[-_TAIL:].translate(_SEPARATORS).splitlines()[1:]]
    *others, last = [row[-1] for row in rows if row] or [b""]
    return truncation.lacks_decimals(last, others)


def _table(text: bytes, skipped: int, decimal_commas: bool, tick: Tick) -> tuple[Array, Array]:
    """The rows, and the line of each."""
    tables, numbered, width = [], [], 0
    for first, piece in pieces(text, tick):
        if b"#" in piece or b"/" in piece:
            piece = _COMMENT.sub(b"", piece)
        if not decimal_commas and (comma := _QUOTED_COMMA.search(piece)):
            line = first + skipped + piece.count(b"\n", 0, comma.start())
            raise BadModel("a number has a comma in it: export plain numbers, with decimal points", line)
        piece = (piece.replace(b",", b".") if decimal_commas else piece).translate(_SEPARATORS)
        starts, widths = word_starts(piece)
        lines = np.arange(len(widths), dtype=np.int32) + first + skipped
        values, lines, widths = numbers(piece, len(starts), lines), lines[widths > 0], widths[widths > 0]
        width = width or int(widths[0])
        if width < 3:
            raise BadModel("a point needs x, y and z", int(lines[0]))
        if (wrong := widths != width).any():
            at = wrong.argmax()
            raise BadModel(f"a point has {widths[at]} numbers, but the first has {width}", int(lines[at]))
        tables.append(values.reshape(-1, width))
        numbered.append(lines)
    return np.concatenate(tables), np.concatenate(numbered)


def _named_columns(header: list[bytes], width: int) -> dict[str, list[int]] | None:
    """From a line that names each column, if there is one."""
    for line in reversed(header):
        plain = re.sub(rb"\(.*?\)|\[.*?\]|[#/]", b"", line).translate(_SEPARATORS)
        names = plain.decode(errors="replace").lower().split()
        found = {
            kind: [names.index(name) for name in spelling.split()]
            for kind, spellings in _NAMES.items()
            for spelling in spellings
            if set(spelling.split()) <= set(names)
        }
        if len(names) == width and "positions" in found:
            return found
    return None


def _guessed_columns(table: Array, sidecars: SidecarFiles) -> dict[str, list[int]]:
    """Three columns that are one long are a normal. Three in the range of colours are a colour."""
    some = table[:: len(table) // _ROWS_SAMPLED + 1]
    some = some[np.isfinite(some).all(axis=1)]
    found, free = {"positions": [0, 1, 2]}, list(range(3, table.shape[1]))

    def triples() -> list[list[int]]:
        return [[k, k + 1, k + 2] for k in free if k + 1 in free and k + 2 in free and len(some)]

    if normals := next((each for each in triples() if _are_normals(some[:, each])), None):
        found["normals"], free = normals, [k for k in free if k not in normals]
    if colors := [each for each in triples() if _are_colors(some[:, each])]:
        # An alpha or an intensity beside them is often the same throughout.
        varied = [each for each in colors if np.ptp(some[:, each], axis=0).all()] or colors
        found["colors"] = varied[0]
        if len(varied) > 1:
            sidecars.warn(
                f"is coloured by its columns {varied[0][0] + 1} to {varied[0][2] + 1}, though others could be the "
                'colour: name them in a first line, such as "x y z intensity r g b"'
            )
    return found


def _are_normals(values: Array) -> bool:
    """Pure red is one long too, so they must also point backwards somewhere, or all one way."""
    lengths = np.linalg.norm(values, axis=1)
    are_units = (np.abs(lengths[lengths > 0] - 1) < 0.02).all()
    return bool(are_units and ((values < 0).any() or (len(values) > 1 and (values == values[0]).all())))


def _are_colors(values: Array) -> bool:
    return bool(
        values.min() >= 0 and (values.max() <= 1 or (values.max() <= 65535 and not (values % 1).any()))
    )


def _colors(values: Array) -> Array:
    """The format leaves the range open, so it is the least usual one that holds the values."""
    values = np.nan_to_num(values, copy=False)
    top = next((top for top in (1, 255) if values.max() <= top), 65535)
    colors = np.full((len(values), 4), 255, np.uint8)
    for channel, column in enumerate(values.T):
        colors[:, channel] = (column * (255 / top) + 0.5).clip(0, 255)
    return colors
