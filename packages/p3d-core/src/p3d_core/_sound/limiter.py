"""A look-ahead peak limiter: it turns a loud mix down just before the peak, instead of clipping it."""

import numpy as np
from numpy.typing import NDArray

from p3d_core._sound.sources import RATE
from p3d_core._sound.track import BLOCK

DELAY = 96
"""The samples by which the output lags."""
# The share by which the gain recovers in a second.
_RELEASE = 2.0
_TICKS = np.arange(1.0, BLOCK + 1)
_ATTACK = np.maximum(1 - _TICKS / DELAY, 0)


class Limiter:
    """It changes nothing while both channels stay within −1..1."""

    def __init__(self) -> None:
        self._held, self._gain, self._last_peak = np.zeros(DELAY, np.complex128), 1.0, 1.0

    def process(self, block: NDArray[np.complex128]) -> NDArray[np.complex128]:
        """A block has from `DELAY` to `BLOCK` samples."""
        count, gain = len(block), self._gain
        peak = max(float(np.abs(block.real).max()), float(np.abs(block.imag).max()), 1.0)
        allowed, self._last_peak = 1 / max(peak, self._last_peak), peak
        result, self._held = np.concatenate([self._held, block[:-DELAY]]), block[-DELAY:]
        if allowed < gain:
            self._gain = allowed
            result *= allowed + (gain - allowed) * _ATTACK[:count]
        elif gain < 1:
            self._gain = min(allowed, gain * (1 + _RELEASE * count / RATE))
            result *= gain + (self._gain - gain) / count * _TICKS[:count]
        return result
