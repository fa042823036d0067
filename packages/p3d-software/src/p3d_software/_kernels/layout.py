"""The records that the stages hand to each other.

Screen positions are 24.8 fixed point, with pixel centres on whole numbers and y down. Depth grows towards the
eye: it is 1 / distance in perspective, which float32 holds well at any range, and else −distance.
"""

from typing import Annotated, Any

from p3d_cpu.records import (
    LANES,
    POINTER,
    Double,
    DoublesAt,
    Field,
    Float,
    Float3,
    Float4,
    FloatsAt,
    Int,
    IntsAt,
    Long,
    LongsAt,
    Record,
    Row,
    Row3,
)
from p3d_cpu.shading import Fog, Light, Material
from p3d_cpu.uploads import Maps, MeshArrays

SUBPIXELS = 256
TILE = 64
TILE_PIXELS = TILE * TILE
# Pixels beyond the view that a triangle may reach unclipped. More could overflow an edge in a tile.
GUARD = 2048
# Blocks of 16 triangles that share a bounding box.
CLUSTER = 8
# Clipping at five planes turns a triangle into at most six.
STAGED = 7 * LANES
MOST_FRAGMENTS = 4096

UNLIT, FLAT, SMOOTH = range(3)


class Shadow(Record):
    """A `ShadowMap` that has been drawn."""

    matrix: Annotated[Any, Field("f", 12)]
    """It starts from the eye."""
    depths: FloatsAt
    width: Int
    height: Int
    perspective: Int
    near: Float
    empty: Float
    """The depth of a texel that holds nothing."""
    texel: Float
    fade_end: Float
    fade_slope: Float


class Draw(Record):
    """A batch."""

    corners: FloatsAt
    """Nine rows of `stride`: x, y and z of each triangle's first corner, then of the other two."""
    stride: Long
    boxes: FloatsAt
    """The low and the high corner of each cluster."""
    order: IntsAt
    face_count: Long
    mesh: MeshArrays
    material: Material
    maps: Maps
    matrices: DoublesAt
    tints: FloatsAt
    transform: Annotated[Any, Field("d", 12)]

    two_sided: Int
    exponent: Float
    depth_layer: Float


class Job(Record):
    """A range of blocks, and the buffers for its output. All fields are int64, so numpy can fill a table."""

    first_block: Long
    end_block: Long
    first_record: Long
    end_record: Long
    spans: IntsAt
    """For each triangle, its record and its tiles as four bytes."""
    starts: IntsAt
    """Tile k's triangles are items[starts[k] : starts[k + 1]]."""
    items: IntsAt
    item_room: Long
    items_needed: Long
    """Set by the kernel; −1 if the records did not fit."""


class Triangle(Record):
    """One cache line. Its corners are swapped, if need be, to run counter-clockwise on the screen."""

    ax: Int
    ay: Int
    bx: Int
    by: Int
    cx: Int
    cy: Int
    low: Int
    high: Int
    """The corners of its box, as y << 16 | x."""
    face: Int
    placed: Int
    """The index of its `InstanceData` << FLAG_BITS, with the flags below."""
    za: Float
    """The depth of the first corner, with the polygon offset."""
    z_dx: Float
    z_dy: Float
    inverse_area: Float
    b_ratio: Float
    c_ratio: Float
    """The true depths of the other corners over that of the first, for perspective correction."""


FLAG_BITS = 4
SWAPPED, BACK, CLIPPED, FORWARD = 1, 2, 4, 8
"""A CLIPPED triangle is followed by a `ClipWeights`. A FORWARD one is not opaque, so it is shaded in order."""


