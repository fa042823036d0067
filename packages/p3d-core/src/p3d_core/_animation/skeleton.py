"""A model's tree of nodes, and where its clips put them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from p3d_core._animation.clips import Clip
from p3d_core._animation.transforms import ROTATION, WIDTH, composed, slerp
from p3d_core._geometry.arrays import Array, Doubles, Flags
from p3d_core._geometry.cached import cached_property
from p3d_core._geometry.deformer import Uncached

Moment: TypeAlias = tuple[int, float, int, float, float]
"""The number of a clip and a time in it; the same for a second clip; and the share of the second."""


class Posture(NamedTuple):
    """A skeleton at N moments."""

    worlds: Doubles
    """(K + 1, N, 4, 4): from each node's space to the model's. The last, at −1, is the identity."""
    values: Doubles
    """(N, columns), as in `Skeleton.values`."""


@dataclass(frozen=True, eq=False)
class Skeleton(Uncached):
    """K nodes, which form trees."""

    names: dict[str, int]
    parents: Array
    """(K,), with −1 for a root."""
    matrices: Doubles
    """(K, 3, 4): from each node's space to its parent's, at rest."""
    animated: Array
    """(A,): the nodes whose transforms some clip sets."""
    values: Doubles
    """All that clips can set, at rest: the ten numbers of each animated node, and then morph weights."""
    clips: tuple[Clip, ...]

    @cached_property
    def rest(self) -> Posture:
        worlds = np.tile(np.eye(4), (len(self.parents) + 1, 1, 1))
        worlds[:-1, :3] = self.matrices
        with np.errstate(all="ignore"):
            for nodes in self._levels[1:]:
                worlds[nodes] = worlds[self.parents[nodes]] @ worlds[nodes]
        return Posture(worlds[:, None], self.values[None])

    @cached_property
    def moving(self) -> Flags:
        """(K + 1,): which nodes some clip may move."""
        return self.below(self.animated)

    def below(self, nodes: Array | int) -> Flags:
        """(K + 1,): these nodes and their descendants."""
        found = np.zeros(len(self.parents) + 1, bool)
        found[nodes] = True
        for level in self._levels[1:]:
            found[level] |= found[self.parents[level]]
        return found

    def at(self, moments: Sequence[Moment]) -> Posture:
        table, (start, steps), end = np.array(moments), self._plan, WIDTH * len(self.animated)
        with np.errstate(all="ignore"):
            values = self._sampled(table[:, 0], table[:, 1])
            if len(mixed := np.flatnonzero(table[:, 4])):
                first, shares = values[mixed], table[mixed, 4:]
                second = self._sampled(table[mixed, 2], table[mixed, 3])
                turns = np.arange(end).reshape(-1, WIDTH)[:, ROTATION]
                values[mixed] = first + (second - first) * shares
                values[mixed[:, None, None], turns] = slerp(first[:, turns], second[:, turns], shares)
            worlds = start.repeat(len(table), axis=1)
            own = values[:, :end].reshape(len(table), len(self.animated), WIDTH)
            worlds[self.animated, :, :3] = composed(own.swapaxes(0, 1))
            for nodes, parents in steps:
                worlds[nodes] = worlds.take(parents, axis=0) @ worlds.take(nodes, axis=0)
        return Posture(worlds, values)

    def _sampled(self, clips: Doubles, times: Doubles) -> Doubles:
        values = np.empty((len(times), len(self.values)))
        for clip in set(clips.tolist()):
            rows = clips == clip
            values[rows] = self.clips[int(clip)].sample(times[rows], self.values)
        return values

    @cached_property
    def _levels(self) -> list[Array]:
        """The roots, their children, and so on."""
        children: dict[int, list[int]] = defaultdict(list)
        for node, parent in enumerate(self.parents.tolist()):
            children[parent].append(node)
        levels, nodes = [], children[-1]
        while nodes:
            levels.append(np.array(nodes))
            nodes = [child for node in nodes for child in children[node]]
        return levels

    @cached_property
    def _plan(self) -> tuple[Doubles, list[tuple[Array, Array]]]:
        """World matrices for still nodes and local ones for the others; and those with their parents, by level."""
        start, moving = self.rest.worlds.copy(), np.flatnonzero(self.moving)
        start[moving, 0, :3] = self.matrices[moving]
        levels = [level[self.moving[level]] for level in self._levels[1:]]
        return start, [(nodes, self.parents[nodes]) for nodes in levels if len(nodes)]
