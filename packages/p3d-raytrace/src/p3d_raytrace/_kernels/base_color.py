"""The colour at one point of a face: the instance's × the corners' × the texture's."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, load4, offset
from p3d_cpu.sampler import is_atlas, sample_point, uv_bounds
from p3d_cpu.vec4 import load_uv, with_w
from p3d_cpu.vector import Vec, clamp, lane, maximum
from p3d_raytrace._kernels.layout import Instance
from p3d_raytrace._kernels.readers import instance_at, worker_at


@inline
def color_at(instance: Instance, face: int, u: float, v: float, squared_span: float) -> Vec:
    """With straight alpha. The last argument says over how many texels to average, squared."""
    draw, color = instance.draw, load4(instance.tint, 0)
    corners = offset(draw.mesh.faces, 3 * face)
    if address_of(draw.mesh.colors):
        a = load4(draw.mesh.colors, 4 * corners[0])
        b = load4(draw.mesh.colors, 4 * corners[1])
        c = load4(draw.mesh.colors, 4 * corners[2])
        color *= a + (b - a) * u + (c - a) * v
    texture, uvs = draw.maps.color, draw.mesh.uvs
    if address_of(texture.texels):
        a, b, c = load_uv(uvs, corners[0]), load_uv(uvs, corners[1]), load_uv(uvs, corners[2])
        uv = a + (b - a) * u + (c - a) * v
        if is_atlas(texture):
            low, high = uv_bounds(a, b, c)
            uv = clamp(uv, low, high)
        texel = sample_point(texture, uv, squared_span)
        color *= with_w(texel / maximum(texel, max(lane(texel, 3), 1e-6)), lane(texel, 3) / 255)
    return color


def alpha_at(instance_address: int, face: int, worker_address: int) -> None:
    """The alpha at the worker's `weights`."""
    weights = worker_at(worker_address).weights
    weights[2] = lane(color_at(instance_at(instance_address), face, weights[0], weights[1], 0.0), 3)
