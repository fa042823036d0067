"""Running a list of draw calls, changing only the state that differs from one to the next."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d_gl import _uniform_blocks
from p3d_gl._context import Context
from p3d_gl._draws import Call
from p3d_gl._programs import DRAW_BLOCK, IMAGE_UNIT, MAPS_BLOCK, VIEW_BLOCK
from p3d_gl._uniform_blocks import DRAW_BYTES, DRAW_NUMBERS, ORIGIN, ORIGIN_REST, SHIFT

_LOWER_LEFT, _ZERO_TO_ONE = 0x8CA1, 0x935F


class Passes:
    def __init__(self, context: Context, ordered: Any) -> None:
        """`ordered` is the index buffer of the calls that bring their own indices."""
        gl = self._gl = context.gl
        self._context, self._ordered = context, ordered
        self._view, self._draws, self._maps = (gl.buffer(reserve=4, dynamic=True) for _ in range(3))
        self.signed = "GL_ARB_clip_control" not in gl.extensions
        """Whether clip space keeps z from −w to w, as on macOS, where depth is then good to 24 bits."""
        if not self.signed:
            context.calls.ClipControl(_LOWER_LEFT, _ZERO_TO_ONE)
        gl.depth_func = ">"

    def set_maps(self, block: NDArray[np.float32]) -> None:
        _refill(self._maps, block, _uniform_blocks.MAPS_BYTES)
        self._maps.bind_to_uniform_block(MAPS_BLOCK)

    def run(self, calls: list[Call], view: NDArray[np.float32], eye: Sequence[float], *, depth: bool) -> None:
        if not calls:
            return
        _refill(self._view, view, _uniform_blocks.VIEW_BYTES)
        self._view.bind_to_uniform_block(VIEW_BLOCK)
        _refill(self._draws, _draw_blocks(calls, eye), len(calls) * DRAW_BYTES)
        if indices := b"".join([call.indices for call in calls if call.indices]):
            _refill(self._ordered, indices, len(indices))

        bind, triangles = self._draws.bind_to_uniform_block, self._gl.TRIANGLES
        last_state = last_sampler = None
        start = first = 0
        for state, sampler, uniforms, vertex_array, corners, instances, _, own_indices, _ in calls:
            if state != last_state:
                self._enter(*state, depth)
                last_state = state
            if sampler and sampler != last_sampler:
                self.use_texture(*sampler)
                last_sampler = sampler
            for uniform, value in uniforms:
                uniform.write(value)
            bind(DRAW_BLOCK, start, DRAW_BYTES)
            start += DRAW_BYTES
            if own_indices:
                vertex_array.render(triangles, corners, first, instances)
                first += corners
            else:
                vertex_array.render(triangles, corners, 0, instances)

    def use_texture(self, texture: Any, sampler: Any = None) -> None:
        texture.use(IMAGE_UNIT)
        if sampler is None:
            self._gl.clear_samplers(IMAGE_UNIT, IMAGE_UNIT + 1)
        else:
            sampler.use(IMAGE_UNIT)

    def release(self) -> None:
        for buffer in (self._view, self._draws, self._maps):
            buffer.release()

    def _enter(self, blend: str, backs: bool, mirrored: bool, depth: bool) -> None:
        gl, mixes = self._gl, blend in ("blend", "add")
        gl.enable_only(gl.DEPTH_TEST * depth | gl.CULL_FACE * (not backs) | gl.BLEND * mixes)
        gl.blend_func = gl.ONE, gl.ONE if blend == "add" else gl.ONE_MINUS_SRC_ALPHA
        # Drawing upside down is itself a mirroring.
        gl.front_face = "ccw" if mirrored else "cw"
        self._context.calls.DepthMask(not mixes)


def _refill(buffer: Any, data: object, size: int) -> None:
    """In new storage, so that nothing waits for the draws that read the old."""
    buffer.orphan(size)
    buffer.write(data)


def _draw_blocks(calls: list[Call], eye: Sequence[float]) -> NDArray[np.float32]:
    numbers = np.frombuffer(bytearray().join([call.block for call in calls])).reshape(-1, DRAW_NUMBERS)
    numbers[:, SHIFT] -= eye
    for k in [k for k, call in enumerate(calls) if call.spread is not None]:
        # The eye in the space of the instances, as two floats that add up to it.
        row = numbers[k]
        origin = calls[k].spread @ -row[SHIFT]
        row[SHIFT] += row[:12].reshape(3, 4)[:, :3] @ origin
        row[ORIGIN] = origin.astype(np.float32)
        row[ORIGIN_REST] = origin - row[ORIGIN]
    blocks = np.zeros((len(calls), DRAW_BYTES // 4), np.float32)
    blocks[:, :DRAW_NUMBERS] = _uniform_blocks.floats(numbers)
    return blocks
