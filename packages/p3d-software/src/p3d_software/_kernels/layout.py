"""The records that the stages hand to each other.

Screen positions are 24.8 fixed point, with pixel centres on whole numbers and y down. Depth grows towards the
eye: it is 1 / distance in perspective, which float32 holds well at any range, and else −distance.
"""

from typing import Annotated, Any, TypeAlias

from p3d_cpu.environment import Environment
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
from p3d_cpu.shading import Fog, Light, Material, Physical
from p3d_cpu.uploads import Map, Maps, MeshArrays

IntRow: TypeAlias = Annotated[Any, Field("i", LANES)]

SUBPIXELS = 256
TILE = 64
TILE_PIXELS = TILE * TILE
# Pixels beyond the view that a triangle may reach unclipped. More could overflow an edge in a tile.
GUARD = 2048
# Blocks of 16 triangles that share a bounding box.
CLUSTER = 8
# Clipping at five planes turns a triangle into at most six.
STAGED = 7 * LANES
# Sixteen triangles can add as many fragments as a tile has pixels.
MOST_FRAGMENTS = 2 * TILE_PIXELS
# Packets that may wait to be shaded, and taps that may wait to be read.
MOST_PACKETS, MOST_TAPS = 256, 48
# Those of a texture of 2²⁰ texels on a side, the largest that is uploaded.
MOST_LEVELS = 21
BLOCKS = TILE_PIXELS // LANES
# Translucent fragments that a pixel keeps at once.
LAYERS = 32
# A light cluster is a square of so many pixels and a slice of depth. A tile keeps SLICES for each square.
CELL, SLICES = 32, 16
MOST_LIGHTS = 17 * LANES
# Far lamps are merged by 96 directions and 2 ranges of distance.
LAMP_BINS = 192
# A tile with more triangles than this, a power of two, is smoothed without knowing which of them meet.
MOST_LINKED = 2048
EDGE_CHAINS = 4 * MOST_LINKED
# If edges are smoothed, a triangle that is this many subpixels wide or high is kept even if it covers no pixel.
LONG_EDGE = 3 * SUBPIXELS // 2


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
    reads: Int
    """Which of TEXTURED, SECOND_UVS and ATLAS hold for a physically based surface's maps."""
    like_first: Int
    """Bit k is set if the map in slot k has its texels at the same places as `first_map`."""
    first_map: Annotated[Map, POINTER]
    physical: Physical


COLOR_VARIES, NORMAL_VARIES, TEXTURED, SECOND_UVS, ATLAS, MIPMAPPED = 1, 2, 4, 8, 16, 32
"""What varies across a triangle. TEXTURED is for its first texture coordinates."""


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
    face: Int
    placed: Int
    """The index of its `InstanceData` << FLAG_BITS, with the flags below."""
    low: Int
    high: Int
    """The corners of its box, as y << 16 | x."""
    za: Float
    """The depth of the first corner, with the polygon offset."""
    z_dx: Float
    z_dy: Float
    inverse_area: Float
    b_ratio: Float
    c_ratio: Float
    """The true depths of the other corners over that of the first, for perspective correction."""


FLAG_BITS = 6
SWAPPED, BACK, CLIPPED, FORWARD, UNSORTED = 1, 2, 4, 8, 16
"""A CLIPPED triangle is followed by a `ClipWeights`. A FORWARD one is not opaque, so it is shaded in order.
If it is UNSORTED too, it is blended in each pixel's own order."""


class Lamps(Record):
    """16 lights, field by field."""

    position: Row3
    direction: Row3
    least_cosine: Row
    brightness: Row
    """Its largest channel; infinite for one that must not be merged: a sun, or a lamp that has shadows or fades."""


class Border(Record):
    """The triangles that show along the sides of a tile."""

    owners: Annotated[Any, Field("i", 8 * TILE)]
    """Rows of TILE: the left, right, top and bottom of `Tile.owners`, then of `Tile.veils`."""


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
    unsorted: Int
    """Whether blended triangles come in no order."""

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
    texels: Long
    packets: Long
    light: Long
    clusters: Long
    translucency: Long
    antialias: Long
    """The addresses of those stages."""
    marks: Long
    """The address of a `MarkPass`, or 0."""
    blend_marks: Long
    """If its marks are sorted with the translucent triangles, which must come last: the stage that adds them."""
    billboards: Long
    blend_billboards: Long
    """The address of a `BillboardPass`, or 0; and of the stage that blends it over the triangles."""
    borders: Annotated[Border, POINTER]
    """One for each tile if edges are smoothed, else 0."""
    plain: Int
    """Whether `shade` can do without `light`, as there is at most one sun, and no shadow or highlight."""
    ambient: Float4
    lights: Annotated[Light, POINTER]
    light_count: Int
    lamps: Annotated[Lamps, POINTER]
    """The lights again if they are clustered, else 0."""
    slice_shift: Int
    slice_scale: Float
    """A depth's slice is its bits >> the shift in perspective, else the depth × the scale."""
    rays: Annotated[Any, Field("f", 9)]
    """From the eye to pixel (0, 0), one unit ahead if in perspective; and its steps in x and y."""
    forward: Float3
    fog: Fog
    fog_free: Float
    """A depth above this is too near for fog, at every pixel."""

    physical: Int
    """Whether some of the draws are physically based."""
    shows_sky: Int
    sky_is_magnified: Int
    """Whether a texel of the panorama is at least as high as a block of pixels."""
    panorama_lights_all: Int
    """Whether the panorama also lights the surfaces that are not physically based."""
    sky_depth: Float
    """A pixel's point at this depth is the direction of its sky."""
    exposure: Float
    tone_map: Int
    linear_ambient: Float4
    linear_lights: Annotated[Light, POINTER]
    linear_lamps: Annotated[Lamps, POINTER]
    environment: Environment
    shade_physical: Long
    read_material: Long
    find_taps: Long
    light_physical: Long
    sky: Long
    panorama_light: Long
    """The addresses of those stages, if the view is `physical` or has a panorama."""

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
    instance: Int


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
