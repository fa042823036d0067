"""The renderer: a `Frame` in, pixels out."""

import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d import Shading
from p3d.backend import Batch, Frame, FrameView, Memory, overlay
from p3d_cpu import thread_count
from p3d_cpu.records import address, aligned
from p3d_cpu.uploads import in_range
from p3d_software._billboards import Billboards
from p3d_software._draws import Draws, DrawTable
from p3d_software._kernels import layout
from p3d_software._lights import lighting_of
from p3d_software._marks import MarkPasses, stages
from p3d_software._passes import Passes
from p3d_software._shadow_maps import ShadowMaps

_SHADINGS = {Shading.NO_LIGHTING: layout.UNLIT, Shading.FLAT: layout.FLAT, Shading.SMOOTH: layout.SMOOTH}
_NEAREST = 1e-30
_MOST_PIXELS_ON_A_SIDE = 256 * layout.TILE


class SoftwareRenderer:
    """Draws whole frames. Threads may share one; they then take turns.

    With `antialias` it smooths the edges of shapes, but not in the HUD or in view textures.
    """

    def __init__(self, threads: int | None = None, antialias: bool = False) -> None:
        self.memory = Memory()
        self._threads, self._antialias = thread_count(threads), antialias
        self._lock = threading.Lock()
        self._old_sprites: dict[object, Batch] = {}
        self._sprites: dict[object, Batch] = {}
        self._draws, self._shadows, self._passes = Draws(), ShadowMaps(), Passes(self._threads, antialias)
        self._marks: MarkPasses | None = None
        self._billboards = Billboards(self._threads)

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        pixels = _new_pixels(frame)
        self.render_into(frame, pixels)
        return _straight(frame, pixels)

    def render_into(self, frame: Frame, out: NDArray[np.uint8], *, bgra: bool = False) -> None:
        """Fill a contiguous (height, width, 4) array. It is premultiplied: the picture over black."""
        width, height = frame.size
        if out.shape != (height, width, 4) or out.dtype != np.uint8 or not out.flags.carray:
            raise ValueError(f"a frame of {width}×{height} does not fit an array of shape {out.shape}")
        with self._lock:
            try:
                self._compose(frame, out, bgra, self._antialias)
            finally:
                self._shadows.end_frame()
                self._old_sprites, self._sprites = self._sprites, {}
                self.memory = self._draws.end_frame()

    def close(self) -> None:
        with self._lock:
            self._draws, self._shadows = Draws(), ShadowMaps()
            self._passes = Passes(self._threads, self._antialias)
            self._billboards = Billboards(self._threads)
            self.memory, self._old_sprites, self._marks = Memory(), {}, None

    def _compose(
        self, frame: Frame, out: NDArray[np.uint8], bgra: bool = False, antialias: bool = False
    ) -> None:
        if frame.see_through:
            out.fill(0)
        for x, y, w, h in frame.gaps:
            out.view("<u4")[y : y + h, x : x + w] = 0xFF000000
        for view in frame.views:
            self._draw(view, out, bgra, antialias)
            if view.sprites:
                self._draw(self._overlay(view), out, bgra)

    def _overlay(self, view: FrameView) -> FrameView:
        """A sprite that stands still, or is the same in several views, keeps its batch, and so its record."""
        keys = [(sprite.bitmap.key, sprite.matrix, sprite.alpha) for sprite in view.sprites]
        known, old = self._sprites, self._old_sprites
        known.update({key: old[key] for key in keys if key in old})
        fresh = {key: sprite for key, sprite in zip(keys, view.sprites, strict=True) if key not in known}
        flat = overlay(replace(view, sprites=tuple(fresh.values())))
        known.update(zip(fresh, flat.batches, strict=True))
        return replace(flat, batches=tuple([known[key] for key in keys]))

    def _view_texture(self, frame: Frame) -> NDArray[np.uint8]:
        pixels = _new_pixels(frame)
        # A caster's texture is drawn for a shadow map, when the outer view's billboards already wait in their tiles.
        outer, self._billboards = self._billboards, Billboards(self._threads)
        try:
            self._compose(frame, pixels)
        finally:
            self._billboards = outer
        return _straight(frame, pixels)

    def _draw_casters(self, batches: tuple[Batch, ...], fields: dict[str, Any]) -> None:
        self._passes.draw(self._draws.table(batches, self._view_texture), fields)

    def _draw(self, view: FrameView, out: NDArray[np.uint8], bgra: bool, antialias: bool = False) -> None:
        x, y, width, height = view.rect
        fits = x >= 0 and y >= 0 and x + width <= out.shape[1] and y + height <= out.shape[0]
        if not fits or not 0 < min(width, height) <= max(width, height) <= _MOST_PIXELS_ON_A_SIDE:
            raise ValueError(f"the view {view.rect} does not fit the frame")
        has_marks, background = any(batch.marks for batch in view.batches), view.background
        camera = _camera_fields(view)

        def table(batches: Sequence[Batch]) -> DrawTable:
            return self._draws.table(batches, self._view_texture, view.is_sorted)

        billboards: dict[str, Any] = {}
        if has_marks:
            tables = [table(each) for each in stages(view.batches, of_marks=False)]
        else:
            faces, billboards = self._billboards.binned(view, camera, table)
            tables = [faces]
        self._draws.keep(view.culled)
        physical = any(each.physical for each in tables)
        lighting = lighting_of(view, physical, self._shadows, self._draw_casters)
        fields = {
            "culling": view.rendering.backface_culling,
            "shading": _SHADINGS[view.rendering.shading],
            "pixels": address(out) + 4 * (y * out.shape[1] + x),
            "pitch": out.shape[1],
            "bgra": bgra,
            "clears": background.color is not None or bool(view.environment and view.environment.show),
            "environment": self._draws.environment(view, physical),
            "bottom": background.color,
            "top": background.top or background.color,
            "plain": lighting.plain and not any(each.highlights for each in tables),
        }
        fields |= lighting.fields | camera | billboards

        def draw_faces(stage: int, changed: dict[str, Any]) -> None:
            self._passes.draw(tables[stage], fields | changed, antialias)

        if has_marks:
            self._marks = self._marks or MarkPasses(self._threads, self._draws.marks)
            self._marks.draw(view, fields, draw_faces, antialias)
        else:
            draw_faces(0, {})


