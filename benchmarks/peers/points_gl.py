"""The peer: a cloud as `GL_POINTS` from static buffers. They are square, which is the least work."""

from typing import Any, cast

import moderngl
import numpy as np

import p3d
from benchmarks.peers.plain_gl import upside_down
from benchmarks.scenes import Array
from benchmarks.timing import SIZE

_VERTEX = """#version 330
uniform mat4 camera;
in vec3 position, color; flat out vec3 c;
void main() { gl_Position = camera * vec4(position, 1); c = color; }
"""
_FRAGMENT = """#version 330
flat in vec3 c; out vec4 pixel;
void main() { pixel = vec4(c, 1); }
"""


class PointsGL:
    def __init__(self, positions: Array, colors: Array, size: float) -> None:
        self._gl = gl = cast(Any, moderngl).create_standalone_context(backend="egl")
        self._program = gl.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)
        buffers = [(gl.buffer(positions), "3f", "position"), (gl.buffer(colors), "3f1", "color")]
        self._cloud, self._target = gl.vertex_array(self._program, buffers), gl.simple_framebuffer(SIZE)
        self._pixels = np.empty((SIZE[1], SIZE[0], 4), np.uint8)
        self._target.use()
        gl.enable(gl.DEPTH_TEST)
        gl.point_size = size

    def draw(self, camera: p3d.Camera) -> Array:
        with self._gl:
            self._program["camera"].write(upside_down(camera).T.astype("f4").tobytes())
            self._target.clear(1, 1, 1, 1)
            self._cloud.render(self._gl.POINTS)
            self._target.read_into(self._pixels, components=4)
        return self._pixels

    def close(self) -> None:
        self._gl.release()
