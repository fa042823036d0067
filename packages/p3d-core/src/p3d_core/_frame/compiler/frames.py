"""Views to a `Frame`: where each lies, and the frames of their view textures."""

import functools
import uuid
from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from p3d_core._errors import (
    MAX_VIEW_NESTING,
    LimitExceeded,
)
from p3d_core._frame.assets import Assets
from p3d_core._frame.batch_cache import BatchCache
from p3d_core._frame.bitmap import Bitmap
from p3d_core._frame.compiler.views import ViewCompiler
from p3d_core._frame.frame import Frame
from p3d_core._frame.memo import Memo
from p3d_core._geometry.area import Area, Rect, pixel_rect, uncovered
from p3d_core._geometry.arrays import sealed
from p3d_core._scene.nodes import check_scenes
from p3d_core._scene.rendering import Rendering
from p3d_core._scene.view import View
from p3d_core._surface.texture import ViewSource


class FrameCompiler:
    """Compiles one frame after another, and keeps from each what the next may need."""

    def __init__(
        self, assets: Assets, features: Set[str] = frozenset(), outer: "FrameCompiler | None" = None
    ) -> None:
        """`features` are those of the backend. `outer` is the compiler whose view textures this one draws."""
        self._assets, self._features = assets, features
        fewest_layers = "coplanar" in features and "free_layers" not in features
        self._batches = BatchCache(assets, fewest_layers=fewest_layers)
        self._warned: set[str] = set() if outer is None else outer._warned
        self._views = ViewCompiler(assets, features, self._warned)
        self._nesting: int = 0 if outer is None else outer._nesting + 1
        self._inner_views: Memo[tuple[ViewSource, Rendering], tuple[Bitmap, Frame]] = Memo()
        self._inner_compilers: Memo[int, FrameCompiler] = Memo()
        self._inner_count = 0

    def compile(
        self,
        views: Sequence[View],
        size: tuple[int, int],
        rendering: Rendering,
        *,
        scale: float = 1.0,
        samples: int = 1,
        antialias: bool = False,
    ) -> Frame:
        """`size` is in pixels, `scale` of them to a logical one. The frame is `samples` times as large.

        With `antialias`, it asks the backend to smooth the edges.
        """
        rects, gaps = _layout(*size, samples, *[view.area for view in views])
        scenes = [views[k].shapes for k, _ in rects]
        check_scenes(scenes, "crowds" not in self._features)
        self._inner_count = 0
        queues = self._batches.of_views(scenes, rendering, self._inner_view)
        compiled = tuple(
            self._views.compile(views[k], rect, queue, rendering, scale * samples, samples > 1 or antialias)
            for (k, rect), queue in zip(rects, queues, strict=True)
        )
        for kept in (self._views, self._inner_views, self._inner_compilers):
            kept.end_frame()
        return Frame((size[0] * samples, size[1] * samples), scale * samples, compiled, gaps, antialias)

    def _inner_view(self, source: ViewSource, rendering: Rendering) -> tuple[Bitmap, Frame]:
        """The frame of a view texture, and the bitmap that stands in for it."""
        if self._nesting == MAX_VIEW_NESTING:
            raise LimitExceeded(
                f"view textures are nested more than {MAX_VIEW_NESTING} deep, which is the limit"
            )

        def compiled(_: object) -> tuple[Bitmap, Frame]:
            # A program mostly makes its view textures in the same order, so each meets its own caches again.
            self._inner_count += 1
            compiler = self._inner_compilers.get(
                self._inner_count, lambda _: FrameCompiler(self._assets, self._features, self)
            )
            frame = compiler.compile([source.view], source.size, replace(rendering, wireframe=False))
            alpha = 128 if frame.views[0].background.color is None else 255
            return Bitmap(sealed(np.array([[(128, 128, 128, alpha)]]), np.uint8), uuid.uuid4().hex), frame

        return self._inner_views.get((source, rendering), compiled)


@functools.lru_cache(16)
def _layout(
    width: int, height: int, samples: int, *areas: Area
) -> tuple[tuple[tuple[int, Rect], ...], tuple[Rect, ...]]:
    """The number and the rectangle of each area that has pixels, and the gaps that they leave."""
    rects = [Rect._make(samples * n for n in pixel_rect(area, width, height)) for area in areas]
    shown = tuple((k, rect) for k, rect in enumerate(rects) if rect.width > 0 and rect.height > 0)
    return shown, uncovered((width * samples, height * samples), [rect for _, rect in shown])
