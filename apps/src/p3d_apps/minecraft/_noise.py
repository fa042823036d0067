"""Noise that depends only on the seed and the place, and is the same on every machine, as saved worlds need."""

import numpy as np

from p3d_apps._paint import Array

_ODD = (0x8DA6B343, 0xD8163841, 0xCB1AB31F)


def white_noise(seed: int, *axes: Array) -> Array:
    """A hashed number from 0 to 1 for each point of the grid that these whole coordinates span."""
    bits = np.full([1] * len(axes), seed * 0x9E3779B1 & 0xFFFFFFFF, np.uint32)
    for axis, odd in zip(np.ix_(*axes), _ODD, strict=False):
        bits = bits + axis.astype(np.uint32) * np.uint32(odd)
    for factor in (0x7FEB352D, 0x846CA68B):
        bits = (bits ^ bits >> 15) * np.uint32(factor)
    return ((bits ^ bits >> 16) >> 8).astype(np.float32) / (1 << 24)


def value_noise(seed: int, axes: tuple[Array, ...], spans: tuple[int, ...]) -> Array:
    """From −1 to 1, with bumps about `spans` wide. Each axis is a run of whole coordinates."""
    knots = [np.arange(axis[0] // span, axis[-1] // span + 2) for axis, span in zip(axes, spans, strict=True)]
    values: Array = white_noise(seed, *knots) * 2 - 1
    for k, (axis, span) in enumerate(zip(axes, spans, strict=True)):
        before, share = axis // span - knots[k][0], (axis % span).astype(np.float32) / span
        share = (share * share * (3 - 2 * share)).reshape(-1, *[1] * (len(axes) - k - 1))
        low = values.take(before, axis=k)
        values = low + (values.take(before + 1, axis=k) - low) * share
    return values
