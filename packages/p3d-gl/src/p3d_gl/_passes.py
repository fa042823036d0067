"""Running a list of draw calls, changing only the state that differs from one to the next."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d_gl._context import Context
from p3d_gl._draws import Call
from p3d_gl._uniform_blocks import DRAW_STRIDE, draw_blocks
from p3d_gpu.depth import LAYER_SUBPIXELS
from p3d_gpu.layout import BLOCK_BINDINGS, LAYOUTS

_LOWER_LEFT, _ZERO_TO_ONE = 0x8CA1, 0x935F


class Passes:
    def __init__(self, context: Context, ordered: Any) -> None:
        """`ordered` is the index buffer of the calls that bring their own indices."""
        gl = self._gl = context.gl
        self._context, self._ordered = context, ordered
        self._blocks: dict[str, Any] = defaultdict(lambda: gl.buffer(reserve=4, dynamic=True))
        self.signed = "GL_ARB_clip_control" not in gl.extensions
        """Whether clip space keeps z from −w to w, as on macOS."""
        self.layer_slope = LAYER_SUBPIXELS / 2 ** gl.info["GL_SUBPIXEL_BITS"]
        """The polygon offset of one depth layer, in pixels."""
        if not self.signed:
            context.calls.ClipControl(_LOWER_LEFT, _ZERO_TO_ONE)

    def set_block(self, name: str, numbers: NDArray[np.float32]) -> None:
        _refill(self._blocks[name], numbers, 4 * LAYOUTS[name].size)
        self._blocks[name].bind_to_uniform_block(BLOCK_BINDINGS[name])

    def run(self, calls: list[Call], view: NDArray[np.float32], eye: Sequence[float], *, depth: bool) -> None:
        if not calls:
            return
        self.set_block("View", view)
        spreads = {k: call.spread for k, call in enumerate(calls) if call.spread is not None}
        blocks = draw_blocks([call.block for call in calls], spreads, eye)
        _refill(self._blocks["Draw"], blocks, blocks.nbytes)
        if indices := b"".join([call.indices for call in calls if call.indices]):
            _refill(self._ordered, indices, len(indices))

        bind, primitive = self._blocks["Draw"].bind_to_uniform_block, None
        binding = BLOCK_BINDINGS["Draw"]
        last_state = last_textures = None
        start = first = 0
        for state, textures, uniforms, vertex_array, corners, instances, _, own_indices, _, material in calls:
            if state != last_state:
                primitive = self._enter(*state, depth)
                last_state = state
            if textures and textures != last_textures:
                for each in textures:
                    self.use_texture(*each)
                last_textures = textures
            if material:
                material.bind_to_uniform_block(BLOCK_BINDINGS["PbrMaterial"])
            for uniform, value in uniforms:
                uniform.write(value)
            bind(binding, start, DRAW_STRIDE)
            start += DRAW_STRIDE
            if own_indices:
                vertex_array.render(primitive, corners, first, instances)
                first += corners
            else:
                vertex_array.render(primitive, corners, 0, instances)

    def use_texture(self, unit: int, texture: Any, sampler: Any = None) -> None:
        texture.use(unit)
        if sampler is None:
            self._gl.clear_samplers(unit, unit + 1)
        else:
            sampler.use(unit)

    def release(self) -> None:
        for buffer in self._blocks.values():
            buffer.release()

    def _enter(self, blend: str, backs: bool, mirrored: bool, layer: int, mark: int, depth: bool) -> Any:
        """Returns the primitive to draw."""
        gl, mixes = self._gl, blend in ("blend", "add")
        gl.enable_only(
            gl.DEPTH_TEST * depth
            | gl.CULL_FACE * (not backs)
            | gl.BLEND * mixes
            | gl.PROGRAM_POINT_SIZE * (mark == 1)
        )
        gl.depth_func = ">=" if mark else ">"
        gl.blend_func = gl.ONE, gl.ONE if blend == "add" else gl.ONE_MINUS_SRC_ALPHA
        # Drawing upside down is itself a mirroring.
        gl.front_face = "ccw" if mirrored else "cw"
        gl.polygon_offset = layer * self.layer_slope, 0
        self._context.calls.DepthMask(not mixes)
        return gl.POINTS if mark == 1 else gl.TRIANGLES


def _refill(buffer: Any, data: object, size: int) -> None:
    """Orphans the old storage, so that nothing waits for the draws that still read it."""
    buffer.orphan(size)
    buffer.write(data)
