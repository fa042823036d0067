"""The entry point. It loads numba only for a renderer, and pygame only for a window."""

import os
import warnings
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from p3d import BackendUnavailable
from p3d.backend import Window, WindowSpec

if TYPE_CHECKING:
    from p3d_software._renderer import SoftwareRenderer

_MEND = "in a clone of p3d, run `pip install ./packages/p3d-core ./packages/p3d-software`"


class SoftwareBackend:
    """Draws on the processor, so it works on any machine. The option `threads` says on how many cores."""

    api_version = 1
    priority = 20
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

    def probe(self) -> None:
        if find_spec("numba") is None:
            raise BackendUnavailable(f"p3d-software needs numba, which is not installed: {_MEND}")

    def renderer(self, threads: int | None = None) -> "SoftwareRenderer":
        from p3d_software._renderer import SoftwareRenderer

        return SoftwareRenderer(threads)

    def window(self, spec: WindowSpec, threads: int | None = None) -> Window:
        if find_spec("pygame") is None:
            raise BackendUnavailable(f"a window needs pygame, which is not installed: {_MEND}")
        if threads is not None:
            from p3d_cpu import thread_count

            thread_count(threads)
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "pkg_resources is deprecated")
            from p3d_software._window import PygameWindow

        return PygameWindow(spec, partial(self.renderer, threads))
