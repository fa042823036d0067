"""The entry point. It loads moderngl only for a probe or a renderer, and glfw only for a window."""

import contextlib
import os
import sys
from numbers import Integral
from typing import TYPE_CHECKING

from p3d.backend import FullBackend, Option, Window, WindowBackend, WindowSpec, all_features_except

if TYPE_CHECKING:
    from p3d_gl._renderer import GlRenderer

_ON_A_GPU, _ON_THE_PROCESSOR = 30, 10
_GPU_DEVICES = ("/dev/dri", "/dev/nvidiactl", "/dev/dxg")
_SAMPLE_COUNTS = (0, 1, 2, 4, 8, 16, 32)
_WINDOW_SAMPLES = 4


def _sample_count(name: str, value: object) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"the option {name} must be a whole number of samples, such as 4, got {value!r}")
    if int(value) not in _SAMPLE_COUNTS:
        raise ValueError(f"the option {name} must be 0 (off), 1, 2, 4, 8, 16 or 32, got {value}")
    return int(value)


class GlBackend(FullBackend, WindowBackend):
    """Draws with OpenGL 3.3. `msaa` is the number of samples in a pixel, and `vsync` is for windows."""

    api_version = 1
    features = all_features_except("antialias", "crowds", "all_lamps", "tinted_shadows")
    options = (Option("msaa", _sample_count), Option.flag("vsync"))

    @property
    def priority(self) -> int:
        """Low where there is plainly no GPU, so that choosing another backend starts no driver."""
        if sys.platform == "linux" and not any(map(os.path.exists, _GPU_DEVICES)):
            return _ON_THE_PROCESSOR
        return _ON_A_GPU

    def probe(self) -> int:
        """Start the driver, and rank lower if it draws in software."""
        from p3d_gl._context import headless

        with contextlib.closing(headless()) as context:
            return _ON_THE_PROCESSOR if context.is_software else _ON_A_GPU

    def renderer(self, msaa: int | None = None, vsync: bool = True) -> "GlRenderer":
        """It has a headless context of its own."""
        from p3d_gl._context import headless
        from p3d_gl._renderer import GlRenderer

        return GlRenderer(headless(), msaa=msaa)

    def window(self, spec: WindowSpec, msaa: int | None = None, vsync: bool = True) -> Window:
        """Only one can be open at a time. It has 4 samples in a pixel, unless `msaa` says otherwise."""
        from p3d_gl._window import GlWindow

        return GlWindow(spec, msaa=_WINDOW_SAMPLES if msaa is None else msaa, vsync=vsync)
