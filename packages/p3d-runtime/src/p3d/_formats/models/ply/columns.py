"""The properties of a PLY element that belong together, such as a colour's, under any of their spellings."""

import numpy as np

from p3d._formats.models.ply.table import Table
from p3d_core._geometry.arrays import Array

_COLORS = ["red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b"]
_ALPHAS = ["alpha", "diffuse_alpha", "a"]
NORMALS = ["nx ny nz", "normal_x normal_y normal_z"]
LARGEST = float(np.finfo(np.float32).max)


def columns_of(
    table: Table, spellings: list[str], dtype: type[np.generic] | None = np.float64
) -> tuple[list[str], Array] | None:
    """Their names and values. With no `dtype`, they keep the file's."""
    for names in map(str.split, spellings):
        if all(name in table.scalars for name in names):
            return names, np.stack([table.scalars[name] for name in names], axis=1, dtype=dtype)
    return None


def finite_columns(table: Table, spellings: list[str], used: Array) -> Array | None:
    """Columns, with 0 in the rows that nothing uses: scanners mark the points that they missed with NaN."""
    found = columns_of(table, spellings)
    if found is None:
        return None
    names, values = found
    values[~used] = 0
    valid = abs(values) <= LARGEST
    if not valid.all():
        row, column = np.argwhere(~valid)[0]
        value = "NaN" if np.isnan(values[row, column]) else f"{values[row, column]:g}"
        raise table.error(int(row), f"has {value} for {names[column]}, which must be a finite 32-bit number")
    return values


def row_colors(table: Table, used: Array) -> Array | None:
    rgb, alpha = _levels(table, _COLORS, used), _levels(table, _ALPHAS, used)
    if rgb is None:
        return None
    # An alpha of 0 throughout was never filled in.
    return np.hstack([rgb, alpha if alpha is not None and alpha.any() else np.ones((len(rgb), 1))])


def _levels(table: Table, spellings: list[str], used: Array) -> Array | None:
    """Colour channels from 0 to 1."""
    found, values = columns_of(table, spellings), finite_columns(table, spellings, used)
    if found is None or values is None:
        return None
    dtype = next(item.dtype for item in table.element.properties if item.name == found[0][0])
    # The format leaves the range open, so it is the least usual one that holds the values.
    tops = (1, 255) if dtype.kind == "f" else (255,) if dtype.itemsize == 1 else (255, 65535)
    top = next((top for top in tops if values.max() <= top + 0.5), tops[-1])
    wrong = (values < -0.5) | (values > top + 0.5)
    if dtype.kind != "f":
        wrong |= values != np.floor(values)
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        wanted = f"{'' if dtype.kind == 'f' else 'a whole number '}from 0 to {top}"
        raise table.error(
            int(row), f"has {values[row, column]:g} for {found[0][column]}: it must be {wanted}"
        )
    return (values / top).clip(0, 1)
