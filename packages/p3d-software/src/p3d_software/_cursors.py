"""The look of the pointer over pygame's window."""

import contextlib

import pygame

from p3d.backend import Bitmap

_STANDARD = {
    "crosshair": pygame.SYSTEM_CURSOR_CROSSHAIR,
    "hand": pygame.SYSTEM_CURSOR_HAND,
    "ibeam": pygame.SYSTEM_CURSOR_IBEAM,
    "move": pygame.SYSTEM_CURSOR_SIZEALL,
    "not-allowed": pygame.SYSTEM_CURSOR_NO,
    "resize-ew": pygame.SYSTEM_CURSOR_SIZEWE,
    "resize-ns": pygame.SYSTEM_CURSOR_SIZENS,
    "resize-nesw": pygame.SYSTEM_CURSOR_SIZENESW,
    "resize-nwse": pygame.SYSTEM_CURSOR_SIZENWSE,
}


def set_cursor(cursor: str | Bitmap) -> None:
    # Where the system lacks it, the arrow stays.
    with contextlib.suppress(pygame.error):
        if isinstance(cursor, str):
            pygame.mouse.set_cursor(_STANDARD.get(cursor, pygame.SYSTEM_CURSOR_ARROW))
        else:
            height, width = cursor.pixels.shape[:2]
            image = pygame.image.frombytes(cursor.pixels.tobytes(), (width, height), "RGBA")
            pygame.mouse.set_cursor((width // 2, height // 2), image)
