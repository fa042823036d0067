"""Keyframes, sampled at many times at once."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from p3d_core._animation.transforms import slerp
from p3d_core._geometry.arrays import Array, Doubles, unit_rows

Interpolation = Literal["STEP", "LINEAR", "CUBICSPLINE"]


class Channel(NamedTuple):
    """The keyframes of some consecutive ones of a skeleton's values."""

    column: int
    interpolation: Interpolation
    rotates: bool
    times: Array
    """float32 (K,), never falling."""
    values: Array
    """(K, W); or for a spline (K, 3, W), with the tangent before and after each."""


class _Track(NamedTuple):
    """Channels that are sampled alike, with their keyframes end to end."""

    interpolation: Interpolation
    rotates: bool
    columns: Array
    """(C, W)."""
    firsts: Array
    lasts: Array
    codes: Array
    """For each keyframe, its channel in the high bits and the rank of its time below. One search serves them all."""
    times: Array
    values: Array

    def sample(self, times: Doubles, ranks: Array) -> Array:
        """(N, C, W)."""
        wanted = np.arange(len(self.firsts), dtype=np.int64) << 32 | ranks[:, None]
        before = np.maximum(self.codes.searchsorted(wanted, "right") - 1, self.firsts)
        start: Array = self.values.take(before, axis=0).astype(np.float64)
        if self.interpolation == "STEP":
            return start
        after = np.minimum(before + 1, self.lasts)
        end, since = self.values.take(after, axis=0).astype(np.float64), self.times.take(before)
        spans = self.times.take(after) - since
        shares = np.minimum(np.maximum((times[:, None] - since) / np.where(spans, spans, np.inf), 0), 1)
        if self.interpolation == "LINEAR":
            between: Array = (
                slerp(start, end, shares) if self.rotates else start + (end - start) * shares[..., None]
            )
            return between
        # A cubic Hermite spline, whose tangents are per second.
        t, spans = shares[..., None], spans[..., None]
        curve: Array = start[:, :, 1] + t * t * (3 - 2 * t) * (end[:, :, 1] - start[:, :, 1])
        curve += spans * t * (t - 1) * ((t - 1) * start[:, :, 2] + t * end[:, :, 0])
        return unit_rows(curve) if self.rotates else curve


class Clip(NamedTuple):
    name: str
    seconds: float
    instants: Array
    """float32: every time at which there is a keyframe, in order."""
    tracks: tuple[_Track, ...]

    def sample(self, times: Doubles, rest: Doubles) -> Doubles:
        """A row of a skeleton's values for each time. Those that the clip leaves alone are as in `rest`."""
        values = rest[None].repeat(len(times), axis=0)
        # Keyframes are float32, and the one at 0.1 must have been reached at 0.1.
        ranks = self.instants.searchsorted(times.astype(np.float32), "right")
        for track in self.tracks:
            values[:, track.columns] = track.sample(times, ranks)
        return values


def make_clip(name: str, seconds: float, channels: Sequence[Channel]) -> Clip:
    instants = np.unique(np.concatenate([np.zeros(0, np.float32), *[each.times for each in channels]]))
    alike: dict[object, list[Channel]] = defaultdict(list)
    for each in channels:
        alike[each.interpolation, each.rotates, each.values.shape[-1]].append(each)
    return Clip(name, seconds, instants, tuple([_track(own, instants) for own in alike.values()]))


def _track(channels: list[Channel], instants: Array) -> _Track:
    _, interpolation, rotates, _, _ = channels[0]
    counts = np.array([len(each.times) for each in channels])
    times = np.concatenate([each.times for each in channels])
    values = np.concatenate([each.values for each in channels])
    numbers = np.arange(len(channels), dtype=np.int64).repeat(counts)
    return _Track(
        interpolation,
        rotates,
        np.add.outer([each.column for each in channels], np.arange(values.shape[-1])),
        counts.cumsum() - counts,
        counts.cumsum() - 1,
        numbers << 32 | instants.searchsorted(times, "right"),
        times.astype(np.float64),
        unit_rows(values.astype(np.float64)) if rotates and interpolation != "CUBICSPLINE" else values,
    )
