"""Keeping Python's cycle collector out of a frame."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def gc_paused() -> Iterator[None]:
    """Disable the collector while one frame is made and drawn.

    The collector starts when enough more objects were made than freed. A frame's new shapes would start it many
    times, and now and then over the whole program, which shows as a hitch. By the frame's end the last one's shapes
    are freed, so it starts only for what the program has really gained.
    """
    # Only the call that disabled it enables it, or two threads could leave it disabled for good.
    if running := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
