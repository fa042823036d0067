"""The errors and warnings of p3d, and the limits past which it refuses to work."""

import sys
import warnings
from types import FrameType

MAX_SIDE = 16_384
MAX_TEXTURE_PIXELS = 8192**2
MAX_DOWNLOAD_BYTES = 64_000_000
MAX_DOWNLOAD_SECONDS = 15
MAX_MODEL_BYTES = 2**30
MAX_NESTING = 10_000
MAX_INSTANCE_NESTING = 64
MAX_VIEW_NESTING = 8
MAX_SUNS, MAX_LAMPS, MAX_MANY_LAMPS, MAX_SHADOWED_LAMPS = 4, 16, 256, 16
MAX_LEAVES = 20_000_000
MAX_TRIANGLES = 500_000_000
MAX_UNROLLED_TRIANGLES = 10_000_000
MAX_MARK_ENDS, MAX_MARK_SIZE, MAX_UNROLLED_MARKS = 60_000_000, 4096, 2_500_000
MAX_FLAT_TRIANGLES, MAX_FLAT_OVERLAPS, MAX_FLAT_CUTS = 2_000_000, 30_000_000, 250_000

_PACKAGES = ("p3d", "p3d_core", "p3d_kits", "p3d_physics", "p3d_build")


class P3dError(Exception):
    """The base of every failure that is not a wrong argument."""


class BackendUnavailable(P3dError):
    """A backend is not installed, or can't start here. The message has the cause and the fix."""


class AssetError(P3dError):
    """A texture, font or model can't be loaded."""


class LimitExceeded(P3dError):
    """A picture, texture, file or scene is larger than p3d accepts. The message names the limit."""


class InvalidState(P3dError):
    """Something was used in a state that does not allow it, such as a canvas after it was closed."""


class P3dWarning(UserWarning):
    """Something was skipped or replaced, and the program goes on."""


def is_library(frame: FrameType) -> bool:
    """Whether a frame runs p3d's own code. The demos are programs like any user's."""
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package in _PACKAGES


def warn(message: str) -> None:
    """A `P3dWarning` at the user's line. Python shows each message once for a line."""
    frame, level = sys._getframe(1), 2
    while is_library(frame) and frame.f_back:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, P3dWarning, stacklevel=level)
