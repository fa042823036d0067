"""Adapts a plugin's renderer to `FullRenderer`, and checks the pixels that it returns."""

from collections.abc import Callable

import numpy as np

from p3d_core import checks
from p3d_core._contract.backend import Renderer
from p3d_core._errors import BackendUnavailable
from p3d_core._frame.frame import Frame
from p3d_core._frame.stats import Memory
from p3d_core._geometry.arrays import Bytes


def memory_of(renderer: object) -> Memory | None:
    """The optional `memory` of a plugin's renderer or window, which may appear only after the first frame."""
    memory = getattr(renderer, "memory", None)
    return memory if isinstance(memory, Memory) else None


class CheckedRenderer:
    """A plugin's renderer with its optional members filled in. A bad result is reported under the plugin's name."""

    def __init__(self, name: str, renderer: Renderer) -> None:
        if not all(callable(getattr(renderer, method, None)) for method in ("render", "close")):
            got = checks.describe(renderer)
            raise BackendUnavailable(f"its renderer must have render(frame) and close(), but is {got}")
        self._name, self._renderer = name, renderer
        self.antialiases = bool(getattr(renderer, "antialiases", True))
        self._end_frame: Callable[[], object] | None = getattr(renderer, "end_frame", None)
        self.has_end_frame = self._end_frame is not None

    @property
    def memory(self) -> Memory | None:
        return memory_of(self._renderer)

    @property
    def still_for(self) -> int | None:
        frames = getattr(self._renderer, "still_for", None)
        return frames if isinstance(frames, int) else None

    def render(self, frame: Frame) -> Bytes:
        pixels = self._renderer.render(frame)
        shape = (frame.size[1], frame.size[0], 4)
        if isinstance(pixels, np.ndarray) and pixels.shape == shape and pixels.dtype == np.uint8:
            return pixels
        got = checks.describe(pixels) + (
            f" and type {pixels.dtype}" if isinstance(pixels, np.ndarray) else ""
        )
        raise BackendUnavailable(
            f"the backend {self._name!r} is faulty: render must return a uint8 array of shape {shape}, "
            f"which is (height, width, 4), but returned {got}"
        )

    def end_frame(self) -> None:
        if self._end_frame is not None:
            self._end_frame()

    def close(self) -> None:
        self._renderer.close()
