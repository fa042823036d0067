"""Reads the three commonest maps for a block of paths, whose texels lie far apart.

Each step is a short loop over all the reads, so that their waits for memory overlap.
"""

from typing import Annotated, Any

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import Pointer, address_of, load4, offset, reader, store
from p3d_cpu.records import LANES, Field, Record
from p3d_cpu.sampler import is_atlas, map_uv
from p3d_cpu.uploads import Map, Texture
from p3d_cpu.vec4 import load_uv
from p3d_cpu.vector import Vec, clamp, floor, lane, lowest_bit, minimum, to_float, to_int, vec4, where
from p3d_raytrace._kernels.layout import Draw, View
from p3d_raytrace._kernels.ray_layout import Lookup, Rays, Worker

# A face's three vertex numbers, and the weights of the last two.
Point = tuple[Pointer, float, float]


class _Pair(Record):
    """Two texels, of one word each or, if they are linear, of two."""

    words: Annotated[Any, Field("i", 4)]


_lookup_at, _pair_at = reader(Lookup), reader(_Pair)


@inline
def _between(uvs: Pointer, point: Point) -> Vec:
    corners, u, v = point
    a = load_uv(uvs, corners[0])
    return a + (load_uv(uvs, corners[1]) - a) * u + (load_uv(uvs, corners[2]) - a) * v


@inline
def point_uv(draw: Draw, map_: Map, point: Point) -> Vec:
    uv = _between(draw.mesh.uvs2 if map_.uv_set else draw.mesh.uvs, point)
    u, v = map_uv(map_, lane(uv, 0), lane(uv, 1), float32(1))
    return vec4(u, v, 0, 0)


@inline
def _locate(texture: Texture, uv: Vec, out: Lookup) -> None:
    """Finds the texels that `sample_point` would read at full size."""
    top, texel_bytes = texture.levels, 4 << texture.linear
    size = vec4(top.width, top.height, 1, 1)
    place = (minimum(uv - floor(uv), 1) if texture.repeat else clamp(uv, 0, 1)) * size
    place = place + 0.5 if texture.smooth else minimum(floor(place), size - 1) + 1
    at = to_int(place)
    out.above = address_of(texture.texels) + (lane(at, 1) * top.pitch + lane(at, 0)) * texel_bytes
    out.below, out.linear = out.above + top.pitch * texel_bytes, texture.linear
    store(out.value, 0, place - floor(place))


@inline
def _texel(row: int, column: int, linear: int) -> Vec:
    words, none = _pair_at(row).words, to_int(vec4(0, 0, 0, 0))
    if linear:
        both = where(vec4(1, 1, 0, 0) > 0, none + words[2 * column], none + words[2 * column + 1])
        return to_float(both >> to_int(vec4(0, 16, 0, 16)) & 65535)
    return to_float((none + words[column]) >> to_int(vec4(0, 8, 16, 24)) & 255)


@inline
def _filter(lookup: Lookup) -> None:
    linear, across, down = lookup.linear, lookup.value[0], lookup.value[1]
    a, b = _texel(lookup.above, 0, linear), _texel(lookup.above, 1, linear)
    c, d = _texel(lookup.below, 0, linear), _texel(lookup.below, 1, linear)
    above, below = a + (b - a) * across, c + (d - c) * across
    store(lookup.value, 0, (above + (below - above) * down) * float32(1 / 257 if linear else 1))


@inline
def _in_atlas(map_: Map) -> bool:
    return address_of(map_) != 0 and is_atlas(map_.texture)


@inline
def look_up(view: View, worker: Worker, rays: Rays, lanes: int) -> int:
    """Returns the lanes that it has done: those of physically based surfaces, but for atlases."""
    lookups, done, located = _lookup_at(address_of(worker.lookups)), 0, 0
    while lanes:
        k = lowest_bit(lanes)
        lanes &= lanes - 1
        draw = view.instances[rays.owner[k]].draw
        color, metal_rough, normal = draw.maps.color, draw.maps.metal_rough, draw.maps.normal
        if not draw.physical.is_physical or is_atlas(color) or _in_atlas(metal_rough) or _in_atlas(normal):
            continue
        done |= 1 << k
        point = offset(draw.mesh.faces, 3 * rays.face[k]), rays.u[k], rays.v[k]
        for slot in range(3):
            store(lookups[k + slot * LANES].value, 0, vec4(255, 255, 255, 255))
        if address_of(color.texels):
            _locate(color, _between(draw.mesh.uvs, point), lookups[k])
            located |= 1 << k
        if address_of(metal_rough):
            _locate(metal_rough.texture, point_uv(draw, metal_rough, point), lookups[k + LANES])
            located |= 1 << k + LANES
        if address_of(normal):
            _locate(normal.texture, point_uv(draw, normal, point), lookups[k + 2 * LANES])
            located |= 1 << k + 2 * LANES
    waiting = located
    while waiting:
        lookup = lookups[lowest_bit(waiting)]
        waiting &= waiting - 1
        lookup.touched = _pair_at(lookup.above).words[0] ^ _pair_at(lookup.below).words[0]
    while located:
        _filter(lookups[lowest_bit(located)])
        located &= located - 1
    return done


@inline
def looked_up(worker: Worker, k: int) -> tuple[Vec, Vec, Vec]:
    """A lane's colour, metal and roughness, and normal, the first up to 255 and the others up to 1. No map is white."""
    own = _lookup_at(address_of(worker.lookups))[k]
    return (
        load4(own.value, 0),
        load4(own[LANES].value, 0) * (1 / 255),
        load4(own[2 * LANES].value, 0) * (1 / 255),
    )
