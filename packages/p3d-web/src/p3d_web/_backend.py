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
    With `wait`, a game starts only once that page has opened. `msaa` is the number of samples in a pixel.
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
        self,
        spec: WindowSpec,
        port: int | None = 0,
        open: bool = True,
        msaa: int | None = None,
        wait: bool = True,
    ) -> Window:
        from p3d_web._tab import window_in_tab

        port, samples = _whole("port", port, _LAST_PORT), _whole("msaa", msaa, _MOST_SAMPLES)
        return window_in_tab(spec, port, samples, opening=_flag("open", open), waits=_flag("wait", wait))

    def export(self, frame: Frame, suffix: str) -> bytes:
        return self.export_clip([frame], 0, suffix)

    def export_clip(self, frames: Iterable[Frame], fps: float, suffix: str) -> bytes:
        from p3d_web._export import viewer_page

        return viewer_page(frames, fps)


def _flag(option: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"the option {option} must be True or False, got {value!r}")
    return bool(value)


def _whole(option: str, value: object, most: int) -> int:
    if value is None:
        return 0
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"the option {option} must be a whole number, got {value!r}")
    if not 0 <= int(value) <= most:
        raise ValueError(f"the option {option} must be from 0 to {most}, got {value}")
    return int(value)
