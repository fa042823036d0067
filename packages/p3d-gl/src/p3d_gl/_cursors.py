"""The look of the pointer over glfw's window."""

import contextlib
from typing import Any

import glfw
from PIL import Image

from p3d.backend import Bitmap

_STANDARD = {
    "crosshair": glfw.CROSSHAIR_CURSOR,
    "hand": glfw.POINTING_HAND_CURSOR,
    "ibeam": glfw.IBEAM_CURSOR,
    "move": glfw.RESIZE_ALL_CURSOR,
    "not-allowed": glfw.NOT_ALLOWED_CURSOR,
    "resize-ew": glfw.RESIZE_EW_CURSOR,
    "resize-ns": glfw.RESIZE_NS_CURSOR,
    "resize-nesw": glfw.RESIZE_NESW_CURSOR,
    "resize-nwse": glfw.RESIZE_NWSE_CURSOR,
}


def set_cursor(handle: Any, cursor: str | Bitmap) -> None:
    """glfw frees it when it stops."""
    # Where the system lacks it, the arrow stays.
    with contextlib.suppress(glfw.GLFWError):
        if isinstance(cursor, str):
            made = glfw.create_standard_cursor(_STANDARD.get(cursor, glfw.ARROW_CURSOR))
        else:
            image: Any = Image.fromarray(cursor.pixels)
            made = glfw.create_cursor(image, image.width // 2, image.height // 2)
        glfw.set_cursor(handle, made)