class View(Record):
    """One pass over one view."""

    width: Int
    height: Int
    tiles_across: Int
    tile_count: Int
    matrix: Annotated[Any, Field("d", 12)]
    """From the world to (x × w, y × w, distance): subpixels from the centre; w is 1 or the distance."""
    perspective: Int
    near: Float
    far: Float
    culling: Int
    shading: Int

    draws: Annotated[Draw, POINTER]
    block_ends: LongsAt
    """For each draw, the blocks of 16 triangles in it and in all before it."""
    jobs: Annotated[Job, POINTER]
    job_count: Int
    triangles: Annotated[Triangle, POINTER]

    pixels: IntsAt
    """The view's first pixel, premultiplied; or 0 for a shadow map, which has only depths."""
    pitch: Long
    bgra: Int
    clears: Int
    """Whether tiles start as the background, not as what `pixels` holds."""
    bottom: Float3
    top: Float3
    depths: IntsAt
    """Where the bits of the depths are kept between passes, `width` to a row; or 0."""
    continues: Int

    clip: Long
    tile_copy: Long
    shade: Long
    light: Long
    """The addresses of those stages."""
    plain: Int
    """Whether `shade` can do without `light`, as there is at most one sun, and no shadow or highlight."""
    ambient: Float4
    lights: Annotated[Light, POINTER]
    light_count: Int
    rays: Annotated[Any, Field("f", 9)]
    """From the eye to pixel (0, 0), one unit ahead if in perspective; and its steps in x and y."""
    forward: Float3
    fog: Fog
    fog_free: Float
    """A depth above this is too near for fog, at every pixel."""

    tickets: Annotated[Any, Field("i", 2)]


GEOMETRY_TICKET, TILE_TICKET = range(2)


class ClipWeights(Record):
    """The barycentric coordinates of each corner in the triangle that it was clipped from."""

    s: Float3
    t: Float3


class InstanceData(Record):
    """An instance that has triangles on the screen."""

    normal_matrix: Annotated[Any, Field("f", 9)]
    """By columns."""
    tint: Float4
    draw: Int


X, Y, DISTANCE, S, T = range(5)


class Stage(Record):
    """One thread's scratch space for geometry."""

    corners: Annotated[Any, Field("f", 15 * STAGED)]
    """Rows of STAGED, for each corner in turn: X, Y, DISTANCE, S, T."""
    faces: Annotated[Any, Field("i", STAGED)]
    flags: Annotated[Any, Field("i", STAGED)]
    unclipped: Annotated[Any, Field("f", 9 * LANES)]
    fields: Annotated[Any, Field("i", (LANES + 1) * LANES)]
    """16 triangles, field by field, and their spans."""
    matrix: Annotated[Any, Field("f", 16)]
    exact: Annotated[Any, Field("d", 12)]
    """Both take the instance's mesh to where `View.matrix` takes the world."""
    world: Annotated[Any, Field("d", 12)]
    polygons: Annotated[Any, Field("d", 2 * 16 * 6)]
    determinant: Double
    depth_layer: Float
    records: Long
    span_count: Long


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


class Tile(Record):
    """One thread's scratch space for a tile. Pixels are stored in blocks of 4×4."""

    # A little longer than needed, since loads wait for stores that lie a multiple of 4 KB away.
    depths: Annotated[Any, Field("f", TILE_PIXELS + 21 * LANES)]
    colors: Annotated[Any, Field("i", TILE_PIXELS + 21 * LANES)]
    owners: Annotated[Any, Field("i", TILE_PIXELS + 21 * LANES)]
    unread: Annotated[Any, Field("f", TILE_PIXELS + 21 * LANES)]
    """Receives unwanted stores, which saves the inner loop a branch."""
    fragments: Annotated[Any, Field("q", MOST_FRAGMENTS)]
    """Each is record << 32 | mask << 16 | the block's first pixel."""
    surfaces: Annotated[Any, Field("f", (TILE_PIXELS // LANES + 1) * GBuffer.size // 4)]
    owned: Annotated[Any, Field("i", TILE_PIXELS // LANES)]
    """For each block, the mask of its opaque fragments << 16, and of those that are yet to be shaded."""
    planes: Annotated[Any, Field("f", 64)]
    hidden: Double
    """The farthest depth in the tile, for hierarchical depth culling."""
    left: Long
    top: Long
