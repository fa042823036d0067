"""The depth textures and the passes of depth peeling, which `p3d_gpu.peeling` describes."""

import struct
from collections.abc import Callable
from typing import Any

from p3d.backend import Rect
from p3d_gl._context import Context
from p3d_gl._targets import Target, clear, select
from p3d_gpu.peeling import ENDS, MOST_PEELS, PEEL_TEXELS
from p3d_gpu.shaders import PEEL_UNITS

_TEXTURE_2D, _DEPTH_32F, _DEPTH, _FLOAT = 0x0DE1, 0x8CAC, 0x1902, 0x1406
# A peel with no more than this share of the pixels is not worth its passes: faces that meet often overlap in a few.
_NEGLIGIBLE = 2e-5


class Peels:
    """For targets of one size. A texture is made when it is first needed."""

    def __init__(self, context: Context, size: tuple[int, int], query: Any) -> None:
        """`query` is an occlusion query, which the caller keeps since moderngl can't free one."""
        self._context, self._size, self._query = context, size, query
        self._ends = [context.gl.texture((1, 1), 1, struct.pack("f", each), dtype="f4") for each in ENDS]
        self._framebuffers: list[Any] = []

    def blend(self, target: Target, viewport: Rect, complexity: int, draw: Callable[[str], None]) -> None:
        """`draw` draws all translucent faces, with the flag that it is given."""
        peels = [self._ends[0]]
        for k in range(min(complexity, MOST_PEELS, PEEL_TEXELS // (self._size[0] * self._size[1]))):
            framebuffer = self._framebuffer(k)
            select(framebuffer, viewport)
            clear(self._context, None, depth=True)
            peels[-1].use(PEEL_UNITS[0])
            with self._query:
                draw("PEEL")
            if self._query.samples <= _NEGLIGIBLE * viewport.width * viewport.height:
                break
            peels.append(framebuffer.depth_attachment)
        select(target.framebuffer, viewport)
        if len(peels) <= 2:
            draw("")
            return
        peels.append(self._ends[1])
        for k in reversed(range(len(peels) - 2)):
            for unit, texture in zip(PEEL_UNITS, peels[k:], strict=False):
                texture.use(unit)
            draw("SLAB")

    def release(self) -> None:
        for part in (
            *self._ends,
            *[each.depth_attachment for each in self._framebuffers],
            *self._framebuffers,
        ):
            part.release()

    def _framebuffer(self, k: int) -> Any:
        if k == len(self._framebuffers):
            gl = self._context.gl
            texture = gl.depth_texture(self._size)
            texture.compare_func, texture.filter = "", (gl.NEAREST, gl.NEAREST)
            texture.use(PEEL_UNITS[0])
            self._context.calls.TexImage2D(_TEXTURE_2D, 0, _DEPTH_32F, *self._size, 0, _DEPTH, _FLOAT, None)
            self._framebuffers.append(gl.framebuffer(depth_attachment=texture))
        return self._framebuffers[k]
