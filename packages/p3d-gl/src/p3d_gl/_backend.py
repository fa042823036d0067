"""The entry point. It loads moderngl only for a probe or a renderer, and glfw only for a window."""

import contextlib
import os
import sys
from importlib.util import find_spec
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from p3d import BackendUnavailable
from p3d.backend import Window, WindowSpec
from p3d_gl._missing import install, other_backend

if TYPE_CHECKING:
    from p3d_gl._renderer import GlRenderer

_ON_A_GPU, _ON_THE_PROCESSOR = 30, 10
_GPU_DEVICES = ("/dev/dri", "/dev/nvidiactl", "/dev/dxg")
_SAMPLE_COUNTS = (0, 1, 2, 4, 8, 16, 32)


class GlBackend:
    """Draws with OpenGL 3.3. `msaa` is the number of samples in a pixel, and `vsync` is for windows."""

    api_version = 1
    features = frozenset(
        {"compose", "depth", "sharp_edges", "vertex_colors", "smooth_shading", "specular", "lamps", "shadows"}
        | {
            "soft_shadows",
            "chosen_shadows",
            "textures",
            "mipmaps",
            "translucency",
            "additive",
            "fog",
            "gradient",
        }
    )

    @property
    def priority(self) -> int:
        """Low where there is plainly no GPU, so that choosing another backend starts no driver."""
        if sys.platform == "linux" and not any(map(os.path.exists, _GPU_DEVICES)):
            return _ON_THE_PROCESSOR
        return _ON_A_GPU

    def probe(self) -> int:
        """Start the driver, and give the priority that it earns."""
        _require("moderngl")
        from p3d_gl._context import headless

        with contextlib.closing(headless()) as context:
            return _ON_THE_PROCESSOR if context.is_software else _ON_A_GPU

    def renderer(self, msaa: int | None = None, vsync: bool = True) -> "GlRenderer":
        """With a context of its own, and no window."""
        msaa, _ = _checked(msaa, vsync)
        _require("moderngl")
        from p3d_gl._context import headless
        from p3d_gl._renderer import GlRenderer

        return GlRenderer(headless(), msaa=msaa)

    def window(self, spec: WindowSpec, msaa: int | None = None, vsync: bool = True) -> Window:
        """Only one can be open at a time."""
        msaa, vsync = _checked(msaa, vsync)
        _require("moderngl")
        _require("glfw")
        from p3d_gl._window import GlWindow

        return GlWindow(spec, msaa=msaa, vsync=vsync)


def _require(library: str) -> None:
    if find_spec(library) is None:
        raise BackendUnavailable(
            f"p3d-gl needs {library}, which is not installed: {install('p3d-gl')}, or {other_backend()}"
        )


def _checked(msaa: object, vsync: object) -> tuple[int | None, bool]:
    if not isinstance(vsync, bool | np.bool_):
        raise TypeError(f"the option vsync must be True or False, got {vsync!r}")
    if msaa is None:
        return None, bool(vsync)
    if isinstance(msaa, bool) or not isinstance(msaa, Integral):
        raise TypeError(f"the option msaa must be a whole number of samples, such as 4, got {msaa!r}")
    if int(msaa) not in _SAMPLE_COUNTS:
        raise ValueError(f"the option msaa must be 0 (off), 1, 2, 4, 8, 16 or 32, got {msaa}")
    return int(msaa), bool(vsync)
