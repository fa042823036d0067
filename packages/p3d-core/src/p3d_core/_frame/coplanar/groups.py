"""A cached group as one model, so that it changes layer as a whole."""

import math
from collections.abc import Sequence

import numpy as np

from p3d_core._frame.batching import Part
from p3d_core._frame.coplanar.bodies import boxes_of, common_look, instance_bodies
from p3d_core._frame.coplanar.facets import Facets, joined
from p3d_core._frame.coplanar.models import Model
from p3d_core._geometry import affine
from p3d_core._geometry.cached import cached_property

MAX_PLACED_FACETS = 300_000
"""Copies of one mesh in a cached group are not searched if together they have more facets than this."""


class GroupModel(Model):
    """Parts whose layers among themselves are settled."""

    is_group = True

    def __init__(self, parts: Sequence[Part], two_sided: bool) -> None:
        super().__init__()
        found = [
            (instance_bodies(part, range(len(part.instances.colors)), two_sided), part.layer)
            for part in parts
        ]
        self._members = [(bodies, layer) for bodies, layer in found if bodies]
        self.top = max([layer for _, layer in self._members], default=0)
        self.triangles = sum([each.model.triangles * len(each.ranks) for each, _ in self._members])
        boxes = [each.box for each, _ in self._members]
        if len(boxes) == 1 and math.isfinite(sum(boxes[0])):
            self.box = boxes[0]
            return
        if math.isfinite(sum(map(sum, boxes))):
            centres, halves = np.reshape(boxes, (-1, 2, 3)).transpose(1, 2, 0)
            low, high = centres - halves, centres + halves
        else:
            low, high, _, _ = boxes_of([each for each, _ in self._members])
        good = np.isfinite(high - low).all(axis=0)
        least, most = (
            low.min(axis=1, where=good, initial=np.inf),
            high.max(axis=1, where=good, initial=-np.inf),
        )
        self.box = affine.box_between(least.tolist(), most.tolist())

    @cached_property
    def look(self) -> float:
        return common_look([each for each, _ in self._members])

    def inward(self, two_sided: bool) -> list[bool]:
        return self._sides

    @cached_property
    def _sides(self) -> list[bool]:
        if sum([len(each.ranks) for each, _ in self._members]) > MAX_PLACED_FACETS // 6:
            return [True] * 6
        low, high, inward, errors = boxes_of([each for each, _ in self._members])
        centre, half = np.reshape(self.box, (2, 3, 1))
        flush = np.vstack([centre - low, high - centre]) >= np.vstack([half, half]) - 2 * errors
        sides: list[bool] = (flush & inward).any(axis=1).tolist()
        return sides

    @cached_property
    def facets(self) -> Facets:
        return joined(
            [
                bodies.placed(*np.divmod(np.arange(len(bodies.ranks) * count), count), layer)
                for bodies, layer in self._members
                if 0 < (count := len(bodies.model.starts)) * len(bodies.ranks) <= MAX_PLACED_FACETS
            ]
        )
