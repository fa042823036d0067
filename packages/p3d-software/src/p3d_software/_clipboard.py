"""The system's clipboard, which pygame and pygame-ce reach in different ways."""

import contextlib
import sys
from typing import Any

import pygame

_scrap: Any = pygame.scrap
_TEXT = "text/plain;charset=utf-8"
# Whatever the type's name says, pygame passes the bytes of Windows on as they are.
_ENCODING = "utf-16-le" if sys.platform == "win32" else "utf-8"


def read_clipboard() -> str:
    """Empty if it holds no text, or another program has it locked."""
    with contextlib.suppress(pygame.error):
        if hasattr(_scrap, "get_text"):
            return str(_scrap.get_text())
        _scrap.init()
        return (_scrap.get(_TEXT) or b"").decode(_ENCODING, "replace").partition("\0")[0]
    return ""


def write_clipboard(text: str) -> None:
    with contextlib.suppress(pygame.error):
        if hasattr(_scrap, "put_text"):
            _scrap.put_text(text)
        else:
            _scrap.init()
            _scrap.put(_TEXT, f"{text}\0".encode(_ENCODING, "replace"))
