"""Messages to the page, as js/wire.js reads them: two lengths, JSON, and the arrays that the JSON points to."""

import functools
import json
import struct
from typing import Any

import numpy as np

# Every typed array can start at a multiple of this.
_ALIGNMENT = 8
# numpy works out the name of a dtype anew each time, in Python.
_name_of = functools.cache(lambda dtype: dtype.name)


def pack(message: dict[str, Any]) -> bytes:
    """An array becomes {"$": [type, offset, count]}."""
    pieces: list[bytes] = []
    size = 0

    def placed(array: np.ndarray[Any, Any]) -> dict[str, list[object]]:
        nonlocal size
        place = {"$": [_name_of(array.dtype), size, array.size]}
        pieces.extend([array.tobytes(), bytes(-array.nbytes % _ALIGNMENT)])
        size += array.nbytes + len(pieces[-1])
        return place

    # JSON has no word for what has overflowed. No text of a user's comes this way.
    text = json.dumps(message, separators=(",", ":"), default=placed)
    header = text.replace("Infinity", "1e999").replace("NaN", "0").encode()
    header += b" " * (-len(header) % _ALIGNMENT)
    return b"".join([struct.pack("<II", len(header), size), header, *pieces])
