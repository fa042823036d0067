"""The records that the stages hand to each other: rays, their hits, and a thread's scratch space."""

from typing import Annotated, Any, TypeAlias

from p3d_cpu.records import LANES, Field, Float, Float3, Float4, Int, Long, Record, Row, Row3
from p3d_cpu.shading import Material
from p3d_raytrace._kernels.bvh_layout import STACK, WIDTH
from p3d_raytrace._kernels.layout import TILE, WITH_GUIDES

IntRow: TypeAlias = Annotated[Any, Field("i", LANES)]

QUEUE = 2048 + LANES
# How many blocks of a path's rays are traversed together. Shading one block makes up to seven of shadow rays.
BATCH = 16
MOST_BLOCKS = BATCH + 7
# The most steps in a round of `stream`, the height of a ray's stack, and the leaves that it tests in one run.
STEPS, STREAM_STACK, LEAF_RUN = (MOST_BLOCKS + 2) * LANES, 64, 48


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


class Lookup(Record):
    """One read of a map."""

    above: Long
    below: Long
    """The addresses of its two pairs of texels."""
    linear: Int
    touched: Int
    """Written only so that the texels are loaded."""
    value: Float4
    """How far across and down it lies between them, and then what was read."""


class Rays(Record):
    """Sixteen rays, and what they hit. Directions are unit vectors."""

    origin: Row3
    direction: Row3
    near: Row
    far: Row
    weight: Row3
    """What a ray towards a light crosses tints this, if the view `has_tints`."""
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

    lanes: Int
    wanted: Int
    """The kind of instance that they hit: `VISIBLE`, or one that blocks light."""
    scattered: Int
    unsure: Int
    """The lanes that are left to `stream`, and to `single`."""
    padding: Annotated[Any, Field("i", LANES - 4)]


QUEUED_ROWS = Rays.offsets["distance"][1] // (4 * LANES)


class Course(Record):
    """A ray in the space of one tree. The first cache line is all that a node needs."""

    inverse: Float3
    before: Float3
    after: Float3
    """A plane is entered at its place × `inverse` − `before`, and left at that − `after`."""
    rows: Annotated[Any, Field("i", 3)]
    """Those of a node that it enters by."""
    limit: Float
    near: Float
    tree: Long
    origin: Float3
    backwards: Float3
    slopes: Annotated[Any, Field("f", 2)]
    axes: Annotated[Any, Field("i", 3)]
    """A leaf's rows, in the order of the three fields above. The slopes shear the ray into the third axis."""
    owner: Int
    """The instance, or −1 in the world."""
    place: Int
    """How many bytes its lane lies after the start of the blocks."""
    clearly_nearer: Float
    """A hit between this and the limit ties with the best so far."""
    padding: Annotated[Any, Field("i", 2)]


class StreamRay(Record):
    """Its size is an odd number of cache lines, so that rays do not crowd into a few sets of the cache."""

    in_world: Course
    in_mesh: Course
    padding: IntRow
    links: Annotated[Any, Field("i", STREAM_STACK)]
    distances: Annotated[Any, Field("i", STREAM_STACK)]
    """The stack. Its first link ends the ray."""


Steps: TypeAlias = Annotated[Any, Field("i", 2 * STEPS)]
"""A row of links, and one of states."""


class Stream(Record):
    rays: Annotated[Any, Field("f", StreamRay.size // 4 * (MOST_BLOCKS * LANES + 1))]
    """The last one is for idle lanes to write to."""
    courses: Annotated[Any, Field("f", Course.size // 4 * LANES)]
    """Sixteen that are being set up, with a row for each field."""
    at_nodes: Steps
    at_leaves: Steps
    at_instances: Steps
    taken: Steps
    """Where this round has led."""
    found: Annotated[Any, Field("f", 4 * WIDTH * LEAF_RUN)]
    """For each of a run of leaves, the distances and the corners' weights; or of nodes, the distances and links."""


class Beam(Record):
    """A packet, seen along the axis that it runs most along. Places are relative to its first ray's origin."""

    slopes: Annotated[Any, Field("f", 2 * LANES)]
    shifts: Annotated[Any, Field("f", 2 * LANES)]
    """For each of the two axes across it: a ray passes through shift − slope × depth."""
    corners: Annotated[Any, Field("f", 10 * WIDTH)]
    """Those of the current leaf, with the depth last."""
    least: Float4
    greatest: Float4
    """Of the four rows of slopes and shifts."""
    start: Float4
    axes: Annotated[Any, Field("i", 4)]
    """The rows of a leaf."""


class Worker(Record):
    """One thread's scratch space."""

    rays: Rays
    shadow_rays: Rays
    """Rays towards lights, and rays on their way into the queue."""
    batch: Annotated[Any, Field("f", Rays.size // 4 * BATCH)]
    shadow_batch: Annotated[Any, Field("f", Rays.size // 4 * MOST_BLOCKS)]
    """Blocks that are traversed together. A path's shadow rays wait here, with their light as their weight."""
    stream: Stream
    hits: Annotated[Any, Field("f", Hit.size // 4 * LANES)]
    emitter_hits: Annotated[Any, Field("f", Hit.size // 4 * LANES)]
    local: Annotated[Any, Field("f", 6 * LANES)]
    limits: Row
    beam: Beam
    sums: Annotated[Any, Field("f", WITH_GUIDES)]
    stack: Annotated[Any, Field("q", STACK)]
    queue: Annotated[Any, Field("f", QUEUED_ROWS * QUEUE)]
    lines: Annotated[Any, Field("i", 4 * TILE)]
    crossing: Float4
    """Where `transmit` finds u, v and the distance of a face, and leaves what gets through it."""
    unchecked: Row
    shared_light: Row
    shared_tint: Row3
    """How much faint lamps have added since the last shadow ray to one, and what that ray found."""
    queued: Long
    shadow_blocks: Long
    left: Int
    top: Int
    pbr_hits: Annotated[Any, Field("f", PbrHit.size // 4 * LANES)]
    pbr_emitter_hits: Annotated[Any, Field("f", PbrHit.size // 4 * LANES)]
    lookups: Annotated[Any, Field("q", Lookup.size // 8 * 3 * LANES)]
