"""The records that the stages hand to each other. Places are measured from the eye, and colours run from 0 to 1."""

from typing import Annotated, Any, TypeAlias

from p3d_cpu.records import (
    LANES,
    DoublesAt,
    Field,
    Float,
    FloatsAt,
    Int,
    IntsAt,
    Long,
    Record,
)

Quad: TypeAlias = Annotated[Any, Field("f", 4)]
Row: TypeAlias = Annotated[Any, Field("f", LANES)]
Rows: TypeAlias = Annotated[Any, Field("f", 3 * LANES)]
IntRow: TypeAlias = Annotated[Any, Field("i", LANES)]

# The children of a node, and the triangles of a leaf.
WIDTH = 8
# A node's rows: the lowest and the highest x, y and z of each child, and its link.
LINKS, NODE = 6 * WIDTH, 8 * WIDTH
# A leaf's rows: x, y and z of the three corners and of the normal; the face; and in the top tree its instance.
SECOND, THIRD, NORMAL, FACE, OWNER, LEAF = (row * WIDTH for row in (3, 6, 9, 12, 13, 14))
# A link is 4 × an index + one of these.
TO_NODE, TO_LEAF, TO_INSTANCE, TO_WORLD = range(4)
# Below this depth spans are halved, so no tree is deeper than this + 31, and two fit on the stack.
DEEPEST_CHOICE = 24
STACK = 1024
BINS = 16
FAR = 1e30
# Distances that differ by less than this share count as equal, and the order of drawing decides.
TIE = 1e-6
# For a ray that has bounced, glass counts as farther by this share of the ray's coordinates. The floor under it
# then always wins, although the rounding of both may be far more than a tie of so short a ray.
GLASS_YIELDS = 2.0**-15

TILE = 16
TILE_PIXELS = TILE * TILE
# A tile's sums: light, transparency, and the two guides of the denoiser.
LIGHT, CLEAR, ALBEDO, FACING, GUIDED = (row * TILE_PIXELS for row in (0, 3, 4, 7, 10))
QUEUE = 2048 + LANES

OPAQUE, CUTOUT, BLEND, ADD = range(4)
# What an instance is to rays: it is seen, hides suns and lamps, hides glowing shapes, has holes, lets light by,
# refracts.
SEEN, CASTS, BLOCKS, HOLED, SHEER, GLASS = (1 << bit for bit in range(6))
# What the camera sees where there is no shape.
BACKGROUND, NOTHING, SKY = range(3)
# What a thread is told: go on, take no new tile, or drop the one that it has.
GO, FINISH, ABANDON = range(3)

# A scene of no more triangles than this is searched without its top tree.
FEW = 64
# The quads of one of those: its corners, which end in the bits of its instance, face and kind; and its normal.
TRIANGLE = 16
# The quads of a glowing one: its first corner and two edges, which end in the bits of its instance, the bits of its
# face, and the share of all aims that come before it; then 1 / its own share.
TARGET = 16
# How many steps down a tree are taken side by side, and the room for those that wait. A step is 16 × a link + a ray.
ABREAST = 16
STEPS = ABREAST * WIDTH * (DEEPEST_CHOICE + 33)
MOST_FLOODED_FACES = 1 << 24

# The quads that describe a hit.
PLANE = 0
"""The face's normal, of any length; and how far off its plane may be, × that length, in float32 steps."""
SMOOTH = 4
"""The normal to light it by; and how far it lies below the curve that it stands for, × the length of PLANE."""
COLOR = 8
RESPONSE = 12
"""`glow`, `diffuse`, the blend, and `ambient`; or for paths the chance to aim here, per area × that length."""
FINISH_OF = 16
"""`shiny`, `glassy` or 0, `specular` and `roughness`."""
SURFACE = 20


class Build(Record):
    """The making of one tree, whose items are triangles and then instances."""

    corners: FloatsAt
    triangle_count: Long
    planes: FloatsAt
    """For each triangle its unit normal, and how far its corners reach along that."""
    faces: IntsAt
    owners: IntsAt
    """For each item, if this is the top tree."""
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

    response: Quad
    finish: Quad
    planes: FloatsAt
    faces: IntsAt
    positions: FloatsAt
    normals: FloatsAt
    uvs: FloatsAt
    colors: FloatsAt
    varies: Int
    """Whether it has vertex colours or a texture."""
    face_count: Int
    shares: DoublesAt
    """If it glows: the share of the area that lies before each face, and then 1."""

    texels: IntsAt
    levels: Long
    level_count: Int
    columns: Int
    rows: Int
    repeat: Int
    smooth: Int
    has_alpha: Int


