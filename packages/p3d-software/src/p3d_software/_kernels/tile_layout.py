"""The records that stay within a tile."""

from typing import Annotated, Any

from p3d_cpu.records import (
    LANES,
    Double,
    Field,
    Float,
    Int,
    Long,
    Record,
    Row,
    Row3,
)
from p3d_cpu.shading import Light
from p3d_software._kernels.layout import (
    BLOCKS,
    CELL,
    EDGE_CHAINS,
    LAMP_BINS,
    LAYERS,
    MOST_FRAGMENTS,
    MOST_LIGHTS,
    MOST_LINKED,
    MOST_PACKETS,
    MOST_TAPS,
    SLICES,
    TILE,
    TILE_PIXELS,
    IntRow,
)


class Setups(Record):
    """16 triangles, field by field, as they lie in a tile. Places are measured from each one's first block."""

    edges: Annotated[Any, Field("i", 12 * LANES)]
    """For each edge: its function, the steps in x and y, and the most that it gains within a block."""
    depth: Row3
    lead: Row
    """The most that the depth gains within a block."""
    across: Row
    down: Row
    """From the triangle's first corner to its first block."""
    wide: IntRow
    high: IntRow
    """To its last column and row."""
    at: IntRow
    record: IntRow


class Patch(Record):
    """4×4 blocks, with a triangle's edge functions and depth at the first pixel of each."""

    edges: Annotated[Any, Field("i", 3 * LANES)]
    depth: Row
    z_dx: Float
    z_dy: Float
    blocks: Long
    """A mask of those in which the triangle may show."""
    at: Long
    record: Long
    padding: Annotated[Any, Field("q", 4)]


class Planes(Record):
    """The attributes of 16 triangles. Each has three rows: its value at the first corner, and its steps in x and y."""

    corner: Annotated[Any, Field("f", 2 * LANES)]
    """From the first corner to the tile's first pixel."""
    record: IntRow
    depth: Row3
    q: Annotated[Any, Field("f", 2 * LANES)]
    """The steps of the depth over that of the first corner."""
    color: Annotated[Any, Field("f", 12 * LANES)]
    normal: Annotated[Any, Field("f", 9 * LANES)]
    uvs: Annotated[Any, Field("f", 12 * LANES)]
    """Two sets. Only physically based surfaces have the second, and a tangent."""
    uv_bounds: Annotated[Any, Field("f", 8 * LANES)]
    """The low and the high end of each coordinate, in an atlas."""
    tangent: Row3
    handedness: Row


class Packet(Record):
    """Fragments of one draw that share a block and no pixel, on their way through the stages of shading."""

    color: Row3
    """From 0 to 255; or to 1 while it is yet to be multiplied by the texels."""
    alpha: Row
    u: Row
    v: Row
    squared_span: Row
    texels: IntRow
    normal: Row3
    depth: Row
    record: IntRow


class Tap(Record):
    """Where a block of pixels reads one mipmap level. The shares are in 256ths."""

    at: IntRow
    """The nearest texel, or the first of 2×2 if the texture is smooth."""
    across: IntRow
    down: IntRow
    """Their lowest bytes are the shares of the right and the lower two."""
    share: IntRow
    """Of this level against the finer ones."""


class GBuffer(Record):
    """The surfaces in a block of pixels, waiting for the `light` stage, which replaces their colour."""

    color: Row3
    normal: Row3
    ambient: Row
    """Negative where the surface is unlit."""
    diffuse: Row
    specular: Row
    exponent: Row
    depth: Row


class Layer(Record):
    """A translucent fragment for each pixel of a block. Where there is none, the alpha is 0 and the depth −∞."""

    depth: Row
    record: IntRow
    color: IntRow
    alpha: Row


class Peeled(Record):
    """The fragments of a block that have been blended, while farther ones are still to come."""

    color: Row3
    transmittance: Row
    depth: Row
    record: IntRow
    """Those of the farthest."""


