"""The records that the stages hand to each other. Positions are relative to the eye, and colours run from 0 to 1."""

from typing import Annotated, Any, TypeAlias

from p3d_cpu.environment import Environment
from p3d_cpu.records import (
    LANES,
    POINTER,
    DoublesAt,
    Field,
    Float,
    Float3,
    Float4,
    FloatsAt,
    Int,
    IntsAt,
    Long,
    Record,
    Row,
    Row3,
)
from p3d_cpu.shading import Fog, Light, Material, Physical
from p3d_cpu.uploads import Maps, MeshArrays

IntRow: TypeAlias = Annotated[Any, Field("i", LANES)]

# The children of a node, and the triangles of a leaf.
WIDTH = 8
# A node's rows: the lowest and the highest x, y and z of each child, and its link.
LINKS, NODE = 6 * WIDTH, 8 * WIDTH
# A leaf's rows: x, y and z of the three corners and of the normal; the face; and in the top-level BVH its instance.
SECOND, THIRD, NORMAL, FACE, OWNER, LEAF = (row * WIDTH for row in (3, 6, 9, 12, 13, 14))
# A link is 4 × an index + one of these.
TO_NODE, TO_LEAF, TO_INSTANCE, TO_WORLD = range(4)
# Deeper nodes are split in the middle, so no BVH is deeper than this + 31, and both levels fit on the stack.
DEEPEST_SAH = 24
STACK = 1024
BINS = 16
FAR = 1e30
# Distances that differ by less than this share count as equal, and the order of drawing decides.
TIE = 1e-6
# For a ray that has bounced, glass counts as farther by this share of the ray's coordinates. The floor under it
# then always wins, although the rounding of both may be far more than a tie of so short a ray.
GLASS_BIAS = 2.0**-15

TILE = 16
TILE_PIXELS = TILE * TILE
# A tile's sums: light, transparency, the paths that are tone-mapped, and the two guides of the denoiser.
LIGHT, TRANSPARENCY, TONED, ALBEDO, NORMALS, WITH_GUIDES = (row * TILE_PIXELS for row in (0, 3, 4, 5, 8, 11))
QUEUE = 2048 + LANES

# The flags of `Instance.kind`.
VISIBLE, BLOCKS_LIGHTS, BLOCKS_EMITTERS, ALPHA_TESTED, TRANSLUCENT, GLASS, LAYERED = (
    1 << bit for bit in range(7)
)
# What the camera sees where there is no shape.
BACKGROUND, NOTHING, SKY, SHOWN_PANORAMA = range(4)
# What a thread is told: go on, take no new tile, or drop the one that it has.
GO, FINISH, ABANDON = range(3)

# A scene of no more triangles than this is traversed by brute force.
SMALL_SCENE = 64
# Floats in a row of `View.triangles`: four for each corner, the last being instance, face or kind; then the normal.
TRIANGLE = 16
# Floats in a row of `View.emitter_table`: a corner and two edges, followed in turn by the instance, the face and the
# cumulative probability; then 1 / the triangle's own probability.
EMITTER_ROW = 16
# Floats in a node of `View.light_tree`: the centre and radius of a sphere around its lamps; the axis and cosine of a
# cone around their beams; a leaf's colour; and their power. The root is node 1, and node n has 2n and 2n + 1.
LIGHT_NODE = 12
# How many steps `stream` interleaves, and the size of its stack. A step is 16 × a link + a ray.
STREAM_WIDTH = 16
STEPS = STREAM_WIDTH * WIDTH * (DEEPEST_SAH + 33)
MOST_STREAMED_FACES = 1 << 24


class Hit(Record):
    """What shading needs to know about the point that one ray hit."""

    normal: Float3
    """The geometric normal. It is not normalized, and `error`, `lift` and `density` are scaled by its length."""
    error: Float
    """The size of the coordinates along the normal, which bounds the rounding error of the plane."""
    shading_normal: Float3
    lift: Float
    """How far the point lies below the curved surface that the mesh stands for."""
    color: Float3
    alpha: Float
    material: Material
    density: Float
    """The probability density, per area, that light sampling picks this point."""
    padding: Float3


class PbrHit(Record):
    """What a physically based material and its maps add to a `Hit`. Colours are linear."""

    base: Float3
    metallic: Float
    emitted: Float3
    roughness: Float
    is_lit: Int
    """If not, or for another kind of material, the rest is undefined."""
    transmission: Float
    index: Float
    occlusion: Float
    tangent: Float3
    handedness: Float
    bent: Float3
    """These three are the arguments of `mapped_normal`, if it has a normal map."""
    padding: Float


class SkySampler(Record):
    """Picks a panorama's texels by how far their brightness exceeds `sampled_above`."""

    rows: DoublesAt
    columns: FloatsAt
    """Cumulative distributions from 0 to 1: of the rows, and of the texels in each row."""
    sampled_above: Float
    density: Float
    """1 / the integral of that excess; or 0 if there is none."""
    sun_above: Float