class Instance(Record):
    """They stand in the order in which they win ties."""

    kind: Int
    back: Float
    """The camera misses a face whose normal · the ray × this is positive."""
    flip: Int
    """Face numbers are XORed with this for ties, since of translucent ones the last is on top."""
    floods: Int
    """Whether it is plain enough for `flood`."""
    thickness: Float
    """A height over a face in the mesh's space, × this, is that in the world × the length of PLANE."""
    nodes: FloatsAt
    leaves: FloatsAt
    place: Quad
    inverse: Annotated[Any, Field("f", 12)]
    """The three matrices are columns of four."""
    normal_matrix: Annotated[Any, Field("f", 12)]
    tint: Quad
    draw: Long
    loose: FloatsAt
    """If its triangles are in the top tree: their planes in the world."""
    matrix: Annotated[Any, Field("f", 12)]
    density: Float


class Facet(Record):
    """In a scene of few things: a triangle, or two that make a flat and convex quadrilateral."""

    normal: Quad
    point: Quad
    corners: Annotated[Any, Field("i", 4)]
    """Places in `Worker.seen`. A triangle has its third twice."""
    first: Int
    second: Int
    """The places in `View.triangles` of the one with the first three corners, and of the other."""
    kind: Int
    back: Float


class Light(Record):
    color: Quad
    direction: Quad
    position: Quad
    is_lamp: Int
    least_cosine: Float


class View(Record):
    """One run over all tiles of one view."""

    nodes: FloatsAt
    leaves: FloatsAt
    instances: Long
    emitters: IntsAt
    emitter_shares: DoublesAt
    emitter_count: Int
    has_added: Int
    has_few: Int
    """Whether the top tree has so few items that they are listed here too."""
    point_count: Int
    points: FloatsAt
    facet_count: Int
    facets: Long
    triangles: FloatsAt
    whole_count: Int
    whole: IntsAt
    boxes: FloatsAt
    """Of the `whole` instances."""
    target_count: Int
    """If not 0, the glowing triangles are so few that `targets` has them all."""
    targets: FloatsAt

    width: Int
    height: Int
    tiles_across: Int
    tile_count: Int
    first_ray: Quad
    """From the eye to the top left corner of the view, one unit ahead if in perspective."""
    step_x: Quad
    step_y: Quad
    forward: Quad
    right: Quad
    up: Quad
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
    ambient: Quad
    lights: Long
    light_count: Int
    behind: Int
    bottom: Quad
    top: Quad
    fog_color: Quad
    fog_start: Float
    fog_slope: Float
    """0 for no fog."""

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

    search: Long
    packet: Long
    nearest: Long
    shadow: Long
    flood: Long
    cover: Long
    describe: Long
    aim: Long
    shade: Long
    """The addresses of those stages."""


class Rays(Record):
    """Sixteen rays, and what they hit. Directions are one long."""

    origin: Rows
    direction: Rows
    near: Row
    far: Row
    weight: Rows
    veil: Row
    """A factor of the weight: what translucent faces let by, or for paths what refraction does to radiance."""
    history: Row
    """The way that it has come; or for paths the density of its direction, which is 0 for a sharp one."""
    state: IntRow
    """Its pixel in the tile + 256 × its bounces."""
    sample: IntRow
    after_owner: IntRow
    after_face: IntRow
    """If it goes on through a face at `near`, the rank of that. Else the owner is −1."""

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

    rays: Annotated[Any, Field("f", Rays.size // 4)]
    probes: Annotated[Any, Field("f", Rays.size // 4)]
    """Rays towards lights, and rays on their way into the queue."""
    surfaces: Annotated[Any, Field("f", SURFACE * LANES)]
    lamps: Annotated[Any, Field("f", SURFACE * LANES)]
    local: Annotated[Any, Field("f", 6 * LANES)]
    limits: Row
    depths: Annotated[Any, Field("f", 10 * WIDTH)]
    sums: Annotated[Any, Field("f", GUIDED)]
    stack: Annotated[Any, Field("q", STACK)]
    queue: Annotated[Any, Field("f", QUEUED_ROWS * QUEUE)]
    seen: Annotated[Any, Field("f", 3 * FEW * 2 * LANES)]
    """x and y of each of `View.points`, as each ray sees it."""
    courses: Annotated[Any, Field("f", 32 * LANES)]
    """The rays as `flood` needs them."""
    steps: Annotated[Any, Field("i", STEPS)]
    abreast: Annotated[Any, Field("i", ABREAST)]
    arrivals: Annotated[Any, Field("i", 2 * ABREAST * WIDTH)]
    found: Annotated[Any, Field("i", 2 * ABREAST * WIDTH)]
    lines: Annotated[Any, Field("i", 4 * TILE)]
    weights: Quad
    """Where `cover` finds u and v, and leaves the alpha."""
    queued: Long
    unfinished: Long
    """The lanes that `packet` left."""
    left: Int
    top: Int
