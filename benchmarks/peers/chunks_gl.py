"""The peer for a world of chunks: hand-written OpenGL that draws the triangles of views from static buffers."""

from collections.abc import Sequence
from typing import Any, cast

import moderngl
import numpy as np

from benchmarks.peers.plain_gl import upside_down
from benchmarks.scenes import Array
from benchmarks.timing import SIZE
from p3d.backend import Batch, FrameView

_VERTEX = """#version 330
uniform mat4 camera; uniform vec3 eye, ambient;
in vec3 position; in vec2 uv; in vec4 color; in float share;
out vec3 way; out vec2 t; out vec4 c;
void main() {
    gl_Position = camera * vec4(position, 1);
    way = position - eye; t = uv; c = color;
    if (share > 0.0) c.rgb *= ambient * share;
}
"""
_FRAGMENT = """#version 330
uniform sampler2D image; uniform vec3 haze; uniform vec2 fog;
in vec3 way; in vec2 t; in vec4 c; out vec4 pixel;
void main() {
    pixel = c; %s
    pixel.rgb = mix(min(pixel.rgb, 1.0), haze, clamp((length(way) - fog.x) * fog.y, 0.0, 1.0));
}
"""
_PAINTS = {
    "plain": "",
    "textured": "pixel *= texture(image, t);",
    "cutout": "pixel *= texture(image, t); if (pixel.a < 0.5) discard;",
}


class ChunksGL:
    """`load` is not timed, so the peer gets its meshes, culling and sorting for nothing. It draws no HUD."""

    def __init__(self) -> None:
        self._gl = gl = cast(Any, moderngl).create_standalone_context(backend="egl")
        self._programs = {
            name: gl.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT % paint)
            for name, paint in _PAINTS.items()
        }
        self._target, self._pixels = gl.simple_framebuffer(SIZE), np.empty((SIZE[1], SIZE[0], 4), np.uint8)
        self._depths = gl.framebuffer(depth_attachment=self._target.depth_attachment)
        gl.enable(gl.DEPTH_TEST)
        gl.front_face, gl.gc_mode = "cw", "context_gc"
        gl.blend_func = gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA
        self._meshes: dict[Batch, Any] = {}
        self._textures: dict[str, Any] = {}

    def load(self, views: Sequence[FrameView]) -> None:
        """Upload what is new in these views, each of which fills the picture."""
        self._views, known = views, self._meshes
        with self._gl:
            self._meshes = {
                batch: known.get(batch) or self._upload(batch) for view in views for batch in view.batches
            }
            self._gl.gc()
            self._gl.finish()

    def draw(self) -> Array:
        with self._gl:
            for view in self._views:
                self._draw(view)
            self._target.read_into(self._pixels, components=4)
        return self._pixels

    def _draw(self, view: FrameView) -> None:
        gl, target, fog = self._gl, self._target, view.fog
        values: dict[str, Any] = {
            "camera": upside_down(view.camera).T.ravel(),
            "eye": view.camera.eye,
            "ambient": view.ambient,
            "haze": np.divide(fog.color, 255) if fog else (0, 0, 0),
            "fog": (fog.start, 1 / (fog.end - fog.start)) if fog else (0, 0),
        }
        for program in self._programs.values():
            for name, value in values.items():
                program[name].value = tuple(value)
        target.depth_mask, state = True, None
        if view.background.color is None:
            self._depths.clear()
        else:
            target.clear(*np.divide(view.background.color, 255), 1)
        target.use()
        for batch in view.batches:
            mesh, texture = self._meshes[batch]
            if state != (state := (batch.blend == "blend", batch.material.two_sided, texture)):
                gl.enable_only(gl.DEPTH_TEST | gl.BLEND * state[0] | gl.CULL_FACE * (not state[1]))
                target.depth_mask = not state[0]
                if texture:
                    texture.use()
            mesh.render()

    def close(self) -> None:
        self._gl.gc_mode = None
        self._gl.release()

    def _upload(self, batch: Batch) -> tuple[Any, Any]:
        gl, mesh, places = self._gl, batch.mesh, batch.matrices()
        points = (mesh.positions @ places[:, :, :3].swapaxes(1, 2) + places[:, None, :, 3]).reshape(-1, 3)
        faces = (batch.faces() + len(mesh.positions) * np.arange(len(places))[:, None, None]).reshape(-1, 3)
        # The land has its light in its vertex colours, and no sun.
        shares = np.full(len(points), 0 if batch.material.glow else batch.material.ambient)
        tints = np.ones((len(mesh.positions), 4)) if mesh.colors is None else mesh.colors
        inputs: list[tuple[Array, str, str]] = [(points, "3f", "position"), (shares, "1f", "share")]
        inputs.append((batch.instances.colors[:, None] * tints, "4f", "color"))
        paint, texture = "plain", None
        if batch.texture is not None and mesh.uvs is not None:
            inputs.append((np.tile(mesh.uvs, (len(places), 1)), "2f", "uv"))
            paint, bitmap = "cutout" if batch.blend == "cutout" else "textured", batch.texture.bitmap
            if (texture := self._textures.get(bitmap.key)) is None:
                texture = gl.texture(bitmap.pixels.shape[1::-1], 4, bitmap.pixels.tobytes())
                # The last level has one texel for each cell of the atlas.
                texture.build_mipmaps(0, (len(bitmap.pixels) // batch.texture.tiles[1]).bit_length() - 1)
                texture.filter = gl.NEAREST_MIPMAP_LINEAR, gl.NEAREST
                self._textures[bitmap.key] = texture
        buffers = [(gl.buffer(array.astype("f4").tobytes()), *rest) for array, *rest in inputs]
        return gl.vertex_array(
            self._programs[paint], buffers, gl.buffer(faces.astype("i4").tobytes())
        ), texture