def _new_pixels(frame: Frame) -> NDArray[np.uint8]:
    width, height = frame.size
    return aligned(height * width * 4).reshape(height, width, 4)


def _straight(frame: Frame, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    if not frame.see_through:
        return pixels
    from PIL import Image

    return np.array(Image.frombuffer("RGBa", frame.size, pixels, "raw", "RGBa", 0, 1).convert("RGBA"))


def _camera_fields(view: FrameView) -> dict[str, Any]:
    (_, _, width, height), camera = view.rect, view.camera
    right, up, back = view.view_matrix[:3].tolist()
    # Pixels to one unit: one unit ahead of the eye, or anywhere if there is no perspective.
    across = view.projection_matrix.item(0, 0) * width / 2 or math.nan
    down = view.projection_matrix.item(1, 1) * height / 2 or math.nan
    step_x, step_y = [each / across for each in right[:3]], [each / -down for each in up[:3]]
    first_ray = [
        step_x[k] * (0.5 - width / 2) + step_y[k] * (0.5 - height / 2) - (0 if camera.ortho else back[k])
        for k in range(3)
    ]
    scaled = (right, across * layout.SUBPIXELS), (up, -down * layout.SUBPIXELS), (back, -1)
    return {
        "width": width,
        "height": height,
        "matrix": [each * scale for row, scale in scaled for each in row],
        "perspective": not camera.ortho,
        "near": in_range(camera.near if camera.ortho else max(camera.near, _NEAREST)),
        "far": in_range(camera.far),
        "rays": first_ray + step_x + step_y,
        "forward": [-each for each in back[:3]],
    }
