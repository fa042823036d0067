"""Band-limited resampling of any range of a signal, with a windowed sinc."""

import functools
import math
from collections.abc import Callable

import numpy as np

from p3d_core._geometry.arrays import Floats

_PHASES, _ZERO_CROSSINGS, _KAISER_BETA = 1024, 12, 7.0
# Each sample of a batch has its own copy of the filter's inputs and weights.
_BATCH = 4096


def resampled(read: Callable[[int, int], Floats], step: float, start: int, stop: int) -> Floats:
    """Samples `start` to `stop` of a signal that takes `step` of those of `read` for each of its own."""
    if step == 1:
        return read(start, stop)
    weights = _filter_bank(round(max(step, 1), 2))
    taps = weights.shape[1]
    whole, phases = np.divmod(np.rint(np.arange(start, stop) * (step * _PHASES)).astype(np.int64), _PHASES)
    signal = read(int(whole[0]) - taps // 2 + 1, int(whole[-1]) + taps // 2 + 1)
    windows = np.lib.stride_tricks.sliding_window_view(signal, taps, axis=1)
    whole -= whole[0]
    result = np.empty((len(signal), stop - start), np.float32)
    for first in range(0, stop - start, _BATCH):
        rows = slice(first, first + _BATCH)
        result[:, rows] = np.einsum("cnt,nt->cn", windows[:, whole[rows]], weights[phases[rows]])
    return result


@functools.lru_cache(8)
def _filter_bank(stretch: float) -> Floats:
    """(phases, taps). A filter that is `stretch` times as long cuts off that much lower."""
    half = math.ceil(_ZERO_CROSSINGS * stretch)
    offsets = np.arange(1 - half, half + 1) - np.arange(_PHASES)[:, None] / _PHASES
    weights = np.sinc(0.95 * offsets / stretch) * np.i0(_KAISER_BETA * np.sqrt(1 - (offsets / half) ** 2))
    bank: Floats = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return bank