class Cluster(Record):
    """The lights of one part of the view."""

    slice: Int
    count: Int
    lights: Annotated[Any, Field("q", MOST_LIGHTS * Light.size // 8)]


class Tile(Record):
    """One thread's scratch space for a tile. Pixels are stored in blocks of 4×4."""

    # A little longer than needed, since loads wait for stores that lie a multiple of 4 KB away.
    depths: Annotated[Any, Field("f", TILE_PIXELS + 21 * LANES)]
    colors: Annotated[Any, Field("i", TILE_PIXELS + 21 * LANES)]
    owners: Annotated[Any, Field("i", TILE_PIXELS + 21 * LANES)]
    """The record of the solid triangle in each pixel. If edges are smoothed, it is 0 where there is none."""
    veils: Annotated[Any, Field("i", TILE_PIXELS + 21 * LANES)]
    """The same for the nearest UNSORTED triangle, if the tile `is_veiled`."""
    scratch: Annotated[Any, Field("f", TILE_PIXELS + 21 * LANES)]
    """Scratch space, as is `spare`."""
    spare: Annotated[Any, Field("f", 4 * LANES)]
    farthest: Annotated[Any, Field("f", BLOCKS + 4 * LANES)]
    """The hierarchical depth buffer: no pixel of a block is farther than this."""
    setups: Setups
    patches: Annotated[Any, Field("i", BLOCKS * Patch.size // 4)]
    fragments: Annotated[Any, Field("q", MOST_FRAGMENTS)]
    """Each is record << 32 | mask << 16 | the block's first pixel."""
    listed: Annotated[Any, Field("i", MOST_FRAGMENTS + LANES)]
    firsts: Annotated[Any, Field("i", MOST_FRAGMENTS + LANES)]
    """The records of the triangles that have fragments, and where those of each start."""
    planes: Planes
    columns: Annotated[Any, Field("f", TILE * 4)]
    rows: Annotated[Any, Field("f", TILE * 4)]
    """For each column or row of blocks, those of its pixels in the tile."""
    packets: Annotated[Any, Field("f", MOST_PACKETS * Packet.size // 4)]
    packet_places: Annotated[Any, Field("i", MOST_PACKETS)]
    """Each is mask << 16 | the block's first pixel."""
    last_packets: Annotated[Any, Field("i", BLOCKS)]
    """For each block, the number of its last packet << 16 | the mask of the lanes that are still free in it."""
    taps: Annotated[Any, Field("i", MOST_TAPS * Tap.size // 4)]
    tap_owners: Annotated[Any, Field("i", MOST_TAPS)]
    """Each is the packet's number << 8 | the level << 1 | whether it is the packet's first."""
    surfaces: Annotated[Any, Field("f", (TILE_PIXELS // LANES + 1) * GBuffer.size // 4)]
    owned: Annotated[Any, Field("i", TILE_PIXELS // LANES)]
    """For each block, the mask of its opaque fragments << 16, and of those that are yet to be shaded."""
    layer_counts: Annotated[Any, Field("i", BLOCKS)]
    unfinished: Annotated[Any, Field("i", BLOCKS)]
    """While `peeling`, whether each block has a `Peeled`."""
    has_cluster: Annotated[Any, Field("i", (TILE // CELL) ** 2 * SLICES)]
    """0 if not, 1 if it was made of `View.lights`, and 2 if of `View.linear_lights`."""
    bins: Annotated[Any, Field("f", 8 * LAMP_BINS)]
    """For each, the weighted sums of its lamps' positions, of 1, and of their colours."""
    linked: Annotated[Any, Field("i", MOST_LINKED)]
    """The records in the table of edges. Side s of the k-th is edge s × MOST_LINKED + k."""
    edge_keys: Annotated[Any, Field("i", 3 * MOST_LINKED)]
    next_edges: Annotated[Any, Field("i", 3 * MOST_LINKED)]
    chains: Annotated[Any, Field("i", EDGE_CHAINS)]
    chain_mask: Long
    """0 if the tile has no table of edges."""
    peeling: Long
    is_veiled: Long
    hidden: Double
    """No pixel of the tile will be farther than this."""
    is_bare: Long
    """Whether no triangle has been drawn in it yet."""
    stale: Long
    """How many blocks have been drawn since `farthest` was brought up to date."""
    left: Long
    top: Long
    color_rows: Annotated[Any, Field("i", TILE_PIXELS + 4 * TILE)]
    depth_rows: Annotated[Any, Field("i", TILE_PIXELS + 4 * TILE)]
    """The colours and the bits of the depths row by row, while billboards are blended."""
    # The rest is large, and is allocated only as far as a view needs it.
    layers: Annotated[Any, Field("f", BLOCKS * (LAYERS + 1) * Layer.size // 4)]
    """For each block, its layers from the nearest on, and one spare to spread the blocks over the cache."""
    peeled: Annotated[Any, Field("f", BLOCKS * Peeled.size // 4)]
    clusters: Annotated[Any, Field("q", (TILE // CELL) ** 2 * SLICES * Cluster.size // 8)]
