"""The records that describe a view to the stages. Positions are relative to the eye, and colours run from 0 to 1."""

from typing import Annotated, Any

from p3d_cpu.environment import Environment
from p3d_cpu.records import (
    POINTER,
    DoublesAt,
    Field,
    Float,
    Float4,
    FloatsAt,
    Int,
    IntsAt,
    Long,
    Record,
)
from p3d_cpu.shading import Fog, Light, Material, Physical
from p3d_cpu.uploads import Maps, MeshArrays

# Distances that differ by less than this share count as equal, and the order of drawing decides.
TIE = 1e-6
# For a ray that has bounced, glass counts as farther by this share of the ray's coordinates. The floor under it
# then always wins, although the rounding of both may be far more than a tie of so short a ray.
GLASS_BIAS = 2.0**-15

TILE = 16
TILE_PIXELS = TILE * TILE
# A tile's sums: light, transparency, the paths that are tone-mapped, and the two guides of the denoiser.
LIGHT, TRANSPARENCY, TONED, ALBEDO, NORMALS, WITH_GUIDES = (row * TILE_PIXELS for row in (0, 3, 4, 5, 8, 11))

# The flags of `Instance.kind`.
VISIBLE, BLOCKS_LIGHTS, BLOCKS_EMITTERS, ALPHA_TESTED, TRANSLUCENT, GLASS, LAYERED = (
    1 << bit for bit in range(7)
)
# What the camera sees where there is no shape.
BACKGROUND, NOTHING, SKY, SHOWN_PANORAMA = range(4)
# What a thread is told: go on, take no new tile, or drop the one that it has.
GO, FINISH, ABANDON = range(3)

# Floats in a row of `View.emitter_table`. A corner, two edges, the normal and the colour are followed in turn by the
# cumulative probability, 1 / the triangle's own probability, the error and density of a `Hit`, and the glow.
EMITTER_ROW = 20
# Floats in a node of `View.light_tree`: the centre and radius of a sphere around its lamps; the axis and cosine of a
# cone around their beams; a leaf's colour; their power; and a leaf's softness and inverse range. The root is node 1,
# and node n has 2n and 2n + 1.
LIGHT_NODE = 16


class SkySampler(Record):
    """Picks a panorama's texels by how far their brightness exceeds `sampled_above`."""

    rows: FloatsAt
    columns: FloatsAt
    """Cumulative distributions from 0 to 1: of the rows, and of the texels in each row."""
    sampled_above: Float
    density: Float
    """1 / the integral of that excess; or 0 if there is none."""
    sun_above: Float


class Draw(Record):
    """A batch."""

    planes: FloatsAt
    mesh: MeshArrays
    material: Material
    maps: Maps
    physical: Physical
    varies: Int
    """Whether `describe` has vertex colours or a texture to read."""
    face_count: Int
    shares: DoublesAt
    """If it glows: the share of the area that lies before each face, and then 1."""


class Instance(Record):
    """Instances are sorted so that the earlier wins a tie in distance."""

    kind: Int
    back: Float
    """The camera misses a face whose normal · the ray × this is positive."""
    flip: Int
    """Face numbers are XORed with this for ties, since of translucent ones the last is on top."""
    thickness: Float
    """A height over a face in the mesh's space, × this, is that in the world × the length of `Hit.normal`."""
    tree: FloatsAt
    place: Float4
    inverse: Annotated[Any, Field("f", 12)]
    """The three matrices are columns of four."""
    normal_matrix: Annotated[Any, Field("f", 12)]
    tint: Float4
    draw: Annotated[Draw, POINTER]
    loose: FloatsAt
    """If its triangles are in the top-level BVH: their planes in the world."""
    matrix: Annotated[Any, Field("f", 12)]
    density: Float


class View(Record):
    """One run over all tiles of one view."""

    tree: FloatsAt
    instances: Annotated[Instance, POINTER]
    emitters: IntsAt
    emitter_shares: DoublesAt
    emitter_count: Int
    has_added: Int
    has_tints: Int
    """Whether anything may tint a shadow."""
    layer_box_count: Int
    layer_boxes: FloatsAt
    """Around the instances that are `LAYERED`."""
    is_large: Int
    """Whether the trees are too large for the processor's caches."""
    emitter_table_size: Int
    """If not 0, the glowing triangles are so few and plain that `emitter_table` has them all."""
    emitter_table: FloatsAt

    width: Int
    height: Int
    tiles_across: Int
    tile_count: Int
    first_ray: Float4
    """From the eye to the top left corner of the view, one unit ahead if in perspective."""
    step_x: Float4
    step_y: Float4
    forward: Float4
    right: Float4
    up: Float4
    perspective: Int
    near: Float
    far: Float
    aperture: Float
    focus: Float
    pixel: Float
    """The height of a pixel: one unit ahead if in perspective."""
    footprint: Float
    """How many pixels wide a texture is averaged."""
    corner_cosine: Float

    paths: Int
    culling: Int
    lit: Int
    smooth: Int
    shadows: Int
    bounces: Int
    ambient: Float4
    lights: Annotated[Light, POINTER]
    light_count: Int
    shared_below: Float
    """Lamps in a row that together add less than this to a point share one shadow ray."""
    light_tree_depth: Int
    """If not 0, `lights` has only the suns."""
    light_tree: FloatsAt
    behind: Int
    bottom: Float4
    top: Float4
    fog: Fog

    linear_ambient: Float4
    linear_lights: Annotated[Light, POINTER]
    """`ambient` and `lights` for physically based surfaces. Paths use those two, which are then linear."""
    environment: Environment
    sky: SkySampler
    panorama_lights_all: Int
    """Whether it lights plain surfaces too."""
    exposure: Float
    tone_map: Int

    seed: Int
    centred: Int
    """Whether rays go through the centres of pixels, not all over them."""
    first_sample: Int
    sample_count: Int
    channels: Int
    """Floats in a tile's sums."""
    film: FloatsAt
    """The sums of the earlier samples, tile by tile; or 0."""
    pixels: IntsAt
    ticket: IntsAt
    stop: IntsAt

    traverse: Long
    packet: Long
    closest_hit: Long
    layered_hit: Long
    shadow: Long
    stream_hits: Long
    stream_shadows: Long
    transmit: Long
    describe: Long
    sample_emitters: Long
    plain_transmit: Long
    describe_pbr: Long
    tone_tile: Long
    shade: Long
    """The addresses of those stages, or 0 for one that the view does not need."""
