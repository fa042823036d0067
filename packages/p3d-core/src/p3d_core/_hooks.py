"""The few places where the core asks the outside world. `import p3d` replaces these functions, once."""

from collections.abc import Callable
from typing import Any

from p3d_core._errors import AssetError, P3dError


def _no_fonts(font: str | None) -> Callable[[str], float]:
    raise P3dError("measuring text needs fonts, which p3d_core lacks: import p3d first")


text_measure: Callable[[str | None], Callable[[str], float]] = _no_fonts
"""For a font's path, the function that gives a line's width in ems. It is the same one while the font is."""
absolute_path: Callable[[str], str] = str
"""A file's path as it is now, so that a shape keeps its meaning when the working folder changes."""
foreign_texture: Callable[[object, str], Any] = lambda src, name: None  # noqa: E731
"""The `Texture` of an embedded name or a Pillow image, or `None`. `name` is for messages."""
notebook_bundle: Callable[[Any], dict[str, str]] = lambda value: {"text/plain": repr(value)}  # noqa: E731
"""A shape or an app as a notebook shows it, by media type."""
app_made: Callable[[Any], None] = lambda app: None  # noqa: E731
app_played: Callable[[], None] = lambda: None  # noqa: E731
"""For the reminder of an app that a script never played."""
sound_made: Callable[[], None] = lambda: None  # noqa: E731
"""So that a program with no sound pays nothing for it."""


def _no_files(file: Any) -> Any:
    raise AssetError(f"can't load the sound {file.path}: p3d_core reads no files, so import p3d")


open_sound: Callable[[Any], Any] = _no_files
"""The `Source` of a `SoundFile`."""


class NotebookRepr:
    __slots__ = ()

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return notebook_bundle(self)
