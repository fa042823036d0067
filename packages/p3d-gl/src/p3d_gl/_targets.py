"""Render targets. Pictures are drawn upside down: row 0 is their top, as in the arrays of the core.

Depth is reversed, 1 at the near plane and 0 at the far one, because floats are densest near 0.
"""

from typing import Any

from p3d.backend import Rect
from p3d_gl._context import Context

_RENDERBUFFER, _DEPTH_32F = 0x8D41, 0x8CAC
_COLOR_BIT, _DEPTH_BIT = 0x4000, 0x100


class Target:
    """Premultiplied colour and depth. After `resolve`, `texture` and `resolved` hold the picture."""

    def __init__(self, context: Context, size: tuple[int, int], samples: int) -> None:
        gl = self._gl = context.gl
        self.texture = gl.texture(size, 4)
        self.texture.filter = gl.NEAREST, gl.NEAREST
        color = gl.renderbuffer(size, samples=samples) if samples else self.texture
        depth = gl.depth_renderbuffer(size, samples=samples)
        context.calls.BindRenderbuffer(_RENDERBUFFER, depth.glo)
        context.calls.RenderbufferStorageMultisample(_RENDERBUFFER, samples, _DEPTH_32F, *size)
        self.framebuffer = gl.framebuffer([color], depth)
        self.resolved = gl.framebuffer([self.texture]) if samples else self.framebuffer
        self._parts = self.framebuffer, self.resolved, color, depth, self.texture

    def resolve(self) -> None:
        if self.resolved is not self.framebuffer:
            select(self.framebuffer, Rect(0, 0, *self.texture.size))
            self._gl.copy_framebuffer(self.resolved, self.framebuffer)

    def release(self) -> None:
        for part in self._parts:
            part.release()


def select(framebuffer: Any, rect: Rect) -> None:
    """Draw and clear only this part of a framebuffer from now on."""
    framebuffer.viewport = framebuffer.scissor = tuple(rect)
    framebuffer.use()


def clear(context: Context, color: tuple[float, ...] | None, *, depth: bool) -> None:
    if color is not None:
        context.calls.ClearColor(*color)
    context.calls.DepthMask(True)
    context.calls.ClearDepth(0)
    context.calls.Clear((color is not None) * _COLOR_BIT | depth * _DEPTH_BIT)