class Build(Record):
    """The state of one BVH build, whose items are triangles and then instances."""

    corners: FloatsAt
    triangle_count: Long
    planes: FloatsAt
    """For each triangle its unit normal, and how far its corners reach along that."""
    faces: IntsAt
    owners: IntsAt
    """For each item, if this is the top-level BVH."""
    count: Long
    boxes: FloatsAt
    """(x, y, z, 0) of the lowest corner and −(x, y, z, 0) of the highest, so that a union is one minimum."""
    order: IntsAt
    nodes: FloatsAt
    node_count: Long
    waiting: IntsAt
    """The start, end and depth of each node."""
    spans: IntsAt
    """The start and end of each leaf. The first leaf is empty."""
    leaf_count: Long
    leaves: FloatsAt
    stop: IntsAt
    bins: Annotated[Any, Field("f", 3 * BINS * 8)]
    weights: Annotated[Any, Field("q", 3 * BINS)]
    costs: Annotated[Any, Field("d", BINS)]
    children: Annotated[Any, Field("q", 2 * WIDTH)]
    areas: Annotated[Any, Field("d", WIDTH)]
    """Of each child that is too large for a leaf; −1 for the others."""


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
    streams: Int
    """Whether `stream` can traverse it."""
    thickness: Float
    """A height over a face in the mesh's space, × this, is that in the world × the length of `Hit.normal`."""
    nodes: FloatsAt
    leaves: FloatsAt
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


class Facet(Record):
    """In a small scene: a triangle, or two that make a flat and convex quadrilateral."""

    normal: Float4
    point: Float4
    corners: Annotated[Any, Field("i", 4)]
    """Places in `Worker.seen`. A triangle has its third twice."""
    first: Int
    second: Int
    """The places in `View.triangles` of the one with the first three corners, and of the other."""
    kind: Int
    back: Float


class View(Record):
    """One run over all tiles of one view."""

    nodes: FloatsAt
    leaves: FloatsAt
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
    is_small: Int
    """Whether the top-level BVH has so few items that they are listed here too."""
    point_count: Int
    points: FloatsAt
    facet_count: Int
    facets: Annotated[Facet, POINTER]
    triangles: FloatsAt
    whole_count: Int
    whole: IntsAt
    boxes: FloatsAt
    """Of the `whole` instances."""
    emitter_table_size: Int
    """If not 0, the glowing triangles are so few that `emitter_table` has them all."""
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
    stream: Long
    transmit: Long
    describe: Long
    sample_emitters: Long
    plain_transmit: Long
    describe_pbr: Long
    tone_tile: Long
    shade: Long
    """The addresses of those stages, or 0 for one that the view does not need."""


class Rays(Record):
    """Sixteen rays, and what they hit. Directions are unit vectors."""

    origin: Row3
    direction: Row3
    near: Row
    far: Row
    weight: Row3
    """For a ray towards a light: the tint of what it crossed, if the view `has_tints`."""
    transmittance: Row
    """A factor of the weight: what translucent faces let by, or for paths what refraction does to radiance."""
    history: Row
    """The distance travelled so far; or for paths the density of its direction, which is 0 for a specular one."""
    state: IntRow
    """Its pixel in the tile + 256 × its bounces."""
    sample: IntRow
    """Its number in the pixel. `pbr.paths` keeps two flags in the highest bits."""
    after_owner: IntRow
    after_face: IntRow
    """If it goes on through a face at `near`, the rank of that. Else the owner is −1."""
    margin: Row
    """If several faces lie in the plane of its last hit: how far along the ray rounding may part them. Else 0."""

    distance: Row
    """For a ray towards a light: the share of light that gets through."""
    u: Row
    v: Row
    owner: IntRow
    """−1 for a miss."""
    face: IntRow


QUEUED_ROWS = Rays.offsets["distance"][1] // (4 * LANES)


class Worker(Record):
    """One thread's scratch space."""

    rays: Rays
    shadow_rays: Rays
    """Rays towards lights, and rays on their way into the queue."""
    hits: Annotated[Any, Field("f", Hit.size // 4 * LANES)]
    emitter_hits: Annotated[Any, Field("f", Hit.size // 4 * LANES)]
    local: Annotated[Any, Field("f", 6 * LANES)]
    limits: Row
    depths: Annotated[Any, Field("f", 10 * WIDTH)]
    sums: Annotated[Any, Field("f", WITH_GUIDES)]
    stack: Annotated[Any, Field("q", STACK)]
    queue: Annotated[Any, Field("f", QUEUED_ROWS * QUEUE)]
    seen: Annotated[Any, Field("f", 3 * SMALL_SCENE * 2 * LANES)]
    """x and y of each of `View.points`, as each ray sees it."""
    stream_rays: Annotated[Any, Field("f", 32 * LANES)]
    """The rays as `stream` needs them."""
    steps: Annotated[Any, Field("i", STEPS)]
    active: Annotated[Any, Field("i", STREAM_WIDTH)]
    arrivals: Annotated[Any, Field("i", 2 * STREAM_WIDTH * WIDTH)]
    found: Annotated[Any, Field("i", 2 * STREAM_WIDTH * WIDTH)]
    lines: Annotated[Any, Field("i", 4 * TILE)]
    crossing: Float4
    """Where `transmit` finds u, v and the distance of a face, and leaves what gets through it."""
    unchecked: Row
    shared_light: Row
    shared_tint: Row3
    """How much faint lamps have added since the last shadow ray to one, and what that ray found."""
    queued: Long
    unfinished: Long
    """The lanes that `packet` left."""
    left: Int
    top: Int
    pbr_hits: Annotated[Any, Field("f", PbrHit.size // 4 * LANES)]
    pbr_emitter_hits: Annotated[Any, Field("f", PbrHit.size // 4 * LANES)]
