"""Checks a user's `cursor`, and turns it into a standard name or a bitmap for a window."""

import numpy as np

from p3d._assets.loading import LoadedAssets
from p3d._assets.sources import embedded
from p3d_core import checks
from p3d_core._errors import LimitExceeded
from p3d_core._frame.bitmap import Bitmap
from p3d_core._surface.texture import to_texture

_NAMES = (
    *("arrow", "blank", "crosshair", "hand", "ibeam", "move", "not-allowed"),
    *("resize-ew", "resize-ns", "resize-nesw", "resize-nwse"),
)
_MAX_SIDE = 256


def to_cursor(function: str, cursor: object) -> str | Bitmap | None:
    if cursor is None:
        return None
    if isinstance(cursor, str):
        if cursor in _NAMES:
            return Bitmap.of(np.zeros((16, 16, 4), np.uint8)) if cursor == "blank" else cursor
        if embedded(cursor) is None and set(cursor).isdisjoint("./\\"):
            raise ValueError(
                f"{function}: cursor must be an image or one of {', '.join(_NAMES)}, got {cursor!r}"
                + checks.suggestion(cursor.lower(), _NAMES)
            )
    bitmap = LoadedAssets().bitmap(to_texture(function, cursor, "a cursor that is no standard name"))
    height, width = bitmap.pixels.shape[:2]
    if max(width, height) > _MAX_SIDE:
        raise LimitExceeded(f"{function}: cursor is {width}×{height}; the limit is {_MAX_SIDE} pixels a side")
    return bitmap
