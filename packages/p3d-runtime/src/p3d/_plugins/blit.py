"""Blends sprites over pixels, for backends that do not draw the HUD themselves."""

import math
from collections.abc import Iterable

import numpy as np

from p3d_core._frame.frame import Sprite
from p3d_core._geometry.arrays import Array, Bytes

# Turned sprites are sampled in bands of about this many pixels, which stay in the processor's cache.
_BAND_PIXELS = 32_768


def blit(pixels: Bytes, sprites: Iterable[Sprite]) -> None:
    """Blend sprites in order over uint8 (height, width, 4) with straight alpha, in place."""
    for sprite in sprites:
        source, (a, b, x, c, d, y) = sprite.bitmap.pixels, sprite.matrix
        rows, columns = source.shape[:2]
        xs, ys = (x, x + a * columns), (y, y + c * columns)
        left, right = _span(min(xs) + min(b * rows, 0), max(xs) + max(b * rows, 0), pixels.shape[1])
        top, bottom = _span(min(ys) + min(d * rows, 0), max(ys) + max(d * rows, 0), pixels.shape[0])
        if left >= right or top >= bottom or a * d == b * c:
            continue
        target = pixels[top:bottom, left:right]
        if (a, b, c, d, x % 1, y % 1) == (1, 0, 0, 1, 0, 0):
            u, v = left - int(x), top - int(y)
            _copy_over(target, source[v : v + bottom - top, u : u + right - left], sprite.alpha)
        elif (b, c, rows, columns) == (0, 0, 1, 1):
            _copy_over(target, source, sprite.alpha)
        else:
            step = _BAND_PIXELS // (right - left) + 1
            for row in range(0, bottom - top, step):
                _sample_over(target[row : row + step], left, top + row, sprite)


def _span(low: float, high: float, size: int) -> tuple[int, int]:
    """The pixels whose centres lie from `low` up to `high`."""
    return max(math.ceil(low - 0.5), 0), min(math.ceil(high - 0.5), size)


def _copy_over(target: Bytes, source: Bytes, alpha: float) -> None:
    """`source` is as large as `target`, or one texel."""
    from PIL import Image

    if alpha < 1:
        source = source.copy()
        source[..., 3] = np.rint(source[..., 3] * np.float32(alpha))
    if source.shape == target.shape:
        over = Image.fromarray(source)
    else:
        over = Image.new("RGBA", (target.shape[1], target.shape[0]), tuple(source[0, 0].tolist()))
    target[...] = np.asarray(Image.alpha_composite(Image.fromarray(target), over))


def _sample_over(target: Bytes, left: int, top: int, sprite: Sprite) -> None:
    source, (a, b, x, c, d, y) = sprite.bitmap.pixels, sprite.matrix
    rows, columns = source.shape[:2]
    area = a * d - b * c
    dx = (np.arange(target.shape[1]) + (left + 0.5 - x)) / area
    dy = (np.arange(target.shape[0])[:, None] + (top + 0.5 - y)) / area
    u, v = d * dx - b * dy, a * dy - c * dx
    inside = (u >= 0) & (u < columns) & (v >= 0) & (v < rows)
    over = _bilinear(source, u[inside] - 0.5, v[inside] - 0.5) * np.float32(sprite.alpha)
    seen = over[3] > 0
    inside[inside] = seen
    over = over[:, seen]
    mixed = over + _premultiplied(target[inside]) * (1 - over[3] / 255)
    mixed[:3] *= 255 / mixed[3]
    target[inside] = np.rint(mixed.T)


def _bilinear(source: Bytes, u: Array, v: Array) -> Array:
    """Premultiplied float32 (4, N) at texel coordinates, where whole numbers are the centres of texels."""
    rows, columns = source.shape[:2]
    texels = source.reshape(-1, 4)
    u, v = u.clip(0, columns - 1), v.clip(0, rows - 1)
    u0, v0 = u.astype(np.intp), v.astype(np.intp)
    u1, v1 = np.minimum(u0 + 1, columns - 1), np.minimum(v0 + 1, rows - 1)
    across, down = (u - u0).astype(np.float32), (v - v0).astype(np.float32)

    def along(row: Array) -> Array:
        first, second = (_premultiplied(texels.take(row * columns + i, axis=0)) for i in (u0, u1))
        result: Array = first + (second - first) * across
        return result

    upper = along(v0)
    result: Array = upper + (along(v1) - upper) * down
    return result


def _premultiplied(colors: Bytes) -> Array:
    """float32 (4, N) from uint8 (N, 4)."""
    planes = colors.T.astype(np.float32, order="C")
    planes[:3] *= planes[3] / 255
    return planes
