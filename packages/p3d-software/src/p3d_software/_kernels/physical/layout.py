"""The records that these stages hand to each other."""

from typing import Annotated, Any

from p3d_cpu.records import LANES, Field, Long, Record, Row, Row3
from p3d_software._kernels.layout import BLOCKS, MOST_LEVELS, IntRow
from p3d_software._kernels.tile_layout import Tap, Tile


class Varyings(Record):
    """What is interpolated for the physically based surfaces in a block of pixels, before any map is read."""

    draw: IntRow
    color: Row3
    alpha: Row
    normal: Row3
    tangent: Row3
    handedness: Row
    uvs: Annotated[Any, Field("f", 12 * LANES)]
    """For each of the two sets: u and v, their steps in x, and their steps in y."""


class Taps(Record):
    """Where a block of pixels reads a map."""

    squared_span: Row
    found: IntRow
    """Scratch space for the texels of one level."""
    levels: Annotated[Any, Field("i", MOST_LEVELS * Tap.size // 4)]
    """A `Tap` for each level, of which those from `first` to `last` are set."""
    first: Long
    last: Long
    padding: Annotated[Any, Field("q", 6)]


class PbrBuffer(Record):
    """The physically based surfaces in a block of pixels, once their maps are read."""

    color: Row3
    """The emitted light, plus the colour where it is `unlit`. Lighting replaces it with levels from 0 to 255."""
    alpha: Row
    diffuse: Row3
    f0: Row3
    normal: Row3
    smooth_normal: Row3
    """Without the normal map, for shadows."""
    roughness: Row
    occlusion: Row
    transmitted: Row
    depth: Row
    first_taps: Taps
    other_taps: Taps
    unlit: Long
    """A mask."""


class Workspace(Record):
    """One thread's scratch space, which lies WORKSPACE_AT bytes after the start of its `Tile`."""

    awaited: Annotated[Any, Field("i", BLOCKS)]
    """As `Tile.owned`, for the physically based fragments, which are taken out of that."""
    waiting: Annotated[Any, Field("f", (BLOCKS + 1) * Varyings.size // 4)]
    """`Varyings` for each block, and one spare."""
    surface: PbrBuffer


WORKSPACE_AT = -(-Tile.size // (4 * LANES)) * 4 * LANES
