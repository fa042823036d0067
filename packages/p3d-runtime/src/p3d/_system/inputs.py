"""The files that a scene is read from, which its picture or clip must not replace.

Only the scene that is being written counts, so a program may save a picture, show it as a texture in a second
one, and then save the first again.
"""

import contextlib
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path

from p3d_core._errors import AssetError


class ReplacesInput(AssetError):
    """An output has the name of a file that the scene was read from."""


class FileSet:
    """Files by any of their names: through links, and in any letter case that the file system ignores."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]] = ()) -> None:
        self._paths: dict[str, set[str]] = {}
        for path in paths:
            self.add(path)

    def add(self, path: str | os.PathLike[str]) -> None:
        with contextlib.suppress(OSError, ValueError):
            real = os.path.realpath(path)
            self._paths.setdefault(_folded(real), set()).add(real)

    def discard(self, path: Path) -> None:
        real = os.path.realpath(path)
        self._paths.get(_folded(real), set()).discard(real)

    def shared_with(self, other: "FileSet") -> str | None:
        """A file that exists and is in both."""
        for name in self._paths.keys() & other._paths.keys():
            for ours in tuple(self._paths[name]):
                for theirs in tuple(other._paths[name]):
                    with contextlib.suppress(OSError):
                        if Path(ours).samefile(theirs):
                            return ours
        return None


class Inputs:
    def __init__(self, output: Path) -> None:
        self.output, self.files = os.path.realpath(output), FileSet()
        if script := getattr(sys.modules.get("__main__"), "__file__", None):
            self.files.add(script)

    def check(self, function: str, outputs: FileSet) -> None:
        if file := outputs.shared_with(self.files) or outputs.shared_with(_always_protected):
            raise ReplacesInput(
                f"{function}: the scene is read from {file}, so it can't be replaced: give the output another name"
            )


_current: ContextVar[Inputs | None] = ContextVar("inputs", default=None)
_always_protected = FileSet()
# The image files of each loaded model, by the keys of its textures.
_model_images: dict[str, set[Path]] = {}


@contextlib.contextmanager
def inputs_of(output: Path) -> Iterator[Inputs]:
    """Gathers what is read in the block. A nested block for the same output shares the outer one's files."""
    inputs, outer = Inputs(output), _current.get()
    if outer is not None and outer.output == inputs.output:
        inputs = outer
    token = _current.set(inputs)
    try:
        yield inputs
    finally:
        _current.reset(token)


def note_file(path: str | os.PathLike[str]) -> None:
    """Count a file as an input of the scene that is being written, if there is one."""
    if (inputs := _current.get()) is not None:
        inputs.files.add(path)


def note_texture(key: str) -> None:
    """If these pixels are a model's texture, count the model's images as inputs too."""
    for path in _model_images.get(key, ()):
        note_file(path)


def protect(path: str | os.PathLike[str]) -> None:
    """For scripts, models and fonts, which are read once for any number of scenes, and are never outputs."""
    _always_protected.add(path)


def protect_only_when_shown(images: Iterable[Path], keys: Iterable[str]) -> None:
    """A model's images count only for scenes with one of its textures, since a program may paint them anew."""
    files = set(images)
    for key in keys:
        _model_images.setdefault(key, set()).update(files)
        for file in files:
            _always_protected.discard(file)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
