"""The colour at one point of a face: the instance's × the corners' × the texture's."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, load4, offset
from p3d_cpu.sampler import is_atlas, sample_point, uv_bounds
from p3d_cpu.vec4 import cross3, dot3, load_point, load_uv, transform, with_w
from p3d_cpu.vector import Vec, clamp, lane, maximum, sqrt, vec4
from p3d_raytrace._kernels.layout import Draw, Instance, View


@inline
def edges(draw: Draw, corners: Pointer) -> tuple[Vec, Vec]:
    first = load_point(draw.mesh.positions, corners[0])
    return load_point(draw.mesh.positions, corners[1]) - first, load_point(
        draw.mesh.positions, corners[2]
    ) - first


@inline
def squared_span_at(
    view: View, instance: Instance, face: int, direction: Vec, way: float, direct: bool
) -> float:
    """The square of how many texels a pixel spans, by ray differentials, after a ray has come so long a `way`."""
    draw = instance.draw
    corners = offset(draw.mesh.faces, 3 * face)
    if direct:
        size = way * dot3(direction, load4(view.forward, 0)) if view.perspective else 1
        across, down = load4(view.step_x, 0) * size, load4(view.step_y, 0) * size
    else:
        across = cross3(direction, vec4(0.36, 0.8, 0.48, 0))
        across *= (
            view.pixel * (way if view.perspective else 1) / lane(sqrt(vec4(dot3(across, across), 0, 0, 0)), 0)
        )
        down = cross3(direction, across)
    e, f = edges(draw, corners)
    e, f = transform(instance.matrix, e), transform(instance.matrix, f)
    to_u, to_v, texture = cross3(direction, f), cross3(e, direction), draw.maps.color
    top = texture.levels
    texels = vec4(top.width * texture.columns, top.height * texture.rows, 0, 0) * (
        view.footprint / dot3(e, to_u)
    )
    first = load_uv(draw.mesh.uvs, corners[0])
    p = (load_uv(draw.mesh.uvs, corners[1]) - first) * texels
    q = (load_uv(draw.mesh.uvs, corners[2]) - first) * texels
    x, y = p * dot3(across, to_u) + q * dot3(across, to_v), p * dot3(down, to_u) + q * dot3(down, to_v)
    return max(dot3(x, x), dot3(y, y))


@inline
def uv_at(draw: Draw, face: int, u: float, v: float) -> Vec:
    corners, uvs = offset(draw.mesh.faces, 3 * face), draw.mesh.uvs
    a, b, c = load_uv(uvs, corners[0]), load_uv(uvs, corners[1]), load_uv(uvs, corners[2])
    uv = a + (b - a) * u + (c - a) * v
    if is_atlas(draw.maps.color):
        low, high = uv_bounds(a, b, c)
        uv = clamp(uv, low, high)
    return uv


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
    if address_of(draw.maps.color.texels):
        texel = sample_point(draw.maps.color, uv_at(draw, face, u, v), squared_span)
        color *= with_w(texel / maximum(texel, max(lane(texel, 3), 1e-6)), lane(texel, 3) / 255)
    return color
