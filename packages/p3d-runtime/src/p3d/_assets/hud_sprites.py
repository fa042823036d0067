"""The HUD as sprites: culling its leaves, placing them, and caching their pixels."""

import functools
import hashlib
import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from p3d._assets.hud_raster import (
    NotFinite,
    Raster,
    check_finite,
    is_smooth,
    picture_raster,
    shape_raster,
    words_raster,
)
from p3d._assets.scanline_fill import Box
from p3d._system.cache import SharedCache
from p3d_core._errors import AssetError, P3dWarning
from p3d_core._frame.bitmap import Bitmap, Sampler
from p3d_core._frame.frame import Leaf, Sprite
from p3d_core._frame.memo import Memo
from p3d_core._geometry.arrays import sealed
from p3d_core._scene2d.forms import Form, Line, Picture, Placed, Point2d, Rectangle, Typing, Words, cos_sin
from p3d_core._scene2d.shape2d import Shape2d, leaves
from p3d_core._surface.color import Color
from p3d_core._surface.texture import Texture

_Load: TypeAlias = Callable[[Texture], Bitmap]

_SPARE_BYTES = 1_000_000
# A leaf larger than the view is drawn only where it is seen, out to a multiple of this many pixels, so that
# scrolling it seldom draws it again.
_CROP_STEP = 32


class _Painted(NamedTuple):
    hud: tuple[Shape2d, ...]
    """Kept, so that no other shapes get their ids."""
    sprites: tuple[Sprite, ...]
    images: dict[Texture, Bitmap]


