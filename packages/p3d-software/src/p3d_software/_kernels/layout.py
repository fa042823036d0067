"""The records that the stages hand to each other.

Screen positions are 24.8 fixed point, with pixel centres on whole numbers and y down. Depth grows towards the
eye: it is 1 / distance in perspective, which float32 holds well at any range, and else −distance.
"""

from typing import Annotated, Any

from p3d_cpu.records import (
    LANES,
    Double,
    DoublesAt,
    Field,
    Float,
    FloatsAt,
    Int,
    IntsAt,
    Long,
    LongsAt,
    Record,
)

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

OPAQUE, CUTOUT, BLEND, ADD = range(4)
UNLIT, FLAT, SMOOTH = range(3)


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

    draws: Long
    block_ends: LongsAt
    """For each draw, the blocks of 16 triangles in it and in all before it."""
    jobs: Long
    job_count: Int
    triangles: Long

    pixels: IntsAt
    """The view's first pixel, premultiplied; or 0 for a shadow map, which has only depths."""
    pitch: Long
    bgra: Int
    clears: Int
    """Whether tiles start as the background, not as what `pixels` holds."""
    bottom: Annotated[Any, Field("f", 3)]
    top: Annotated[Any, Field("f", 3)]
    depths: IntsAt
    """Where the bits of the depths are kept between passes, `width` to a row; or 0."""
    continues: Int

    clip: Long
    exchange: Long
    shade: Long
    light: Long
    """The addresses of those stages."""
    plain: Int
    """Whether `shade` can do without `light`, as there is at most one sun, and no shadow or highlight."""
    ambient: Annotated[Any, Field("f", 4)]
    lights: Long
    light_count: Int
    rays: Annotated[Any, Field("f", 9)]
    """From the eye to pixel (0, 0), one unit ahead if in perspective; and its steps in x and y."""
    forward: Annotated[Any, Field("f", 3)]
    fog_color: Annotated[Any, Field("f", 3)]
    fog_free: Float
    """A depth above this is too near for fog, at every pixel."""
    fog_start: Float
    fog_slope: Float
    """0 for no fog."""

    tickets: Annotated[Any, Field("i", 2)]


GEOMETRY_TICKET, TILE_TICKET = range(2)


class Light(Record):
    color: Annotated[Any, Field("f", 4)]
    direction: Annotated[Any, Field("f", 4)]
    position: Annotated[Any, Field("f", 3)]
    """From the eye."""
    is_lamp: Int
    least_cosine: Float
    map_count: Int
    maps: Long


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
    faces: IntsAt
    positions: FloatsAt
    normals: FloatsAt
    uvs: FloatsAt
    colors: FloatsAt
    matrices: DoublesAt
    tints: FloatsAt
    transform: Annotated[Any, Field("d", 12)]

    texels: IntsAt
    levels: Long
    level_count: Int
    columns: Int
    rows: Int
    smooth: Int
    repeat: Int
    has_alpha: Int

    blend: Int
    two_sided: Int
    glows: Int
    ambient: Float
    diffuse: Float
    specular: Float
    exponent: Float


class Job(Record):
    """A run of blocks, and the room for what comes of it. All fields are int64, so numpy can fill a table."""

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
    """The record of its `Placed`, << FLAG_BITS, with the flags below."""
    za: Float
    zb: Float
    zc: Float
    z_dx: Float
    z_dy: Float
    inverse_area: Float


FLAG_BITS = 4
SWAPPED, BACK, CLIPPED, FORWARD = 1, 2, 4, 8
"""A CLIPPED triangle is followed by a `Cut`. A FORWARD one is not opaque, so it is shaded in order."""


class Cut(Record):
    """Where each corner lies in the triangle that it was clipped from."""

    s: Annotated[Any, Field("f", 3)]
    t: Annotated[Any, Field("f", 3)]


class Placed(Record):
    """An instance that has triangles on the screen."""

    normal_matrix: Annotated[Any, Field("f", 9)]
    """By columns."""
    tint: Annotated[Any, Field("f", 4)]
    draw: Int


X, Y, DISTANCE, S, T = range(5)


class Stage(Record):
    """What one thread needs for geometry."""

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
    records: Long
    span_count: Long


RED, GREEN, BLUE, NX, NY, NZ, AMBIENT, DIFFUSE, SPECULAR, EXPONENT, DEPTH = range(0, 11 * LANES, LANES)
SURFACE = 11 * LANES


class Surface(Record):
    """What `light` needs for a block, at the places above. A negative AMBIENT marks what is unlit."""

    values: Annotated[Any, Field("f", SURFACE)]


class Tile(Record):
    """What one thread needs for tiles. Pixels lie block by block."""

    # A little longer than needed, since loads wait for stores that lie a multiple of 4 KB away.
    depths: Annotated[Any, Field("f", TILE_PIXELS + 21 * LANES)]
    colors: Annotated[Any, Field("i", TILE_PIXELS + 21 * LANES)]
    owners: Annotated[Any, Field("i", TILE_PIXELS + 21 * LANES)]
    unread: Annotated[Any, Field("f", TILE_PIXELS + 21 * LANES)]
    """Takes the stores that are not wanted, which spares the scan a branch."""
    fragments: Annotated[Any, Field("q", MOST_FRAGMENTS)]
    """Each is record << 32 | mask << 16 | the block's first pixel."""
    surfaces: Annotated[Any, Field("f", (TILE_PIXELS // LANES + 1) * SURFACE)]
    owned: Annotated[Any, Field("i", TILE_PIXELS // LANES)]
    """For each block, the mask of its opaque fragments << 16, and of those that are yet to be shaded."""
    planes: Annotated[Any, Field("f", 64)]
    hidden: Double
    """No pixel is farther than this."""
    left: Long
    top: Long
