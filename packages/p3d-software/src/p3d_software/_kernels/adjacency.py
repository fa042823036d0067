"""Which of a tile's triangles meet along an edge: a chained hash table of their directed edges.

Edges are matched by their ends on the screen, so pieces of a clipped face meet, and so do meshes that touch. All
triangles run counter-clockwise, so one that carries a surface on has the edge reversed, and an outline has none.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import as_ints, gather, gather_quads, load, offset, store
from p3d_cpu.records import LANES
from p3d_cpu.vector import Vec, bits, iota, lowest_bit, mask_of, maximum, where
from p3d_software._kernels.layout import EDGE_CHAINS, FORWARD, MOST_LINKED, Triangle, View
from p3d_software._kernels.tile_layout import Tile

WORDS = Triangle.size // 4


@inline
def corners(view: View, record: Vec) -> tuple[Vec, Vec, Vec, Vec, Vec, Vec, Vec, Vec]:
    """The first eight fields of each `Triangle`."""
    ax, ay, bx, by = gather_quads(as_ints(view.triangles), record * WORDS)
    cx, cy, face, placed = gather_quads(offset(as_ints(view.triangles), 4), record * WORDS)
    return ax, ay, bx, by, cx, cy, face, placed


@inline
def corner_key(x: Vec, y: Vec, placed: Vec) -> Vec:
    """A solid triangle and a translucent one are never one surface."""
    mixed = x * 0x2C1B3C6D + y * 0x297A2D39 + (placed & FORWARD)
    return mixed ^ mixed >> 15


@inline
def edge_key(start: Vec, end: Vec) -> Vec:
    return start * 0x2545F491 + end


@inline
def link_edges(view: View, tile: Tile, number: int) -> None:
    """Fills the table and sets `tile.chain_mask`, unless there are too many triangles."""
    count = 0
    for j in range(view.job_count):
        job = view.jobs[j]
        first, end = job.starts[number], job.starts[number + 1]
        if count + end - first > MOST_LINKED:
            return
        for k in range(first, end):
            tile.linked[count + k - first] = job.items[k]
        count += end - first
    chains = LANES
    while chains < min(16 * count, EDGE_CHAINS):
        chains *= 2
    for at in range(0, chains, LANES):
        store(tile.chains, at, -1)
    tile.chain_mask = chains - 1
    for at in range(0, count, LANES):
        records = where(iota() < count - at, load(tile.linked, at), tile.linked[at])
        ax, ay, bx, by, cx, cy, _, placed = corners(view, records)
        a, b, c = corner_key(ax, ay, placed), corner_key(bx, by, placed), corner_key(cx, cy, placed)
        store(tile.edge_keys, at, edge_key(a, b))
        store(tile.edge_keys, at + MOST_LINKED, edge_key(b, c))
        store(tile.edge_keys, at + 2 * MOST_LINKED, edge_key(c, a))
    for side in range(0, 3 * MOST_LINKED, MOST_LINKED):
        for edge in range(side, side + count):
            chain = tile.edge_keys[edge] >> 12 & chains - 1
            tile.next_edges[edge], tile.chains[chain] = tile.chains[chain], edge


@inline
def triangles_with(view: View, tile: Tile, keys: Vec, live: int, down: int, sign: Vec) -> Vec:
    """The triangle that has each edge, or 0. Of several, the one that comes nearest in the direction of the step."""
    spare, mask = as_ints(tile.spare), tile.chain_mask
    if not (live and mask):
        return keys & 0
    # Most chains have one edge at most, and need no branch that could be mispredicted.
    heads = gather(tile.chains, keys >> 12 & mask)
    edges, wanted = maximum(heads, 0), mask_of(live) & (heads >= 0)
    matches = wanted & (gather(tile.edge_keys, edges) == keys)
    store(spare, 0, keys)
    store(spare, LANES, where(matches, gather(tile.linked, edges & MOST_LINKED - 1), 0))
    store(tile.spare, 2 * LANES, sign)
    live = bits(wanted & (gather(tile.next_edges, edges) >= 0))
    while live:
        k = lowest_bit(live)
        live &= live - 1
        edge, best = tile.chains[spare[k] >> 12 & mask], 0
        while edge >= 0:
            if tile.edge_keys[edge] == spare[k]:
                record = tile.linked[edge & MOST_LINKED - 1]
                new, old = view.triangles[record], view.triangles[best]
                if (
                    not best
                    or (new.z_dy - old.z_dy if down else new.z_dx - old.z_dx) * tile.spare[2 * LANES + k] > 0
                ):
                    best = record
            edge = tile.next_edges[edge]
        spare[LANES + k] = best
    return load(spare, LANES)
