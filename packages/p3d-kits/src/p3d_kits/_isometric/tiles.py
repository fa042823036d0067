"""Stepped ground, from text."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

import p3d
from p3d_core.checks import finite
from p3d_kits._collision import Box, BoxWorld
from p3d_kits._isometric.paths import SIDES, Cell, shortest
from p3d_kits._isometric.text import symbols
from p3d_kits._values import levels, limit, rgba

# How far the colour of a top reaches down its sides.
_RIM = 0.12
# Every other top is this bright, so that tiles can be counted.
_CHECKER = 0.955


@dataclass(frozen=True)
class Tile:
    """A kind of ground, with its top at Y = `height`. `side` colours its cliffs; no path enters a `blocked` one.

    >>> legend = {"g": Tile(0.5, p3d.green, side=p3d.brown), "~": Tile(0, p3d.light_blue, blocked=True)}
    >>> shore = TileMap("gg~~", legend)
    """

    height: float = 0
    color: Any = p3d.green
    _: KW_ONLY
    side: Any = None
    blocked: bool = False

    def __post_init__(self) -> None:
        finite("Tile", "height", self.height)
        object.__setattr__(self, "color", levels("Tile", self.color))
        object.__setattr__(self, "side", self.color if self.side is None else levels("Tile", self.side))


class TileMap(Mapping[Cell, Tile]):
    """Ground from text, with a `Tile` in the `legend` for each character. It never changes: make another.

    It maps each cell (column, row) to its tile, a unit square centred on X = column, Z = row. A space or a dot
    is a gap, unless the legend has it. Cliffs go down to Y = `base`: by default, half a unit below the lowest top.

    >>> ground = TileMap('''
    ...     aab
    ...     a.b
    ... ''', {"a": Tile(0), "b": Tile(0.5, p3d.gray)})
    >>> ground[2, 1].height, (1, 1) in ground
    (0.5, False)
    >>> picture = p3d.render(ground.shape(), size=(64, 48))
    """

    def __init__(self, text: str, legend: Mapping[str, Tile], *, base: float | None = None) -> None:
        if not isinstance(legend, Mapping):
            raise TypeError(
                f"TileMap: legend must be a dict such as {{'a': Tile()}}, got a {type(legend).__name__}"
            )
        for symbol, tile in legend.items():
            if not (isinstance(symbol, str) and len(symbol) == 1 and isinstance(tile, Tile)):
                raise TypeError(
                    f"TileMap: legend must map single characters to Tiles, got {symbol!r}: {tile!r}"
                )
        self._symbols = symbols(text, legend)
        self._tiles = {cell: legend[symbol] for cell, symbol in self._symbols.items()}
        lowest = min(tile.height for tile in self._tiles.values())
        self._base = lowest - 0.5 if base is None else finite("TileMap", "base", base)
        if self._base >= lowest:
            raise ValueError(f"TileMap: base must be below the lowest tile ({lowest:g}), got {base}")

    def __getitem__(self, cell: Cell) -> Tile:
        return self._tiles[cell]

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._tiles)

    def __len__(self) -> int:
        return len(self._tiles)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TileMap):
            return super().__eq__(other)
        return (self._base, self._symbols, self._tiles) == (other._base, other._symbols, other._tiles)

    def __hash__(self) -> int:
        return hash(frozenset(self._symbols.items()))

    def find(self, symbol: str) -> list[Cell]:
        """The cells that were written with this character, in reading order.

        >>> TileMap("a@a@", {"a": Tile(), "@": Tile()}).find("@")
        [(1, 0), (3, 0)]
        """
        return [cell for cell, written in self._symbols.items() if written == symbol]

    def top(self, cell: Cell) -> p3d.Vec3:
        """The middle of a tile's top, where things stand.

        >>> tree = p3d.cone(p3d.green, 0.4, 1).move_y(0.5).move(*TileMap("aa", {"a": Tile(2)}).top((1, 0)))
        """
        x, z = self._cell("top", "cell", cell)
        return p3d.Vec3(float(x), float(self[x, z].height), float(z))

    def shape(self) -> p3d.Shape3d:
        """The tops, faintly chequered, and as much of each side as no neighbour hides. It is built once."""
        return self._shape

    def pick(self, camera: p3d.Camera, screen: p3d.Screen, x: float, y: float) -> p3d.Hit | None:
        """The ground that shows at a point of the screen. The hit's `tag` is the cell; on a cliff, `normal.y` is 0.

        >>> ground = TileMap("ab", {"a": Tile(0), "b": Tile(1)})
        >>> ground.pick(p3d.camera((6, 6, 5), (1, 1, 0)), p3d.Screen(800, 600), 0, 0).tag
        (1, 0)
        """
        return self._columns.cast(p3d.ray_at(camera, screen, x, y))

    def path(
        self,
        start: Cell,
        goal: Cell,
        *,
        climb: float = 0.5,
        drop: float | None = None,
        diagonals: bool = False,
        avoid: Container[Cell] = (),
    ) -> list[Cell] | None:
        """The cells of a shortest walk, from `start` to `goal` with both, or `None` if there is no way.

        A step rises by `climb` at most, and falls by `drop` (by default the same). It enters no gap, no blocked
        tile and no cell in `avoid`. A diagonal step needs both ways round its corner to be open.

        >>> TileMap("a#a\\naaa", {"a": Tile(0), "#": Tile(2)}).path((0, 0), (2, 0))
        [(0, 0), (0, 1), (1, 1), (2, 1), (2, 0)]
        """
        climb = limit("TileMap.path", "climb", climb)
        fall = climb if drop is None else limit("TileMap.path", "drop", drop)

        def can_step(here: Cell, there: Cell) -> bool:
            tile = self._tiles.get(there)
            if tile is None or tile.blocked or there in avoid:
                return False
            # Heights such as 3 × 0.1 are not exact.
            return -fall - 1e-9 <= tile.height - self._tiles[here].height <= climb + 1e-9

        return shortest(self._cell("path", "start", start), _pair("path", "goal", goal), can_step, diagonals)

    def _cell(self, method: str, name: str, cell: Cell) -> Cell:
        if _pair(method, name, cell) not in self._tiles:
            raise ValueError(f"TileMap.{method}: {name} must be the (column, row) of a tile, got {cell!r}")
        return int(cell[0]), int(cell[1])

    @cached_property
    def _columns(self) -> BoxWorld:
        return BoxWorld(
            Box((x - 0.5, self._base, z - 0.5), (x + 0.5, tile.height, z + 0.5), None, (x, z))
            for (x, z), tile in self.items()
        )

    @cached_property
    def _shape(self) -> p3d.Shape3d:
        colors, quads = zip(*(face for cell in self for face in self._faces(*cell)), strict=True)
        faces = np.arange(4 * len(quads)).reshape(-1, 4)
        tints = np.repeat(np.array(colors, np.uint8), 4, axis=0)
        return p3d.mesh(p3d.white, np.reshape(quads, (-1, 3)), faces, colors=tints, smooth=False)

    def _faces(self, x: int, z: int) -> Iterator[tuple[Any, list[tuple[float, float, float]]]]:
        tile = self[x, z]
        color = rgba(tile.color)
        if (x + z) % 2:
            color = (*[round(level * _CHECKER) for level in color[:3]], color[3])
        yield color, [(x + (dx + dz) / 2, tile.height, z + (dz - dx) / 2) for dx, dz in SIDES[::-1]]
        for dx, dz in SIDES:
            floor = beside.height if (beside := self.get((x + dx, z + dz))) else self._base
            rim = floor if tile.side == tile.color else max(floor, tile.height - _RIM)
            ax, az, bx, bz = x + (dx - dz) / 2, z + (dz + dx) / 2, x + (dx + dz) / 2, z + (dz - dx) / 2
            for paint, low, high in ((color, rim, tile.height), (rgba(tile.side), floor, rim)):
                if low < high:
                    yield paint, [(ax, low, az), (bx, low, bz), (bx, high, bz), (ax, high, az)]


def _pair(method: str, name: str, cell: Any) -> Cell:
    try:
        column, row = cell
        if column % 1 == 0 and row % 1 == 0:
            return int(column), int(row)
    except (TypeError, ValueError):
        pass
    raise TypeError(f"TileMap.{method}: {name} must be two whole numbers, (column, row), got {cell!r}")
