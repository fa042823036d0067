"""The entry point. It loads the WebSocket library only for a window or a renderer."""

from collections.abc import Iterable
from importlib.util import find_spec
from numbers import Integral

import numpy as np

from p3d import BackendUnavailable
from p3d.backend import Frame, Renderer, Window, WindowSpec

_MOST_SAMPLES, _LAST_PORT = 32, 65535


class WebBackend:
    """Draws with WebGL 2 in a browser.

    `port` is where a live page is served, with 0 for any that is free, and `open` says whether to open it.
    `msaa` is the number of samples in a pixel.
    """

    api_version = 1
    # Last of all, since pixels take a browser.
    priority = 0.5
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
    suffixes = frozenset({".html"})
    export_scale = 2
    page = frozenset({".svg"})

    def probe(self) -> None:
        if find_spec("websockets") is None:
            raise BackendUnavailable(
                "p3d-web needs websockets, which is not installed: "
                "in a clone of p3d, run `pip install ./packages/p3d-core ./packages/p3d-web`"
            )

    def renderer(self, msaa: int | None = None) -> Renderer:
        from p3d_web._headless import HeadlessRenderer

        return HeadlessRenderer(_whole("msaa", msaa, _MOST_SAMPLES))

    def window(
        self, spec: WindowSpec, port: int | None = 0, open: bool = True, msaa: int | None = None
    ) -> Window:
        from p3d_web._announce import announce
        from p3d_web._window import WebWindow

        if not isinstance(open, bool | np.bool_):
            raise TypeError(f"the option open must be True or False, got {open!r}")
        window = WebWindow(spec, _whole("port", port, _LAST_PORT), _whole("msaa", msaa, _MOST_SAMPLES))
        announce(window.address, bool(open))
        return window

    def export(self, frame: Frame, suffix: str) -> bytes:
        return self.export_clip([frame], 0, suffix)

    def export_clip(self, frames: Iterable[Frame], fps: float, suffix: str) -> bytes:
        from p3d_web._export import viewer_page

        return viewer_page(frames, fps)


def _whole(option: str, value: object, most: int) -> int:
    if value is None:
        return 0
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"the option {option} must be a whole number, got {value!r}")
    if not 0 <= int(value) <= most:
        raise ValueError(f"the option {option} must be from 0 to {most}, got {value}")
    return int(value)
