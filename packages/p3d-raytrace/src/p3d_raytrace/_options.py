"""The backend's options, and their checks."""

import math
import platform
from dataclasses import dataclass
from importlib.util import find_spec
from numbers import Real

from p3d import BackendUnavailable
from p3d.backend import Option, install_advice

# A sample's index is an int32, and a ray packs its count of bounces together with its pixel.
_MOST_SAMPLES, _MOST_BOUNCES = 1 << 30, 1 << 20


def _number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"the option {name} must be a number, got {value!r}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"the option {name} is too large") from None


def _mode(name: str, value: object) -> object:
    if not isinstance(value, str) or value not in ("ray", "path"):
        raise ValueError(f"the option {name} must be 'ray' or 'path', got {value!r}")
    return value


def _width(name: str, value: object) -> object:
    if not 0 <= _number(name, value) < math.inf:
        raise ValueError(f"the option {name} must be a width of 0 or more, got {value}")
    return value


def _distance(name: str, value: object) -> object:
    if value is not None and not _number(name, value) > 0:
        raise ValueError(f"the option {name} must be a distance above 0, got {value}")
    return value


OPTIONS = (
    Option("mode", _mode),
    Option.whole("samples", 1, _MOST_SAMPLES, optional=True),
    Option.whole("bounces", 0, _MOST_BOUNCES),
    Option.whole("seed"),
    Option.flag("denoise"),
    Option.whole("threads", 1, 256, optional=True),
    Option.flag("shadows"),
    Option("aperture", _width),
    Option("focus", _distance),
)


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

    def __post_init__(self) -> None:
        for option in OPTIONS:
            option.check(option.name, getattr(self, option.name))
        if self.denoise and self.mode != "path":
            raise ValueError("the option denoise cleans the noise of path tracing: add mode='path'")
        if self.denoise and find_spec("pyoidn") is None:
            raise BackendUnavailable(_no_denoiser())


def _no_denoiser() -> str:
    # These are the names of ARM on Linux and on Windows. macOS, which has a build, says arm64.
    if platform.machine() in ("aarch64", "ARM64"):
        return "denoise=True needs Open Image Denoise, which has no build for this system: use more samples instead"
    return f"denoise=True needs Open Image Denoise: {install_advice('denoise')}"
