"""What to tell a user whose machine can't run this backend."""

import sys
from importlib.util import find_spec

from p3d.backend import install_advice


def other_backend() -> str:
    advice = "use backend='software', which needs no driver"
    return advice if find_spec("p3d_software") else f"{advice} ({install_advice('software')})"


def no_driver(cause: str) -> str:
    debian = " (on Debian, libegl1 and libgl1-mesa-dri)" if sys.platform == "linux" else ""
    return f"found no driver for OpenGL 3.3 ({cause}): install one{debian}, or {other_backend()}"