class HudPainter:
    """Turns 2D shapes into sprites. If `forgiving`, the built-in font stands in for a broken one."""

    def __init__(self, forgiving: bool) -> None:
        self._forgiving = forgiving
        self._rasters: Memo[object, Raster] = Memo()
        self._bitmaps: Memo[Any, Bitmap] = Memo()
        # These outlast a frame, so that a leaf that blinks is not rasterized each time.
        self._spare_rasters = SharedCache[Raster](_SPARE_BYTES // 2, lambda raster: raster.nbytes)
        self._spare_bitmaps = SharedCache[Bitmap](_SPARE_BYTES, lambda bitmap: bitmap.pixels.nbytes + 1000)
        self._broken_fonts: set[str | None] = set()
        self._warned = False
        self._unchanged: Memo[tuple[object, ...], _Painted] = Memo()
        self._painted = self._asked = False

    def sprites(
        self, hud: Sequence[Shape2d], size: tuple[int, int], scale: float, load: _Load, smooth: bool = True
    ) -> tuple[Sprite, ...]:
        def paint(_: object) -> _Painted:
            images: dict[Texture, Bitmap] = {}
            placed = leaves(*hud) if smooth else map(_sharp, leaves(*hud))
            sprites = self._paint(placed, size, scale, lambda each: images.setdefault(each, load(each)))
            return _Painted(tuple(hud), sprites, images)

        self._asked = True
        key = (size, scale, smooth, *map(id, hud))
        known = self._unchanged.get(key, paint)
        if any(load(texture).key != bitmap.key for texture, bitmap in known.images.items()):
            self._unchanged.forget(key)
            known = self._unchanged.get(key, paint)
        return known.sprites

    def _paint(
        self, placed: Iterable[Placed], size: tuple[int, int], scale: float, load: _Load
    ) -> tuple[Sprite, ...]:
        result, self._painted = [], True
        for leaf in placed:
            try:
                sprite = self._sprite(leaf, size, scale, load)
            except NotFinite:
                if not self._warned:
                    self._warned = True
                    message = "a 2D shape with NaN or infinity in its size or place was skipped"
                    warnings.warn(message, P3dWarning, stacklevel=2)
                continue
            if sprite is not None:
                result.append(sprite)
        return tuple(result)

    def end_frame(self) -> None:
        self._unchanged.end_frame()
        # A HUD that stands still uses none of its leaves, but will want most of them when one changes.
        if self._painted or not self._asked:
            self._rasters.end_frame()
            self._bitmaps.end_frame()
        self._painted = self._asked = False

    def _sprite(self, leaf: Placed, size: tuple[int, int], density: float, load: _Load) -> Sprite | None:
        if type(leaf.form) is Line and len(leaf.form.points) == 2:
            leaf = _as_rectangle(leaf, leaf.form)
        form, x, y, angle, scale, alpha = leaf
        if isinstance(form, Typing):
            return None
        width, height = size
        x, y, scale = width / 2 + x * density, height / 2 - y * density, scale * density
        if not math.isfinite(x + y + angle + scale):
            raise NotFinite
        if not alpha or not scale:
            return None
        cos, sin = cos_sin(angle)
        upright = not cos or not sin
        if type(form) is Rectangle and upright and not form.corner:
            return self._upright_rectangle(form, x, y, scale, not cos, alpha, size)

        # The centre of an odd-sized view is the middle of a pixel, and a shape there must stay symmetrical.
        parity = (width % 2 / 2, height % 2 / 2) if cos else (height % 2 / 2, width % 2 / 2)
        source = load(form.texture) if type(form) is Picture else None
        image = None
        if type(form) is Picture and source is not None:
            if not form.width or not form.height:
                return None
            image = Sampler(source, is_smooth(form, source, scale))
            key: tuple[object, ...] = (source.key, form.texture.smooth, form.width, form.height, scale)
        else:
            key = (type(form), form, scale, parity)
        raster = self._rasters.get(
            key, lambda key: self._spare_rasters.fetch(key, lambda: self._raster(form, source, scale, parity))
        )

        # From here, (x, y) is where the corner of the raster's grid goes.
        u, v = raster.origin
        x, y = x - cos * u - sin * v, y + sin * u - cos * v
        if upright:
            x, y = (x + 0.5) // 1, (y + 0.5) // 1
        window = _visible_box(raster.box, x, y, cos, sin, width, height)
        if window is None:
            return None
        bitmap = self._bitmaps.get(
            (key, window), lambda key: self._spare_bitmaps.fetch(key, lambda: _bitmap(raster, window, key))
        )
        if type(form) is Words and form.font in self._broken_fonts:
            form = form._replace(font=None)
        drawn = Leaf(form, x + cos * u + sin * v, y - sin * u + cos * v, cos, sin, scale, image)
        u, v = window[:2]
        return Sprite(
            bitmap, (cos, sin, x + cos * u + sin * v, -sin, cos, y - sin * u + cos * v), alpha, drawn
        )

    def _upright_rectangle(
        self,
        form: Rectangle,
        x: float,
        y: float,
        scale: float,
        sideways: bool,
        alpha: float,
        size: tuple[int, int],
    ) -> Sprite | None:
        """An upright rectangle is one stretched texel. Each side is snapped alone, so neighbours meet."""
        color, w, h, _ = form
        w, h = (h * scale, w * scale) if sideways else (w * scale, h * scale)
        check_finite((w + h) * 0)
        # One thinner than a pixel fades, and does not vanish.
        if w < 1 or h < 1:
            alpha, w, h = alpha * min(w, 1) * min(h, 1), max(w, 1), max(h, 1)
        # The small term makes a shared side round alike, however it was worked out.
        x, y = x + 0.500001, y + 0.500001
        left, right = max(x - w / 2, 0.0) // 1, min(x + w / 2, size[0]) // 1
        top, bottom = max(y - h / 2, 0.0) // 1, min(y + h / 2, size[1]) // 1
        if not (left < right and top < bottom and alpha):
            return None
        w, h = right - left, bottom - top
        drawn = Leaf(Rectangle(color, w, h), left + w / 2, top + h / 2, 1.0, 0.0, 1.0)
        return Sprite(self._bitmaps.get(color, _texel), (w, 0.0, left, 0.0, h, top), alpha, drawn)

    def _raster(self, form: Form, source: Bitmap | None, scale: float, parity: Point2d) -> Raster:
        if isinstance(form, Picture):
            assert source is not None
            return picture_raster(form, source, scale)
        assert not isinstance(form, Typing)
        if not isinstance(form, Words):
            return shape_raster(form, scale, parity)
        if form.font not in self._broken_fonts:
            try:
                return words_raster(form, scale)
            except AssetError as error:
                if not self._forgiving:
                    raise
                warnings.warn(f"{error}. The built-in font stands in.", P3dWarning, stacklevel=2)
                self._broken_fonts.add(form.font)
        return words_raster(form._replace(font=None), scale)


def _bitmap(raster: Raster, window: Box, key: object) -> Bitmap:
    name = hashlib.sha1(ascii(key).encode(), usedforsecurity=False).hexdigest()
    return Bitmap(sealed(raster.draw(window), np.uint8), name)


@functools.lru_cache(1024)
def _texel(color: Color) -> Bitmap:
    return Bitmap.of(np.array([[[int(level + 0.5) for level in (*color, 255)]]], np.uint8))


def _sharp(leaf: Placed) -> Placed:
    """An image is not smoothed, unless its texture asks for that."""
    form = leaf.form
    if type(form) is not Picture or form.texture.smooth is not None:
        return leaf
    return leaf._replace(form=form._replace(texture=replace(form.texture, smooth=False)))


def _as_rectangle(leaf: Placed, line: Line) -> Placed:
    """A straight line as a turned rectangle, which has few pixels whichever way it points."""
    (x0, y0), (x1, y1) = line.points
    cos, sin = cos_sin(leaf.angle)
    u, v = (x0 + x1) / 2 * leaf.scale, (y0 + y1) / 2 * leaf.scale
    # Rounded, so that a line that only turns is the same rectangle in each frame.
    bar = Rectangle(line.color, float(f"{math.hypot(x1 - x0, y1 - y0):.12g}"), line.width)
    angle = leaf.angle + math.degrees(math.atan2(y1 - y0, x1 - x0))
    return Placed(bar, leaf.x + cos * u - sin * v, leaf.y + sin * u + cos * v, angle, leaf.scale, leaf.alpha)


def _visible_box(box: Box, x: float, y: float, cos: float, sin: float, width: int, height: int) -> Box | None:
    """The part of a raster's box to draw, when its grid is turned about its corner at (x, y) in the view."""
    left, top, right, bottom = box
    # The view's centre on the grid, and how far the view reaches from it.
    x, y, c, s = width / 2 - x, height / 2 - y, abs(cos), abs(sin)
    u, v = cos * x - sin * y, sin * x + cos * y
    across, down = (c * width + s * height) / 2, (s * width + c * height) / 2
    if not (left < u + across and right > u - across and top < v + down and bottom > v - down):
        return None
    w, h = right - left, bottom - top
    if c and s:
        # A turned box may also miss the view along the view's own axes.
        du, dv = left + w / 2 - u, top + h / 2 - v
        if 2 * abs(cos * du + sin * dv) > width + c * w + s * h:
            return None
        if 2 * abs(cos * dv - sin * du) > height + s * w + c * h:
            return None
    if w * h <= (width + _CROP_STEP) * (height + _CROP_STEP) and w + h <= 2 * (width + height):
        return box
    return (
        max(left, math.floor((u - across - 1) / _CROP_STEP) * _CROP_STEP),
        max(top, math.floor((v - down - 1) / _CROP_STEP) * _CROP_STEP),
        min(right, math.ceil((u + across + 1) / _CROP_STEP) * _CROP_STEP),
        min(bottom, math.ceil((v + down + 1) / _CROP_STEP) * _CROP_STEP),
    )
