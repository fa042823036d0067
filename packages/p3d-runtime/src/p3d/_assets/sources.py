"""The sources that the core can't know of: embedded textures, Pillow images, the working folder and fonts."""

import base64 as base64_codec
import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path

from p3d._formats.pillow_image import image_pixels
from p3d._system.bundle import bundled
from p3d_core import _hooks, checks
from p3d_core._surface.texture import EncodedSource, Texture, texture_of_pixels

_embedded: dict[str, tuple[str, Texture]] = {}


def embedded_texture(name: str, base64: str) -> str:
    """Give a name to an image file that is written into the program as base64, and return the name.

    Shapes made from then on take the name as their `src`.
    """
    checks.instance("embedded_texture", "name", name, str, "a string")
    checks.instance("embedded_texture", "base64", base64, str, "a string of base64")
    try:
        data = base64_codec.b64decode("".join(base64.split()), validate=True)
    except ValueError as error:
        raise ValueError(f"embedded_texture: the text for {name!r} is not base64 ({error})") from None
    _embedded[name] = base64, Texture(EncodedSource(name, data))
    return name


def embedded(name: str) -> str | None:
    """The base64 that `embedded_texture` was given for this name, or `None`."""
    return _embedded[name][0] if name in _embedded else None


def connect_sources() -> None:
    _hooks.foreign_texture, _hooks.absolute_path = _foreign_texture, _absolute_path
    _hooks.text_measure = _text_measure


def _text_measure(font: str | None) -> Callable[[str], float]:
    # Imported at its first use, to keep `import p3d` quick.
    from p3d._text.layout import text_measure

    return text_measure(font)


def _foreign_texture(src: object, name: str) -> Texture | None:
    if isinstance(src, str):
        return _embedded[src][1] if src in _embedded else None
    if "PIL.Image" in sys.modules and isinstance(src, sys.modules["PIL.Image"].Image):
        return texture_of_pixels(image_pixels(src, name))
    return None


def _absolute_path(path: str) -> str:
    return _joined(os.getcwd(), path)  # noqa: PTH109 (a Path costs ten times as much)


@functools.lru_cache(1024)
def _joined(folder: str, path: str) -> str:
    return str(Path(folder, bundled(Path(os.path.expanduser(path)))))  # noqa: PTH111 (raises for no user)
