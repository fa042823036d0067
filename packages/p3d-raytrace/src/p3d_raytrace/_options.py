"""The backend's options, checked."""

import math
import platform
from dataclasses import dataclass
from importlib.util import find_spec
from numbers import Real

import numpy as np

from p3d import BackendUnavailable
from p3d_cpu import thread_count, whole_option
from p3d_raytrace._linear import Linear

# A sample's number is an int32, and a ray keeps its bounces beside its pixel.
_MOST_SAMPLES, _MOST_BOUNCES = 1 << 30, 1 << 20


@dataclass(frozen=True, slots=True)
class Options:
    mode: str
    samples: int | None
    bounces: int
    seed: int
    denoise: bool
    threads: int | None
    shadows: bool
    aperture: float
    focus: float | None

    @property
    def linear(self) -> Linear | None:
        """Where to leave the light, for `radiance`."""
        return self.mode if isinstance(self.mode, Linear) else None

    def __post_init__(self) -> None:
        if not isinstance(self.mode, str) or self.mode not in ("ray", "path"):
            raise ValueError(f"the option mode must be 'ray' or 'path', got {self.mode!r}")
        if self.samples is not None:
            whole_option("samples", self.samples, 1, _MOST_SAMPLES)
        whole_option("bounces", self.bounces, 0, _MOST_BOUNCES)
        whole_option("seed", self.seed, -math.inf, math.inf)
        thread_count(self.threads)
        for name in ("denoise", "shadows"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise TypeError(f"the option {name} must be True or False, got {getattr(self, name)!r}")
        if not 0 <= _number("aperture", self.aperture) < math.inf:
            raise ValueError(f"the option aperture must be a width of 0 or more, got {self.aperture}")
        if self.focus is not None and not _number("focus", self.focus) > 0:
            raise ValueError(f"the option focus must be a distance above 0, got {self.focus}")
        if self.denoise and self.mode != "path":
            raise ValueError("the option denoise cleans the noise of path tracing: add mode='path'")
        if self.denoise and find_spec("pyoidn") is None:
            raise BackendUnavailable(_no_denoiser())


def _no_denoiser() -> str:
    # These are the names of ARM on Linux and on Windows. macOS, which has a build, says arm64.
    if platform.machine() in ("aarch64", "ARM64"):
        return "denoise=True needs Open Image Denoise, which has no build for this system: use more samples instead"
    return (
        "denoise=True needs Open Image Denoise: in a clone of p3d, use `uv run --extra denoise`, or run "
        '`pip install ./packages/p3d-core "./packages/p3d-raytrace[denoise]"`'
    )


def _number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"the option {name} must be a number, got {value!r}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"the option {name} is too large") from None
