"""The shadow maps of a view, packed into one depth texture. A map that has not changed is not drawn again."""

import math
from collections.abc import Sequence
from typing import Any

from p3d import LimitExceeded
from p3d.backend import FrameView, Rect, ShadowMap
from p3d_gl._context import Context
from p3d_gl._draws import Draws
from p3d_gl._passes import Passes
from p3d_gl._targets import clear, select
from p3d_gl._uniform_blocks import caster_block, shadows_block
from p3d_gpu.shaders import SHADOW_UNIT
from p3d_gpu.shadow_depths import with_tight_depths
from p3d_gpu.variants import Mode

# Slots are rounded up to this, so that a map that grows a little still fits its own.
_STEP = 128


class _Atlas:
    def __init__(self, gl: Any, maps: Sequence[ShadowMap], limit: int) -> None:
        self.slots, size = _shelf_pack([each.size for each in maps], limit)
        self.texture = gl.depth_texture(size)
        self.texture.compare_func, self.texture.filter = "<", (gl.LINEAR, gl.LINEAR)
        self.framebuffer = gl.framebuffer(depth_attachment=self.texture)
        self.drawn: dict[str, Rect] = {}
        self.tightened: dict[str, ShadowMap] = {}

    def places(self, maps: Sequence[ShadowMap]) -> dict[str, Rect] | None:
        """A slot for each key, or `None` if some map has none. The largest come first."""
        places = {each.key: self.drawn[each.key] for each in maps if each.key in self.drawn}
        free = sorted(
            set(self.slots) - set(places.values()), key=lambda slot: (slot.width * slot.height, slot)
        )
        for each in maps:
            if each.key not in places:
                slot = next((s for s in free if s.width >= each.size[0] and s.height >= each.size[1]), None)
                if slot is None:
                    return None
                free.remove(slot)
                places[each.key] = slot
        return places

    def release(self) -> None:
        self.framebuffer.release()
        self.texture.release()


class Shadows:
    def __init__(self, context: Context, draws: Draws, passes: Passes, limit: int) -> None:
        self._context, self._draws, self._passes, self._limit = context, draws, passes, limit
        self._spare: list[_Atlas] = []
        self._taken: list[_Atlas] = []

    def prepare(self, view: FrameView) -> None:
        """Draw the maps that are new, and bind all of them for the pass that follows."""
        maps = [each for light in view.lights for each in light.shadow_maps]
        if not maps:
            return
        mode, eye = Mode(view.rendering.shading, "depth"), view.camera.eye
        casters = [self._draws.calls(each.casters, mode) for each in maps]
        atlas, places = self._atlas(sorted(maps, key=lambda each: -math.prod(each.size)))
        atlas.drawn = {key: slot for key, slot in atlas.drawn.items() if key in places}
        maps = [atlas.tightened.get(each.key) or with_tight_depths(each) for each in maps]
        atlas.tightened = {each.key: each for each in maps}
        windows = [Rect(*places[each.key][:2], *each.size) for each in maps]
        for each, calls, window in zip(maps, casters, windows, strict=True):
            if each.key not in atlas.drawn:
                select(atlas.framebuffer, window)
                clear(self._context, None, depth=True)
                self._passes.run(calls, caster_block(each, eye, self._passes.signed), eye, depth=True)
                atlas.drawn[each.key] = places[each.key]
        atlas.texture.use(SHADOW_UNIT)
        self._passes.set_block("Shadows", shadows_block(list(zip(maps, windows, strict=True)), eye))

    def end_frame(self) -> None:
        for atlas in self._spare:
            atlas.release()
        self._spare, self._taken = self._taken, []

    def _atlas(self, maps: Sequence[ShadowMap]) -> tuple[_Atlas, dict[str, Rect]]:
        """The one of the last frame that has the most of these maps, if the others fit it too."""
        keys = {each.key for each in maps}
        for atlas in self._taken:
            if keys <= atlas.drawn.keys():
                return atlas, atlas.drawn
        if self._spare:
            atlas = max(self._spare, key=lambda each: len(keys & each.drawn.keys()))
            self._spare.remove(atlas)
            if places := atlas.places(maps):
                self._taken.append(atlas)
                return atlas, places
            atlas.release()
        atlas = _Atlas(self._context.gl, maps, self._limit)
        self._taken.append(atlas)
        return atlas, {each.key: slot for each, slot in zip(maps, atlas.slots, strict=True)}


def _shelf_pack(sizes: Sequence[tuple[int, int]], limit: int) -> tuple[list[Rect], tuple[int, int]]:
    """Shelf packing: a slot for each size, in rows from the tallest down, and the size of the whole."""
    rounded = [(-(-w // _STEP) * _STEP, -(-h // _STEP) * _STEP) for w, h in sizes]
    width = min(max(math.isqrt(2 * sum(map(math.prod, rounded))), *(w for w, _ in rounded)), limit)
    slots, x, y, bottom = {}, 0, 0, 0
    for k, (w, h) in sorted(enumerate(rounded), key=lambda item: -item[1][1]):
        if x + w > width:
            x, y = 0, bottom
        slots[k] = Rect(x, y, w, h)
        x, bottom = x + w, max(bottom, y + h)
    size = max(slot.x + slot.width for slot in slots.values()), bottom
    if max(size) > limit:
        raise LimitExceeded(
            f"the shadows of a view need more than this driver's {limit}×{limit} texels: give fewer lights shadows"
        )
    return [slots[k] for k in range(len(sizes))], size
