"""The entry point. It loads the WebSocket library only for a window or a renderer."""

from collections.abc import Iterable

from p3d.backend import (
    ClipExporter,
    Frame,
    FullBackend,
    Option,
    PageBackend,
    PageWindow,
    Renderer,
    WindowSpec,
    all_features_except,
)

WINDOW_SAMPLES = 4


class WebBackend(FullBackend, PageBackend, ClipExporter):
    """Draws with WebGL 2 in a browser.

    `port` is where a live page is served, with 0 for any that is free, and `open` says whether to open it.
    With `wait`, a game starts only once that page has opened. `msaa` is the number of samples in a pixel,
    which is 4 in a window unless it is given.
    """

    api_version = 1
    # The lowest, since it must start a browser to draw pixels.
    priority = 0.5
    features = all_features_except("antialias", "crowds", "all_lamps", "tinted_shadows")
    options = (
        Option.whole("port", 0, 65535, optional=True, only="window", example=0),
        Option.flag("open", only="window"),
        Option.whole("msaa", 0, 32, optional=True),
        Option.flag("wait", only="window"),
    )
    suffixes = frozenset({".html"})
    export_scale = 2
    page = frozenset({".svg"})

    def renderer(self, msaa: int | None = None) -> Renderer:
        from p3d_web._headless import HeadlessRenderer

        return HeadlessRenderer(msaa or 0)

    def window(
        self,
        spec: WindowSpec,
        port: int | None = 0,
        open: bool = True,
        msaa: int | None = None,
        wait: bool = True,
    ) -> PageWindow:
        from p3d_web._tab import window_in_tab

        return window_in_tab(
            spec, port or 0, WINDOW_SAMPLES if msaa is None else msaa, opening=open, waits=wait
        )

    def export(self, frame: Frame, suffix: str) -> bytes:
        return self.export_clip([frame], 0, suffix)

    def export_clip(self, frames: Iterable[Frame], fps: float, suffix: str) -> bytes:
        from p3d_web._export import viewer_page

        return viewer_page(frames, fps)
