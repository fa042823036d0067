"""The first stage: instances and meshes to triangles on the screen, sorted into tiles."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, call, gather, load, load4, offset, store, take_ticket
from p3d_cpu.records import LANES
from p3d_cpu.shading import BLEND, OPAQUE
from p3d_cpu.vector import (
    Vec,
    absolute,
    bits,
    common_bits,
    floats,
    fma,
    ints,
    iota,
    minimum,
    to_float,
    vec4,
    where,
)
from p3d_software._kernels.layout import (
    CLUSTER,
    FLAG_BITS,
    FORWARD,
    GEOMETRY_TICKET,
    GUARD,
    STAGED,
    SUBPIXELS,
    UNSORTED,
    Draw,
    InstanceData,
    Job,
    Stage,
    View,
)
from p3d_software._kernels.readers import instance_at, stage_at, view_at
from p3d_software._kernels.setup import set_up

_ALL = (1 << LANES) - 1


@inline
def _compose(outer: Pointer, inner: Pointer, result: Pointer) -> None:
    for row in range(0, 12, 4):
        sums = (
            outer[row] * load4(inner, 0) + outer[row + 1] * load4(inner, 4) + outer[row + 2] * load4(inner, 8)
        )
        store(result, row, sums + where(vec4(0, 0, 0, 1) > 0, load4(outer, row), 0))


@inline
def _load_matrices(view: View, draw: Draw, instance: int, stage: Stage) -> None:
    _compose(draw.transform, offset(draw.matrices, 12 * instance), stage.world)
    _compose(view.matrix, stage.world, stage.exact)
    for row in range(0, 12, 4):
        store(stage.matrix, row, to_float(load4(stage.exact, row)))
    m = stage.world
    stage.determinant = (
        m[0] * (m[5] * m[10] - m[6] * m[9])
        + m[1] * (m[6] * m[8] - m[4] * m[10])
        + m[2] * (m[4] * m[9] - m[5] * m[8])
    )


@inline
def _store_normal_matrix(stage: Stage, placed: InstanceData) -> None:
    """It is the cofactor matrix, scaled to fit float32."""
    m, cofactors, total = stage.world, stage.polygons, 1e-300
    for i in range(3):
        for j in range(3):
            a, b, c, d = (i + 1) % 3 * 4, (i + 2) % 3 * 4, (j + 1) % 3, (j + 2) % 3
            cofactors[3 * j + i] = m[a + c] * m[b + d] - m[a + d] * m[b + c]
            total += abs(cofactors[3 * j + i])
    scale = (-1e3 if stage.determinant < 0 else 1e3) / total
    for k in range(9):
        placed.normal_matrix[k] = cofactors[k] * scale


@inline
def _transform(m: Pointer, x: Vec, y: Vec, z: Vec) -> Vec:
    return fma(x, m[0], fma(y, m[1], fma(z, m[2], m[3])))


@inline
def _outcode(view: View, x: Vec, y: Vec, distance: Vec) -> Vec:
    """The Cohen-Sutherland outcode: a bit for each side of the frustum that a point lies beyond."""
    w = where(view.perspective != 0, distance, 1) * (SUBPIXELS // 2)
    right, bottom, none = w * view.width, w * view.height, ints(0)
    sides = where(x > right, 1, none) | where(x + right < 0, 2, none) | where(y > bottom, 4, none)
    ends = where(distance < view.near, 16, none) | where(distance > view.far, 32, none)
    return sides | where(y + bottom < 0, 8, none) | ends


@inline
def _box_is_outside(view: View, m: Pointer, box: Pointer) -> bool:
    x = where(iota() & 1 == 0, floats(box[0]), box[3])
    y = where(iota() & 2 == 0, floats(box[1]), box[4])
    z = where(iota() & 4 == 0, floats(box[2]), box[5])
    codes = _outcode(
        view, _transform(m, x, y, z), _transform(offset(m, 4), x, y, z), _transform(offset(m, 8), x, y, z)
    )
    return common_bits(codes) != 0  # type: ignore[no-any-return]


@inline
def _stage_block(view: View, draw: Draw, stage: Stage, first: int) -> tuple[int, int]:
    """Transform 16 triangles. Returns the mask of those to set up, and how many places they take."""
    faces, ordered, m = iota() + first, address_of(draw.order) != 0, stage.matrix
    live, safe = bits(faces < draw.face_count), _ALL
    if ordered:
        faces = gather(draw.order, minimum(faces, draw.face_count - 1))
    reach_x, reach_y = (view.width / 2 + GUARD) * SUBPIXELS, (view.height / 2 + GUARD) * SUBPIXELS
    for corner in range(3):
        xs, stride = offset(draw.corners, 3 * corner * draw.stride), draw.stride
        if ordered:
            x = gather(xs, faces)
            y = gather(offset(xs, stride), faces)
            z = gather(offset(xs, 2 * stride), faces)
        else:
            x, y, z = load(xs, first), load(xs, stride + first), load(xs, 2 * stride + first)
        x, y, z = _transform(m, x, y, z), _transform(offset(m, 4), x, y, z), _transform(offset(m, 8), x, y, z)
        w = where(view.perspective != 0, z, 1)
        safe &= bits((absolute(x) <= w * reach_x) & (absolute(y) <= w * reach_y) & (z >= view.near))
        store(stage.corners, 5 * corner * STAGED, x)
        store(stage.corners, (5 * corner + 1) * STAGED, y)
        store(stage.corners, (5 * corner + 2) * STAGED, z)
    store(stage.faces, 0, faces)
    store(stage.flags, 0, 0)
    if not live & ~safe:
        return live, LANES

    codes = ints(-1)
    for at in range(0, 15 * STAGED, 5 * STAGED):
        rows = offset(stage.corners, at)
        codes &= _outcode(view, load(rows, 0), load(rows, STAGED), load(rows, 2 * STAGED))
    live &= bits(codes == 0)
    if not live & ~safe:
        return live, LANES
    store(stage.fields, 0, faces)
    call(view.clip, address_of(view), address_of(draw), address_of(stage), live, ~safe)
    return _ALL, stage.fields[0]


@inline
def _draw_instance(
    view: View, job: Job, stage: Stage, index: int, instance: int, first: int, end: int
) -> bool:
    """Blocks `first` to `end` of one instance. False if the job has no more room for records."""
    draw = view.draws[index]
    _load_matrices(view, draw, instance, stage)
    record, two_sided = stage.records, draw.two_sided != 0 or not view.culling
    flags = record << FLAG_BITS | (0 if draw.material.blend == OPAQUE else FORWARD)
    flags |= UNSORTED if view.unsorted and draw.material.blend == BLEND else 0
    has_boxes = address_of(draw.boxes) != 0
    stage.records = record + 1
    stage.depth_layer = draw.depth_layer if address_of(view.pixels) else 0
    block = first
    while block < end:
        cluster, is_new = block // CLUSTER, block == first or block % CLUSTER == 0
        if has_boxes and is_new and _box_is_outside(view, stage.matrix, offset(draw.boxes, 6 * cluster)):
            block = (cluster + 1) * CLUSTER
            continue
        if stage.records + 2 * STAGED > job.end_record:
            return False
        live, staged = _stage_block(view, draw, stage, block * LANES)
        for at in range(0, staged if live else 0, LANES):
            set_up(view, job, stage, at, live & ((1 << min(staged - at, LANES)) - 1), flags, two_sided)
        block += 1
    if stage.records == record + 1:
        stage.records = record
    else:
        placed = instance_at(address_of(view.triangles[record]))
        if address_of(view.pixels):
            _store_normal_matrix(stage, placed)
        store(placed.tint, 0, load4(draw.tints, 4 * instance))
        placed.draw, placed.instance = index, instance
    return True


@inline
def _draw_job(view: View, job: Job, stage: Stage) -> bool:
    stage.records, stage.span_count = job.first_record, 0
    block, index, start = job.first_block, 0, 0
    while block < job.end_block:
        if view.block_ends[index] > block:
            each = (view.draws[index].face_count + LANES - 1) // LANES
            instance, first = divmod(block - start, each)
            while block < min(view.block_ends[index], job.end_block):
                end = min(each, first + job.end_block - block)
                if not _draw_instance(view, job, stage, index, instance, first, end):
                    return False
                block, instance, first = block + end - first, instance + 1, 0
        start, index = view.block_ends[index], index + 1
    return True


@inline
def bin_spans(view: View, job: Job, count: int) -> int:
    """A counting sort by tile, which keeps the order. Returns the number of items, fitting or not."""
    starts, items, spans, across, total = job.starts, job.items, job.spans, view.tiles_across, 0
    for tile in range(view.tile_count + 2):
        starts[tile] = 0
    for filling in range(2):
        for k in range(count):
            record, span = spans[2 * k], spans[2 * k + 1]
            left, right, y, bottom = span & 255, span >> 8 & 255, span >> 16 & 255, span >> 24 & 255
            x = left
            while y <= bottom:
                slot = y * across + x + 2 - filling
                place = starts[slot]
                starts[slot] = place + 1
                if filling:
                    items[place] = record
                x, y = (left, y + 1) if x == right else (x + 1, y)
        if not filling:
            for tile in range(2, view.tile_count + 2):
                total += starts[tile]
                starts[tile] = total
            if total > job.item_room:
                break
    return total


def geometry(view_address: int, stage_address: int) -> None:
    view, stage = view_at(view_address), stage_at(stage_address)
    while True:
        ticket = take_ticket(offset(view.tickets, GEOMETRY_TICKET))
        if ticket >= view.job_count:
            return
        job = view.jobs[ticket]
        job.items_needed = bin_spans(view, job, stage.span_count) if _draw_job(view, job, stage) else -1
