"""What to tell a user whose machine can't run this backend."""

import sys
from importlib.util import find_spec


def install(package: str) -> str:
    return f"in a clone of p3d, run `pip install ./packages/p3d-core ./packages/{package}`"


def other_backend() -> str:
    advice = "use backend='software', which needs no driver"
    return advice if find_spec("p3d_software") else f"{advice} ({install('p3d-software')})"


def no_driver(cause: str) -> str:
    debian = " (on Debian, libegl1 and libgl1-mesa-dri)" if sys.platform == "linux" else ""
    return f"found no driver for OpenGL 3.3 ({cause}): install one{debian}, or {other_backend()}"
