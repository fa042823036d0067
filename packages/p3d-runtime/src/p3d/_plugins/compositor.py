"""Composites split screens, view textures and the HUD, for a backend that draws one view at a time."""

from dataclasses import replace

import numpy as np

from p3d._plugins.blit import blit
from p3d._plugins.checked_renderer import CheckedRenderer
from p3d_core._frame.batch import Batch
from p3d_core._frame.bitmap import Bitmap, Sampler
from p3d_core._frame.frame import Frame, FrameView
from p3d_core._frame.memo import Memo
from p3d_core._frame.stats import Memory
from p3d_core._geometry.area import Rect
from p3d_core._geometry.arrays import Bytes

# A change to a view texture restarts the preview that shows it, so the texture is refined for only this long.
_TEXTURE_FRAMES = 20


class Compositor:
    """Draws whole frames with a renderer that is handed one view at a time."""

    still_for = None

    def __init__(self, renderer: CheckedRenderer) -> None:
        self._renderer, self.antialiases = renderer, renderer.antialiases
        self._memories: list[Memory | None] = []
        self.memory: Memory | None = None
        self._view_textures: Memo[Frame, Bitmap] = Memo()
        self._previewed: dict[Frame, Bitmap] = {}
        self._previewed_before: list[Bitmap] = []
        self._still_for: list[int] = []

    def render(self, frame: Frame) -> Bytes:
        self._memories, self._still_for = [], []
        self._previewed_before, self._previewed = list(self._previewed.values()), {}
        pixels = self._composed(frame)
        self._view_textures.end_frame()
        self._renderer.end_frame()
        if self._renderer.has_end_frame:
            # It counts its memory for the whole picture, and any other renderer for each view.
            self._memories = [self._renderer.memory]
        memories = [memory for memory in self._memories if memory is not None]
        uploaded = sum(memory.uploaded_bytes for memory in memories)
        self.memory = Memory(uploaded, memories[-1].resident_bytes) if memories else None
        return pixels

    def _with_pixels(self, view: FrameView) -> FrameView:
        """The view, with its view textures drawn."""

        def loaded(sampler: Sampler) -> Sampler:
            return (
                replace(sampler, bitmap=self._texture(sampler.frame), frame=None)
                if sampler.frame
                else sampler
            )

        def drawn(batch: Batch) -> Batch:
            maps = batch.maps
            if all(sampler.frame is None for sampler in maps.values()):
                return batch
            return batch._with_maps({slot: loaded(sampler) for slot, sampler in maps.items()})

        return replace(view, batches=tuple(map(drawn, view.batches)), culled=tuple(map(drawn, view.culled)))

    def _texture(self, frame: Frame) -> Bitmap:
        if self._renderer.still_for is None:
            return self._view_textures.get(frame, lambda frame: Bitmap.of(self._composed(frame)))
        if frame not in self._previewed:
            first = len(self._still_for)
            pixels, slot = self._composed(frame), len(self._previewed)
            settled = min(self._still_for[first:], default=0) > _TEXTURE_FRAMES
            kept = settled and slot < len(self._previewed_before)
            self._previewed[frame] = self._previewed_before[slot] if kept else Bitmap.of(pixels)
        return self._previewed[frame]

    def _composed(self, frame: Frame) -> Bytes:
        pixels = np.zeros((frame.size[1], frame.size[0], 4), np.uint8)
        for gap in frame.gaps:
            _region(pixels, gap)[..., 3] = 255
        for number, view in enumerate(frame.views):
            # An overlay of nothing but a HUD leaves the renderer nothing to draw.
            if number == 0 or view.batches or view.background.color is not None:
                drawn = self._renderer.render(_alone(self._with_pixels(view), frame))
                self._memories.append(self._renderer.memory)
                self._still_for.append(self._renderer.still_for or 0)
                if number == 0 and drawn.shape == pixels.shape:
                    pixels[:] = drawn
                else:
                    _over(_region(pixels, view.rect), drawn)
            if view.sprites:
                blit(_region(pixels, view.rect), view.sprites)
        return pixels

    def end_frame(self) -> None:
        """Nothing is left to do, since `render` ends each frame."""

    def close(self) -> None:
        self._renderer.close()


def _alone(view: FrameView, frame: Frame) -> Frame:
    size = view.rect.width, view.rect.height
    alone = replace(view, rect=Rect(0, 0, *size), sprites=(), hud=())
    return replace(frame, size=size, views=(alone,), gaps=())


def _region(pixels: Bytes, rect: Rect) -> Bytes:
    return pixels[rect.y : rect.y + rect.height, rect.x : rect.x + rect.width]


def _over(below: Bytes, above: Bytes) -> None:
    if above[..., 3].min() == 255 or not below[..., 3].any():
        below[:] = above
        return
    from PIL import Image

    below[:] = np.asarray(Image.alpha_composite(Image.fromarray(below), Image.fromarray(above)))
