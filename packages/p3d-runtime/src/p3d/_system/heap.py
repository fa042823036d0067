"""Keeping the memory of one frame's arrays for the next."""

import sys

import numpy as np

_LARGE_BLOCK = 16 << 20


def keep_freed_memory() -> None:
    """Stops glibc from handing a large scene's arrays back to the system after each frame.

    Getting them again costs a page fault for every 4 KB. glibc keeps up to twice the largest block that it has seen
    freed (see `M_MMAP_THRESHOLD` in mallopt(3)), so it is shown one. The block is never touched, and takes no memory.
    """
    if sys.platform == "linux":
        np.empty(_LARGE_BLOCK, np.uint8)
