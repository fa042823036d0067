"""Hands blocks of rays to the traversals. Each takes what the one before has left."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, call, load, offset
from p3d_cpu.triples import along, load_triple
from p3d_cpu.vector import bits, count_bits
from p3d_raytrace._kernels.layout import VISIBLE, View
from p3d_raytrace._kernels.ray_layout import Rays
from p3d_raytrace._kernels.readers import rays_at, view_at

# Fewer rays have too little to overlap.
_FEWEST_STREAMED = 6


@inline
def _among_layers(view: View, rays: Rays) -> int:
    """The lanes whose hit may lie in one plane with a face of another layer."""
    x, y, z = along(load_triple(rays.origin), load_triple(rays.direction), load(rays.distance, 0))
    found = 0
    for k in range(view.layer_box_count):
        box = offset(view.layer_boxes, 6 * k)
        found |= bits(
            (x >= box[0]) & (y >= box[1]) & (z >= box[2]) & (x <= box[3]) & (y <= box[4]) & (z <= box[5])
        )
    return found & bits(load(rays.owner, 0) >= 0)


def traverse(view_address: int, worker_address: int, blocks_address: int, count: int) -> None:
    """Finds the closest hits of so many blocks of rays, or how much light gets along so many of shadow rays."""
    view, blocks, scattered = view_at(view_address), rays_at(blocks_address), 0
    sees = blocks.wanted == VISIBLE
    for k in range(count):
        rays = blocks[k]
        rays.unsure = rays.lanes & bits(load(rays.after_owner, 0) >= 0) if sees else 0
        rays.scattered = rays.lanes & ~rays.unsure
        if rays.scattered:
            call(view.packet, view_address, worker_address, address_of(rays))
        scattered += count_bits(rays.scattered)
    if scattered >= _FEWEST_STREAMED:
        call(
            view.stream_hits if sees else view.stream_shadows,
            view_address,
            worker_address,
            blocks_address,
            count,
        )
    for k in range(count):
        rays, singly = blocks[k], view.closest_hit if sees else view.shadow
        lanes = rays.unsure | rays.scattered
        if view.layer_box_count and sees:
            # The quick traversals allow too little for rounding to rank the layers.
            singly, lanes = view.layered_hit, lanes | rays.lanes & _among_layers(view, rays)
        if lanes:
            call(singly, view_address, worker_address, address_of(rays), lanes)
