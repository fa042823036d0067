"""The peer: a scene in hand-written OpenGL, with static buffers, one instanced draw and a reused array."""

import math
from typing import Any, cast

import moderngl
import numpy as np

import p3d
from benchmarks.scenes import Array, Scene
from benchmarks.timing import SIZE

_VERTEX = """#version 330
uniform mat4 camera;
in vec3 position, normal, color; in vec2 uv; in mat4 place;
out vec3 n; out vec2 t; flat out vec3 c;
void main() {
    gl_Position = camera * (place * vec4(position, 1));
    n = mat3(place) * normal; t = uv; c = color;
}
"""
_FRAGMENT = """#version 330
uniform sampler2D image;
in vec3 n; in vec2 t; flat in vec3 c; out vec4 pixel;
void main() {
    float light = 0.25 + 0.75 * max(0.0, dot(normalize(n), normalize(vec3(1, 1.3, 0.6))));
    pixel = vec4(%s * light, 1);
}
"""


class PlainGL:
    def __init__(self, scene: Scene) -> None:
        self._gl = gl = cast(Any, moderngl).create_standalone_context(backend="egl")
        color = "c" if scene.image is None else "c * texture(image, t).rgb"
        self._program = gl.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT % color)
        places = np.tile(np.eye(4), (len(scene.colors), 1, 1))
        if scene.turns is not None:
            places[:, :3, :3], places[:, 3, :3] = scene.turns.swapaxes(1, 2), scene.places
        inputs = [(scene.positions, "3f", "position"), (scene.normals, "3f", "normal")]
        inputs += [(scene.colors, "3f/i", "color"), (places, "16f/i", "place")]
        if scene.image is not None and scene.uvs is not None:
            inputs.append((scene.uvs, "2f", "uv"))
            texture = gl.texture(
                scene.image.shape[1::-1], 4, np.insert(scene.image, 3, 255, axis=2).tobytes()
            )
            texture.filter = (gl.LINEAR, gl.LINEAR) if scene.bilinear else (gl.NEAREST, gl.NEAREST)
            texture.use()
        buffers = [(gl.buffer(array.astype("f4").tobytes()), *rest) for array, *rest in inputs]
        self._mesh = gl.vertex_array(self._program, buffers, gl.buffer(scene.faces.astype("i4").tobytes()))
        self._count, self._target = len(places), gl.simple_framebuffer(SIZE)
        self._pixels = np.empty((SIZE[1], SIZE[0], 4), np.uint8)
        self._target.use()
        gl.enable(gl.DEPTH_TEST | gl.CULL_FACE)
        gl.front_face = "cw"

    def draw(self, camera: p3d.Camera) -> Array:
        with self._gl:
            self._program["camera"].write(upside_down(camera).T.astype("f4").tobytes())
            self._target.clear(1, 1, 1, 1)
            self._mesh.render(instances=self._count)
            self._target.read_into(self._pixels, components=4)
        return self._pixels

    def close(self) -> None:
        self._gl.release()


def upside_down(camera: p3d.Camera) -> Array:
    """World to clip space, flipped so that the top row is read first."""
    forward = (camera.target - camera.eye).normalized()
    right = forward.cross(camera.up).normalized()
    x, y, w = (np.array([*axis, -axis.dot(camera.eye)]) for axis in (right, right.cross(forward), forward))
    zoom, near, far = 1 / math.tan(math.radians(camera.fov) / 2), camera.near or 0.1, camera.far or 1000
    z = (w * (far + near) - np.array([0, 0, 0, 2 * far * near])) / (far - near)
    return np.array([x * zoom * SIZE[1] / SIZE[0], -y * zoom, z, w])
