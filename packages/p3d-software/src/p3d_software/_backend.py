"""The entry point. It loads numba only for a renderer, and pygame only for a window."""

import os
import warnings
from typing import TYPE_CHECKING

from p3d.backend import FullBackend, Option, Window, WindowBackend, WindowSpec, all_features_except

if TYPE_CHECKING:
    from p3d_software._renderer import SoftwareRenderer


class SoftwareBackend(FullBackend, WindowBackend):
    """Draws on the processor, so it works on any machine. The option `threads` says on how many cores.

    Its window smooths edges, unless `antialias` is false.
    """

    api_version = 1
    priority = 20
    features = all_features_except("antialias", "crowds", "all_lamps", "tinted_shadows")
    options = (Option.whole("threads", 1, 256, optional=True), Option.flag("antialias", only="window"))

    def renderer(self, threads: int | None = None) -> "SoftwareRenderer":
        from p3d_software._renderer import SoftwareRenderer

        return SoftwareRenderer(threads)

    def window(self, spec: WindowSpec, threads: int | None = None, antialias: bool = True) -> Window:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "pkg_resources is deprecated")
            from p3d_software._window import PygameWindow

        def renderer() -> "SoftwareRenderer":
            from p3d_software._renderer import SoftwareRenderer

            return SoftwareRenderer(threads, antialias)

        return PygameWindow(spec, renderer, threads)
