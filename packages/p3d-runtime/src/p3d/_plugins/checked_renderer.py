"""Holding a plugin's renderer to the contract."""

import numpy as np

from p3d_core import checks
from p3d_core._contract.backend import Renderer
from p3d_core._errors import BackendUnavailable
from p3d_core._frame.frame import Frame
from p3d_core._frame.stats import Memory
from p3d_core._geometry.arrays import Bytes


def memory_of(renderer: object) -> Memory | None:
    memory = getattr(renderer, "memory", None)
    return memory if isinstance(memory, Memory) else None


class Checked:
    """A plugin's renderer, held to the contract, so that its fault is told in its name."""

    def __init__(self, name: str, renderer: Renderer) -> None:
        if not all(callable(getattr(renderer, method, None)) for method in ("render", "close")):
            got = checks.describe(renderer)
            raise BackendUnavailable(f"its renderer must have render(frame) and close(), but is {got}")
        self._name, self._renderer = name, renderer

    @property
    def memory(self) -> Memory | None:
        return memory_of(self._renderer)

    @property
    def still_for(self) -> int | None:
        """For how many frames a preview had been handed its last view before."""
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

    def end_frame(self) -> bool:
        """Tell it that all views are drawn, if it cares to know."""
        end = getattr(self._renderer, "end_frame", None)
        if end is not None:
            end()
        return end is not None

    def close(self) -> None:
        self._renderer.close()
