"""Colour quantization for GIF, with one global palette. A palette for each frame would make still things flicker."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

from p3d_core._geometry.arrays import Array, Bytes

CLEAR = 255
"""The index of transparent pixels. The colours are those below it."""
_SAMPLES = 400_000
# A colour that covers this share of the clip is kept exactly, so that plain surfaces get no pattern.
_PLAIN_SHARE = 1 / 128
_BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.float32) - 7.5) / 8
_STRONGEST_DITHER = 10
_CHUNK = 16_384


class Palette:
    def __init__(self, frames: Iterable[Bytes], count: int) -> None:
        self._colors = _choose(frames, count)
        self._nearest = np.full(1 << 24, CLEAR, np.uint8)

    def table(self) -> bytes:
        """All 256 colours, as a GIF stores them."""
        return self._colors.astype(np.uint8).tobytes().ljust(768, b"\0")

    def apply(self, pixels: Bytes) -> Bytes:
        """Ordered (Bayer) dithering, so a pixel that keeps its colour keeps its index."""
        height, width = pixels.shape[:2]
        rgb = pixels[..., :3].astype(np.float32)
        miss = np.abs(rgb - self._colors[self._indices(pixels)]).max(axis=2).clip(0, _STRONGEST_DITHER)
        pattern = _BAYER[np.arange(height)[:, None] % 4, np.arange(width) % 4]
        indices = self._indices(np.rint(rgb + (miss * pattern)[..., None]).clip(0, 255))
        indices[pixels[..., 3] < 128] = CLEAR
        return indices

    def _indices(self, pixels: Array) -> Bytes:
        codes = _packed(pixels)
        new = np.unique(codes[self._nearest[codes] == CLEAR])
        # Whole numbers this small are exact in float32, so every machine finds the same nearest colour.
        squares = (self._colors**2).sum(axis=1)
        for start in range(0, len(new), _CHUNK):
            some = new[start : start + _CHUNK]
            self._nearest[some] = (squares - 2 * _unpacked(some) @ self._colors.T).argmin(axis=1)
        indices: Bytes = self._nearest[codes]
        return indices


def _choose(frames: Iterable[Bytes], count: int) -> Array:
    """float32 (N, 3), with 0 < N ≤ 255: the clip's own colours, if they are so few."""
    seen = np.zeros(1 << 24, bool)
    random, samples = np.random.default_rng(0), []
    for pixels in frames:
        codes = _packed(pixels)[pixels[..., 3] >= 128]
        seen[codes] = True
        if len(codes):
            samples.append(random.choice(codes, max(_SAMPLES // count, 1)))
    if np.count_nonzero(seen) <= CLEAR:
        return _unpacked(np.flatnonzero(seen) if samples else np.zeros(1, int))
    codes, counts = np.unique(np.concatenate(samples), return_counts=True)
    plain = counts > _PLAIN_SHARE * counts.sum()
    # Weighting by the square root of the count keeps colours for a small bright object beside a wide sky.
    rest = np.repeat(codes[~plain], np.sqrt(counts[~plain]).astype(int))
    if not len(rest):
        return _unpacked(codes)
    strip = Image.fromarray(_unpacked(rest).astype(np.uint8)[None])
    reduced = strip.quantize(CLEAR - int(plain.sum()), Image.Quantize.MAXCOVERAGE, kmeans=len(rest) // 50)
    return _unpacked(np.union1d(codes[plain], _packed(np.asarray(reduced.convert("RGB")))))


def _packed(pixels: Array) -> Array:
    red, green, blue = (pixels[..., channel].astype(np.int32) for channel in range(3))
    codes: Array = red << 16 | green << 8 | blue
    return codes


def _unpacked(codes: Array) -> Array:
    return np.asarray(codes[:, None] >> np.array([16, 8, 0]) & 255, np.float32)
