"""The renderer: a `Frame` in, and pixels out or onto a window."""

import contextlib
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Batch, Frame, FrameView, Memory, Rect, overlay
from p3d_gl._context import Context
from p3d_gl._draws import Draws
from p3d_gl._passes import Passes
from p3d_gl._peels import Peels
from p3d_gl._shadows import Shadows
from p3d_gl._targets import Target, clear, select
from p3d_gl._uniform_blocks import floats, lamps_block, sky_rays, view_block
from p3d_gpu.depth import WIDEST_SIGNED_RANGE
from p3d_gpu.lamp_clusters import linear_lamps, split_lights
from p3d_gpu.peeling import depth_complexity
from p3d_gpu.shaders import REFLECTIONS_UNIT, sky_shader, source
from p3d_gpu.variants import Mode

# Larger frames are drawn in tiles, which also bounds the memory that samples take.
_LARGEST_TILE = 8192
_PRESENT = (resources.files("p3d_gl") / "glsl" / "present.frag").read_text("utf-8")


class GlRenderer:
    """Draws whole frames with a context, which it takes over. Threads may share one; they then take turns."""

    def __init__(self, context: Context, *, msaa: int | None = None) -> None:
        self.memory = Memory()
        self._context, self._closed = context, False
        self._quads: dict[str, Any] = {}
        with context:
            info = context.gl.info
            limit = info["GL_MAX_TEXTURE_SIZE"]
            self._tile = min(
                _LARGEST_TILE, limit, info["GL_MAX_RENDERBUFFER_SIZE"], *info["GL_MAX_VIEWPORT_DIMS"]
            )
            samples = min(msaa or 0, context.gl.max_samples)
            self._samples = samples if samples > 1 else 0
            self._draws = Draws(context, limit, self._view_texture)
            self._passes = Passes(context, self._draws.ordered)
            self._shadows = Shadows(context, self._draws, self._passes, limit)
            self._query = context.gl.query(samples=True)

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        pixels = np.empty((frame.size[1], frame.size[0], 4), np.uint8)
        with self._one_frame():
            for tile in self._tiles(frame.size):
                out = pixels[tile.y : tile.y + tile.height, tile.x : tile.x + tile.width]
                rows = out if out.flags.c_contiguous else np.empty_like(out)
                self._draw_tile(frame, tile).resolved.read_into(rows, (0, 0, *tile[2:]), components=4)
                if rows is not out:
                    out[:] = rows
        if not frame.see_through:
            return pixels
        from PIL import Image

        return np.array(Image.frombuffer("RGBa", frame.size, pixels, "raw", "RGBa", 0, 1).convert("RGBA"))

    def present(self, frame: Frame) -> None:
        """Draw into the default framebuffer, over black."""
        with self._one_frame():
            for tile in self._tiles(frame.size):
                self._show(self._draw_tile(frame, tile).texture, tile, frame.size[1], straight=False)

    def present_pixels(self, pixels: NDArray[np.uint8]) -> None:
        """Put pixels with straight alpha into the default framebuffer, over black."""
        height, width = pixels.shape[:2]
        size = min(width, self._tile), min(height, self._tile)
        with self._one_frame():
            texture = self._draws.scratch.get(
                ("pixels", size), lambda: (self._context.gl.texture(size, 4), 0)
            )
            for tile in self._tiles((width, height)):
                part = pixels[tile.y : tile.y + tile.height, tile.x : tile.x + tile.width]
                texture.write(np.ascontiguousarray(part), (0, 0, *tile[2:]))
                self._show(texture, tile, height, straight=True)

    def close(self) -> None:
        if self._closed or self._context.is_inherited:
            return
        self._closed, self.memory = True, Memory()
        with contextlib.closing(self._context), self._context:
            self._shadows.end_frame()
            self._passes.release()
            self._draws.release()
            for vertex_array in self._quads.values():
                vertex_array.program.release()
                vertex_array.release()

    @contextlib.contextmanager
    def _one_frame(self) -> Iterator[None]:
        # What overflows float32 is too far away to show.
        with self._context, np.errstate(all="ignore"):
            try:
                yield
            finally:
                self._shadows.end_frame()
                self.memory = self._draws.end_frame()

    def _tiles(self, size: tuple[int, int]) -> Iterator[Rect]:
        for y in range(0, size[1], self._tile):
            for x in range(0, size[0], self._tile):
                yield Rect(x, y, min(self._tile, size[0] - x), min(self._tile, size[1] - y))

    def _draw_tile(self, frame: Frame, tile: Rect) -> Target:
        size = min(frame.size[0], self._tile), min(frame.size[1], self._tile)
        target = self._draws.scratch.get(
            ("target", size), lambda: (Target(self._context, size, self._samples), 0)
        )
        self._start(frame, target)
        for gap in frame.gaps:
            if part := _within(gap, tile):
                select(target.framebuffer, part)
                clear(self._context, (0, 0, 0, 1), depth=False)
        for view in frame.views:
            if part := _within(view.rect, tile):
                x, y, width, height = view.rect
                left, top = (tile.x + part.x - x) / width, (tile.y + part.y - y) / height
                self._draw_view(view, target, part, (left, top, part.width / width, part.height / height))
        target.resolve()
        return target

    def _view_texture(self, frame: Frame) -> Target:
        """The frame has one view, which fills it. It is squeezed if it is larger than a tile."""
        size = min(frame.size[0], self._tile), min(frame.size[1], self._tile)
        with contextlib.ExitStack() as on_failure:
            target = Target(self._context, size, self._samples)
            on_failure.callback(target.release)
            self._start(frame, target)
            self._draw_view(frame.views[0], target, Rect(0, 0, *size), (0, 0, 1, 1))
            target.resolve()
            on_failure.pop_all()
        return target

    def _start(self, frame: Frame, target: Target) -> None:
        if frame.see_through:
            select(target.framebuffer, Rect(0, 0, *target.texture.size))
            clear(self._context, (0, 0, 0, 0), depth=False)

    def _draw_view(
        self, view: FrameView, target: Target, viewport: Rect, part: tuple[float, float, float, float]
    ) -> None:
        """`part` is what the viewport shows of the view, in shares of its size."""
        camera, passes, mode = view.camera, self._passes, Mode.of(view)
        if passes.signed and not camera.ortho and camera.far > WIDEST_SIGNED_RANGE * camera.near:
            mode = mode._replace(frag_depth=True)
        before, unsorted, after = _around_unsorted(view)
        # Even the calls that go unused draw their view textures now, before the target is selected.
        early, _, late = (self._draws.calls(each, mode) for each in (before, unsorted, after))
        self._draws.keep(view.culled, view.rendering.shading)
        self._shadows.prepare(view)
        select(target.framebuffer, viewport)
        self._draw_background(view, part)
        if view.environment:
            self._draws.reflections(view.environment.panorama).use(REFLECTIONS_UNIT)
        if lamps := split_lights(view.lights)[1]:
            passes.set_block("Lamps", lamps_block(lamps, camera.eye))
            passes.set_block("LinearLamps", floats(linear_lamps(lamps)))
        block = view_block(view, part, passes.signed and not mode.frag_depth, passes.layer_slope)

        def draw_unsorted(flag: str) -> None:
            passes.run(self._draws.calls(unsorted, mode.for_peeling(flag)), block, camera.eye, depth=True)

        passes.run(early, block, camera.eye, depth=True)
        if (complexity := sum(map(depth_complexity, unsorted))) > 1:
            size = target.texture.size
            peels = self._draws.scratch.get(
                ("peels", size), lambda: (Peels(self._context, size, self._query), 0)
            )
            peels.blend(target, viewport, complexity, draw_unsorted)
        elif unsorted:
            draw_unsorted("")
        passes.run(late, block, camera.eye, depth=True)
        if view.sprites:
            hud = overlay(view)
            calls = self._draws.calls(hud.batches, Mode.of(hud))
            self._passes.run(calls, view_block(hud, part, self._passes.signed), hud.camera.eye, depth=False)

    def _draw_background(self, view: FrameView, part: tuple[float, float, float, float]) -> None:
        """It clears the depth too."""
        bottom, top, environment = view.background.color, view.background.top, view.environment
        plain = None if bottom is None or top is not None else (*(each / 255 for each in bottom), 1)
        clear(self._context, plain, depth=True)
        if environment and environment.show:
            self._passes.use_texture(0, self._draws.sky(environment.panorama))
            gain, tone_map = (
                min(environment.strength * view.rendering.exposure, 1e30),
                view.rendering.tone_map,
            )
            self._draw_fullscreen(
                sky_shader(), rays=sky_rays(view, part), gain=gain, tone_map=float(tone_map)
            )
        elif bottom is not None and top is not None:
            first, last = (
                np.add(top, np.subtract(bottom, top) * at) / 255 for at in (part[1], part[1] + part[3])
            )
            self._draw_fullscreen(source("quad.frag"), top=(*first, 1), bottom=(*last, 1))

    def _show(self, texture: Any, tile: Rect, height: int, *, straight: bool) -> None:
        select(self._context.gl.screen, tile._replace(y=height - tile.y - tile.height))
        texture.filter = (self._context.gl.NEAREST,) * 2
        self._passes.use_texture(0, texture)
        self._draw_fullscreen(_PRESENT, straight=straight, size=tile[2:])

    def _draw_fullscreen(self, shader: str, **uniforms: object) -> None:
        """Fill the viewport with what the text of a fragment shader gives."""
        gl = self._context.gl
        if shader not in self._quads:
            program = gl.program(*(f"#version 330 core\n{each}" for each in (source("quad.vert"), shader)))
            program["to_x"], program["to_y"] = (2, 0, -1), (0, 2, -1)
            self._quads[shader] = gl.vertex_array(program, [])
        for name, value in uniforms.items():
            self._quads[shader].program[name] = value
        gl.enable_only(gl.NOTHING)
        self._quads[shader].render(gl.TRIANGLE_STRIP, 4)


def _around_unsorted(view: FrameView) -> tuple[Sequence[Batch], Sequence[Batch], Sequence[Batch]]:
    """The batches before the translucent ones that are in no order, those, and the batches after them."""
    found = [] if view.is_sorted else [k for k, batch in enumerate(view.batches) if batch.blend == "blend"]
    if not found:
        return view.batches, (), ()
    return view.batches[: found[0]], view.batches[found[0] : found[-1] + 1], view.batches[found[-1] + 1 :]


def _within(rect: Rect, tile: Rect) -> Rect | None:
    """The part of `rect` that lies in a tile, measured from the tile's corner."""
    left, top = max(rect.x - tile.x, 0), max(rect.y - tile.y, 0)
    right, bottom = (
        min(rect.x + rect.width - tile.x, tile.width),
        min(rect.y + rect.height - tile.y, tile.height),
    )
    return Rect(left, top, right - left, bottom - top) if left < right and top < bottom else None
