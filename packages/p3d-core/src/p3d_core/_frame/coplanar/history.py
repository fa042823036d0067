"""What the last search of a large scene found, so that a change in one corner of a world searches only that corner."""

from collections.abc import Sequence

import numpy as np

from p3d_core._frame.coplanar.bodies import Bodies
from p3d_core._frame.coplanar.conflicts import Conflicts, conflicts_of_pairs
from p3d_core._geometry.arrays import Array

_NO_PAIRS: Array = np.zeros(0, np.int64)


class History:
    def __init__(self) -> None:
        self._places: dict[object, int] = {}
        """Where each set of bodies was in the last scene, by its stamp."""
        self._clear = self._crowded = _NO_PAIRS
        """The pairs of places that were searched, without conflicts and with some."""

    def conflicts(
        self, scene: Sequence[Bodies], sets: Array, ranks: Array, a: Array, b: Array
    ) -> list[Conflicts]:
        """Between bodies `a` and later ones `b`. `sets` and `ranks` have a row for each body of the scene."""
        stamps = [each.stamp for each in scene]
        places = np.array([self._places.get(stamp, -1) for stamp in stamps])
        first, second = places[sets[a]], places[sets[b]]
        # Twins have one stamp, and must not be taken for a set that meets itself.
        seen = (first >= 0) & (second >= 0) & ((first == second) == (sets[a] == sets[b]))
        before = np.where(seen, _pairs(first, second), -1)
        clear, again = np.isin(before, self._clear), np.isin(before, self._crowded)
        found = conflicts_of_pairs(scene, a, b, {"again": again, "new": ~clear & ~again})

        set_of = np.zeros(ranks.max() + 1, np.intp)
        set_of[ranks] = sets
        crowded = np.concatenate([_NO_PAIRS, *[_pairs(set_of[x], set_of[y]) for x, y, _ in found]])
        now = _pairs(sets[a], sets[b])
        self._clear, self._crowded = now[~np.isin(now, crowded)], crowded
        self._places = dict(zip(stamps, range(len(stamps)), strict=True))
        return found


def _pairs(first: Array, second: Array) -> Array:
    codes: Array = first.astype(np.int64) << 31 | second
    return codes
