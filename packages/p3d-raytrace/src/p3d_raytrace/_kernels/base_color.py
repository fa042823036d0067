"""The colour at one point of a face: the instance's × the corners' × the texture's."""

from typing import NamedTuple

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, load4, offset
from p3d_cpu.sampler import is_atlas, sample_point, uv_bounds
from p3d_cpu.uploads import Texture
from p3d_cpu.vec4 import cross3, dot3, load_point, load_uv, transform, with_w
from p3d_cpu.vector import Vec, clamp, lane, maximum, sqrt, vec4
from p3d_raytrace._kernels.layout import Draw, Instance, View

# The texture coordinates of a face's corners.
Uvs = tuple[Vec, Vec, Vec]


class PixelSteps(NamedTuple):
    """`steps` × `scale` is how a hit's u and v change from a pixel to the next across, and then to the next down."""

    steps: Vec
    scale: float


@inline
def edges(draw: Draw, corners: Pointer) -> tuple[Vec, Vec]:
    first = load_point(draw.mesh.positions, corners[0])
    return load_point(draw.mesh.positions, corners[1]) - first, load_point(
        draw.mesh.positions, corners[2]
    ) - first


@inline
def pixel_steps(
    view: View, instance: Instance, face: int, direction: Vec, way: float, direct: bool
) -> PixelSteps:
    """By ray differentials, after a ray has come so long a `way`."""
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
    to_u, to_v = cross3(direction, f), cross3(e, direction)
    steps = vec4(dot3(across, to_u), dot3(across, to_v), dot3(down, to_u), dot3(down, to_v))
    return PixelSteps(steps, view.footprint / dot3(e, to_u))


@inline
def squared_span(texture: Texture, uvs: Uvs, pixel: PixelSteps) -> float:
    """The square of how many texels a pixel spans."""
    top, steps = texture.levels, pixel.steps
    texels = vec4(top.width * texture.columns, top.height * texture.rows, 0, 0) * pixel.scale
    p, q = (uvs[1] - uvs[0]) * texels, (uvs[2] - uvs[0]) * texels
    x, y = p * lane(steps, 0) + q * lane(steps, 1), p * lane(steps, 2) + q * lane(steps, 3)
    return max(dot3(x, x), dot3(y, y))


@inline
def corner_uvs(draw: Draw, corners: Pointer) -> Uvs:
    uvs = draw.mesh.uvs
    return load_uv(uvs, corners[0]), load_uv(uvs, corners[1]), load_uv(uvs, corners[2])


@inline
def squared_span_at(
    view: View, instance: Instance, face: int, direction: Vec, way: float, direct: bool
) -> float:
    """That of the colour's texture."""
    draw, pixel = instance.draw, pixel_steps(view, instance, face, direction, way, direct)
    return squared_span(draw.maps.color, corner_uvs(draw, offset(draw.mesh.faces, 3 * face)), pixel)


@inline
def uv_between(texture: Texture, uvs: Uvs, u: float, v: float) -> Vec:
    a, b, c = uvs
    uv = a + (b - a) * u + (c - a) * v
    if is_atlas(texture):
        low, high = uv_bounds(a, b, c)
        uv = clamp(uv, low, high)
    return uv


@inline
def uv_at(draw: Draw, face: int, u: float, v: float) -> Vec:
    return uv_between(draw.maps.color, corner_uvs(draw, offset(draw.mesh.faces, 3 * face)), u, v)


@inline
def straight(texel: Vec) -> Vec:
    """What `sample_point` has read, from 0 to 1 and with straight alpha."""
    return with_w(texel / maximum(texel, max(lane(texel, 3), 1e-6)), lane(texel, 3) / 255)


@inline
def color_at(instance: Instance, face: int, u: float, v: float, span: float) -> Vec:
    """With straight alpha. The last argument says over how many texels to average, squared."""
    draw, color = instance.draw, load4(instance.tint, 0)
    corners = offset(draw.mesh.faces, 3 * face)
    if address_of(draw.mesh.colors):
        a = load4(draw.mesh.colors, 4 * corners[0])
        b = load4(draw.mesh.colors, 4 * corners[1])
        c = load4(draw.mesh.colors, 4 * corners[2])
        color *= a + (b - a) * u + (c - a) * v
    if address_of(draw.maps.color.texels):
        color *= straight(sample_point(draw.maps.color, uv_at(draw, face, u, v), span))
    return color
