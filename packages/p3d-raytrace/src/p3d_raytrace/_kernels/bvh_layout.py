"""How a bounding volume hierarchy (BVH) lies in memory, and the state of its build.

A tree is one array of floats: its nodes, of which the root is the first, and then its leaves.
"""

from typing import Annotated, Any

from p3d_cpu.records import LANES, Field, FloatsAt, IntsAt, Long, Record

# The children of a node, and the triangles of a leaf.
WIDTH = 8
# A node's rows: the lowest and the highest x, y and z of each child, and its link.
LINKS, NODE = 6 * WIDTH, 8 * WIDTH
# A leaf's rows: x, y and z of the three corners and of the normal; the face; and in the top-level BVH its instance.
SECOND, THIRD, NORMAL, FACE, OWNER, LEAF = (row * WIDTH for row in (3, 6, 9, 12, 13, 14))
# The floats of a cache line.
LINE = 16
# A link is 8 × an instance or a line of the tree, + one of these four, + `IN_MESH` below the top level.
TO_NODE, TO_LEAF, TO_INSTANCE, TO_WORLD, IN_MESH = range(5)
MOST_LINES = 1 << 28
# Deeper nodes are split in the middle, so no BVH is deeper than this + 31, and both levels fit on the stack.
DEEPEST_SAH = 24
STACK = 1024
BINS = LANES
# Items are binned and moved in runs of this length, so that a run's flags fit one number.
RUN = 62
# How many triangles, nodes or leaves a thread takes at a time.
SHARE = 4096
FAR = 1e30
# Added to an item's number, it makes the bits of an ordinary float.
NUMBERED = 1 << 30


class Build(Record):
    """The state of one BVH build, which all its threads share. Its items are clusters and then instances.

    A cluster is a few triangles in a row that lie close together. It has the number of the first.
    """

    positions: FloatsAt
    corners: IntsAt
    triangle_count: Long
    largest_cluster: Long
    """It is 1 in the top-level BVH."""
    cluster_counts: IntsAt
    """For each `SHARE` of triangles. Its clusters take the places of its first triangles in `boxes`."""
    planes: FloatsAt
    """For each triangle its unit normal, and how far its corners reach along that."""
    faces: IntsAt
    owners: IntsAt
    """For each item, if this is the top-level BVH."""
    boxes: FloatsAt
    """Each item's lowest corner and number, then −(its highest corner) and how many of a leaf's places it takes."""
    nodes: FloatsAt
    """Until `fill_tree`, links count nodes and leaves, and not lines."""
    node_spans: IntsAt
    leaf_spans: IntsAt
    """The start and end of the items of each. The first leaf is empty."""
    node_count: IntsAt
    leaf_count: IntsAt
    depth: Long
    level_end: Long
    """The node after the last of that depth."""
    tree: FloatsAt
    ticket: IntsAt
    stop: IntsAt


class Splitter(Record):
    """One building thread's scratch space. A box has a 0 after its lowest corner, and its items' places last."""

    empty: Annotated[Any, Field("f", 8)]
    children: Annotated[Any, Field("f", 8 * WIDTH)]
    bins: Annotated[Any, Field("f", 8 * 3 * BINS)]
    sides: Annotated[Any, Field("f", 8 * 6 * BINS)]
    """For each axis, the boxes before the cut that follows each bin, and then those behind it."""
    extents: Annotated[Any, Field("f", 4 * 6 * BINS)]
    codes: Annotated[Any, Field("i", 4 * RUN)]
    spans: Annotated[Any, Field("q", 2 * WIDTH)]
    areas: Annotated[Any, Field("d", WIDTH)]
    """Of each child that is too large for a leaf; −1 for the others."""
