"""An endless grid of blocks, stored and drawn in chunks."""

import copy
import itertools
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import p3d
from p3d_core.checks import flag, whole, within
from p3d_kits._collision import checked_reach
from p3d_kits._values import levels, vector
from p3d_kits._voxels.blocks import BRIGHTEST, MOST_KINDS, Block, Palette
from p3d_kits._voxels.cells import Cell, VoxelHit, checked_cell, overlaps, touching
from p3d_kits._voxels.lighting import Lighting, scene_light
from p3d_kits._voxels.mesher import Meshes, chunk_shapes

# A longer ray is first cut to where there are chunks.
_SHORT_RAY = 256


class Voxels:
    """Blocks by number: 0 is air, and k is `blocks[k - 1]`. The cell (x, y, z) reaches to (x + 1, y + 1, z + 1).

    Keep it in the model, and change it in place. Corners beside other blocks are darkened by `occlusion`, and
    what lies under a roof in its own chunk by the factor `shade`. Below `floor`, everything counts as block 1.
    With `light`, in place of `shade`, the light of the sky and of lamps spreads through the cells.

    >>> world = Voxels([Block(p3d.brown, top=p3d.green), Block(p3d.gray)])
    >>> world.fill((-8, -1, -8), (8, 0, 8), 1)
    >>> world[0, 0, 0] = 2
    >>> world.cast(p3d.Ray((0.5, 9, 0.5), (0, -1, 0))).cell
    (0, 0, 0)
    >>> picture = p3d.render(world.shape(), size=(64, 48))
    """

    def __init__(
        self,
        blocks: Sequence[Block],
        *,
        chunk: Sequence[int] = (16, 16, 16),
        occlusion: bool = True,
        shade: float = 1,
        floor: int | None = None,
        light: bool = False,
    ) -> None:
        self._blocks = tuple(blocks)
        if not 0 < len(self._blocks) <= MOST_KINDS or not all(
            isinstance(each, Block) for each in self._blocks
        ):
            raise ValueError(f"Voxels: blocks must be 1 to {MOST_KINDS} of Block, such as [Block(p3d.green)]")
        self._size = checked_cell("Voxels", "chunk", chunk)
        if min(self._size) < 1:
            raise ValueError(f"Voxels: each side of chunk must be 1 or more, got {self._size}")
        shade = within("Voxels", "shade", shade, 0, 1)
        if flag("Voxels", "light", light) and shade < 1:
            raise ValueError("Voxels: light=True darkens what is under a roof by itself, so leave out shade")
        floor = None if floor is None else whole("Voxels", "floor", floor, -sys.maxsize)
        self._palette, self._look, self._floor = Palette(self._blocks), (occlusion, shade), floor
        self._chunks: dict[Cell, NDArray[np.uint8]] = {}
        self._shapes: dict[Cell, p3d.Shape3d] = {}
        self._meshes: dict[Cell, Meshes] = {}
        """They outlast a chunk's shape when only translucent blocks change, as when water flows."""
        self._lighting = Lighting(self._palette, self._size) if light else None

    def __deepcopy__(self, memo: object) -> Self:
        # An edit replaces a chunk's array, so copies can share them.
        other = copy.copy(self)
        other._chunks, other._shapes = dict(self._chunks), dict(self._shapes)
        other._meshes = dict(self._meshes)
        other._lighting = self._lighting and self._lighting.copy()
        return other

    @property
    def chunks(self) -> Mapping[Cell, NDArray[np.uint8]]:
        """Read-only arrays, indexed [x, y, z], under their first cell ÷ `chunk`."""
        return MappingProxyType(self._chunks)

    def __getitem__(self, cell: Sequence[float]) -> int:
        """The block at a cell, or at any point."""
        try:
            x, y, z = map(math.floor, cell)
        except (TypeError, ValueError, OverflowError):
            # Checked only now, as a ray asks for many cells.
            vector("Voxels", "a cell", cell)
            raise
        if self._floor is not None and y < self._floor:
            return 1
        wide, high, deep = self._size
        blocks = self._chunks.get((x // wide, y // high, z // deep))
        return 0 if blocks is None else blocks.item(x % wide, y % high, z % deep)

    def __setitem__(self, cell: Sequence[float], block: int) -> None:
        """Set the block at a cell, or at any point."""
        x, y, z = map(math.floor, vector("Voxels", "a cell", cell))
        self._paste("Voxels", (x, y, z), np.full((1, 1, 1), _block("Voxels", "a block", block)))

    def fill(self, low: Sequence[int], high: Sequence[int], block: int) -> None:
        """Set all cells from `low` up to, but not including, `high`."""
        first = checked_cell("Voxels.fill", "low", low)
        shape = np.subtract(checked_cell("Voxels.fill", "high", high), first).clip(0)
        self._paste("Voxels.fill", first, np.broadcast_to(_block("Voxels.fill", "block", block), shape))

    def paste(self, low: Sequence[int], blocks: ArrayLike) -> None:
        """Copy in an array of block numbers, indexed [x, y, z], with its first at the cell `low`.

        Where it is masked, the cells stay as they are.
        """
        given, first = np.asarray(np.ma.filled(blocks, 0)), checked_cell("Voxels.paste", "low", low)
        if given.ndim != 3 or given.dtype.kind not in "iub":
            raise TypeError(
                f"Voxels.paste: blocks must be whole numbers, indexed [x, y, z], got {given.dtype} {given.shape}"
            )
        mask = np.ma.getmaskarray(np.ma.asarray(blocks))
        self._paste("Voxels.paste", first, given, mask if mask.any() else None)

    def _paste(
        self, function: str, first: Cell, given: NDArray[Any], mask: NDArray[Any] | None = None
    ) -> None:
        if not given.size:
            return
        if given.min() < 0 or given.max() > len(self._blocks):
            wrong = given.min() if given.min() < 0 else given.max()
            raise ValueError(
                f"{function}: there is no block {wrong}: they run from 0 (air) to {len(self._blocks)}"
            )
        for key, inside, outside in overlaps(first, given.shape, self._size):
            old = self._chunks.get(key)
            part = given[outside]
            if old is not None and mask is not None:
                part = np.where(mask[outside], old[inside], part)
            if old is not None and np.array_equal(old[inside], part):
                continue
            new = self._chunks[key] = np.zeros(self._size, np.uint8) if old is None else old.copy()
            new[inside] = part
            new.flags.writeable = False
            if self._lighting:
                self._lighting.note(key, old, new)
            low = [at + span.start for at, span in zip(first, outside, strict=True)]
            textured = old is None or self._palette.textures_differ(old[inside], new[inside])
            self._forget(touching(low, part.shape, self._size), textured)

    def read(self, low: Sequence[int], high: Sequence[int]) -> NDArray[np.uint8]:
        """A new array of the cells from `low` up to, but not including, `high`."""
        first = checked_cell("Voxels.read", "low", low)
        found = np.zeros(
            [max(b - a, 0) for a, b in zip(first, checked_cell("Voxels.read", "high", high), strict=True)],
            np.uint8,
        )
        for key, inside, outside in overlaps(first, found.shape, self._size):
            if (blocks := self._chunks.get(key)) is not None:
                found[outside] = blocks[inside]
        if self._floor is not None:
            found[:, : max(self._floor - first[1], 0)] = 1
        return found

    def drop(self, key: Cell) -> None:
        """Free the chunk with this key in `chunks`. It turns to air."""
        key = checked_cell("Voxels.drop", "key", key)
        if (old := self._chunks.pop(key, None)) is not None:
            self._forget(touching(self._first(key), self._size, self._size))
            if self._lighting:
                self._lighting.note(key, old, None)

    def shape(self, keys: Iterable[Cell] | None = None, *, daylight: Any = None) -> p3d.Shape3d:
        """All `chunks`, or those with these keys. Only what edits have touched is meshed again.

        With `light=True`, the shape brings its own `ambient` light in place of the default sun. That has the colour
        `daylight`, which is white unless given, and may change in every frame.
        """
        keys = list(self._chunks if keys is None else keys)
        if not self._lighting:
            if daylight is not None:
                raise ValueError("Voxels.shape: daylight needs Voxels(blocks, light=True)")
            return p3d.group3d([self._shapes.get(key) or self._meshed(key) for key in keys])
        color = p3d.white if daylight is None else levels("Voxels.shape", daylight, "daylight")
        (day, lights), shown = scene_light(color[:3]), set(keys)
        self._forget(self._lighting.relit(self.read, shown))
        idle = all(key in self._shapes or key not in self._chunks for key in keys)
        self._forget(self._lighting.drifted(shown, day, most=int(idle)))
        return p3d.group3d([*[self._shapes.get(key) or self._meshed(key, day) for key in keys], lights])

    def light_at(self, cell: Sequence[float]) -> tuple[int, int]:
        """The levels of the sky's light and of the lamps' at a cell or any point, each from 0 to 15."""
        low = np.floor(vector("Voxels.light_at", "cell", cell)).astype(np.int64)
        if not self._lighting:
            raise ValueError("Voxels.light_at needs Voxels(blocks, light=True)")
        return divmod(int(self._lighting.levels(self.read, low, low + 1).item()), BRIGHTEST + 1)

    def boxes_in(self, low: Sequence[float], high: Sequence[float]) -> list[tuple[Cell, Cell]]:
        """The lowest and highest corner of each solid block that touches a box. Characters collide with these."""
        low, high = vector("Voxels.boxes_in", "low", low), vector("Voxels.boxes_in", "high", high)
        spans = [range(math.ceil(a) - 1, math.floor(b) + 1) for a, b in zip(low, high, strict=True)]
        solid = self._palette.solid
        return [
            ((x, y, z), (x + 1, y + 1, z + 1))
            for x, y, z in itertools.product(*spans)
            if solid[self[x, y, z]]
        ]

    def cast(self, ray: p3d.Ray, within: float = math.inf) -> VoxelHit | None:
        """The first solid block along a ray, found cell by cell (a DDA), so that no corner is missed."""
        within = checked_reach("Voxels.cast", ray, within)
        origin, direction = ray
        cell, normal, distance = [math.floor(each) for each in origin], [0.0, 0.0, 0.0], 0.0
        within = within if within <= _SHORT_RAY else min(within, self._max_distance(ray))
        while distance <= within:
            if self._palette.solid[block := self[cell]]:
                return VoxelHit(
                    origin + direction * distance,
                    p3d.Vec3(*normal),
                    distance,
                    (cell[0], cell[1], cell[2]),
                    block,
                )
            distance, axis = min(
                ((cell[k] + (way > 0) - origin[k]) / way + 0.0, k) for k, way in enumerate(direction) if way
            )
            step, normal = 1 if direction[axis] > 0 else -1, [0.0, 0.0, 0.0]
            cell[axis], normal[axis] = cell[axis] + step, float(-step)
        return None

    def _max_distance(self, ray: p3d.Ray) -> float:
        """A distance beyond which the ray meets nothing."""
        if self._floor is not None and ray.direction.y < -1e-3:
            return max((self._floor - 1 - ray.origin.y) / ray.direction.y, 0)
        corners = (np.array([(0, 0, 0), *self._chunks]) + np.greater(ray.direction, 0)) * self._size
        return max(float(((corners - ray.origin) @ ray.direction).max()), 0)

    def _first(self, key: Cell) -> list[int]:
        return [k * size for k, size in zip(key, self._size, strict=True)]

    def _forget(self, keys: Iterable[Cell], textured: bool = True) -> None:
        for key in keys:
            self._shapes.pop(key, None)
            if textured:
                self._meshes.pop(key, None)

    def _meshed(self, key: Cell, daylight: tuple[float, ...] = ()) -> p3d.Shape3d:
        if key not in self._chunks:
            return p3d.group3d([])
        first = self._first(key)
        padded = self.read(
            [each - 1 for each in first], [a + b + 1 for a, b in zip(first, self._size, strict=True)]
        )
        kept = self._meshes.get(key, {})
        light = (
            self._lighting.of_chunk(self.read, key, None if kept else daylight) if self._lighting else None
        )
        meshes = self._meshes[key] = chunk_shapes(padded, self._palette, kept, *self._look, light)
        shape = self._shapes[key] = p3d.cached3d([*meshes.values()]).move(*first)
        return shape


def _block(function: str, name: str, value: object) -> int:
    """`True` is block 1. `_paste` checks the range."""
    return int(value) if isinstance(value, bool) else whole(function, name, value, -sys.maxsize)
