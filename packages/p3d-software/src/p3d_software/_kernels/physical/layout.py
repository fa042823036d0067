"""The records that these stages hand to each other."""

from typing import Annotated, Any

from p3d_cpu.records import LANES, Field, Long, Record, Row, Row3
from p3d_software._kernels.layout import BLOCKS, Tile

# Those of a texture of 2²⁰ texels on a side, the largest that is uploaded.
MOST_LEVELS = 21


class Varyings(Record):
    """What is interpolated for the physically based surfaces in a block of pixels, before any map is read."""

    draw: Annotated[Any, Field("i", LANES)]
    color: Row3
    normal: Row3
    tangent: Row3
    handedness: Row
    alpha: Row
    uvs: Annotated[Any, Field("f", 12 * LANES)]
    """For each of the two sets: u and v, their steps in x, and their steps in y."""


class Tap(Record):
    """Where a block of pixels reads one mipmap level. The shares are in 256ths."""

    at: Annotated[Any, Field("i", LANES)]
    """The first of 2×2 texels."""
    across: Annotated[Any, Field("i", LANES)]
    down: Annotated[Any, Field("i", LANES)]
    share: Annotated[Any, Field("i", LANES)]
    """Of this level against the finer ones."""


class Taps(Record):
    """Where a block of pixels reads a map."""

    squared_span: Row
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
