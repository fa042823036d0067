"""Models from files. Each format has a reader that turns bytes into parts."""

import os
import pkgutil
import stat
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import cast

from p3d import _checks
from p3d._errors import MAX_MODEL_BYTES, AssetError, LimitExceeded, P3dWarning
from p3d._files.parts import BadModel, Part, part_shape
from p3d._files.reads import about_to_read
from p3d._scene.color import Color, ColorLike, to_color
from p3d._scene.groups import group3d
from p3d._scene.shape3d import Shape3d
from p3d._scene.texture import Texture, texture

# Each takes bytes and gives a list of `Part`. By name, so that only programs with models import them.
READERS = {".ply": "p3d._files.ply.surface:read_ply"}
_UNPAINTED = Color(204, 204, 204)


def load_model(
    path: str | os.PathLike[str],
    *,
    color: ColorLike | None = None,
    smooth: bool | None = None,
    root: str | os.PathLike[str] | None = None,
) -> Shape3d:
    """The model in a PLY file, in the file's own units.

    `color` paints what the file leaves unpainted, which is otherwise light gray. Missing normals are averaged
    except across sharp creases; `smooth=True` averages them everywhere, and `smooth=False` nowhere. A texture
    is read only from under `root`, by default the model's folder. A damaged file raises `AssetError`.
    """
    file = _path("path", path)
    folder = file.parent if root is None else _path("root", root)
    paint = _UNPAINTED if color is None else to_color("load_model", color)
    smooth = None if smooth is None else _checks.flag("load_model", "smooth", smooth)
    try:
        parts = _read(file)
    except BadModel as error:
        raise AssetError(f"can't load {file}: {error}") from None
    except OSError as error:
        raise AssetError(f"can't load {file}: {error.strerror or error}") from None
    shapes = []
    for part in parts:
        image = _side_texture(file, part.image, folder) if part.image else None
        shapes.append(part_shape(part, paint, smooth, image))
    return shapes[0] if len(shapes) == 1 else group3d(shapes)


def _path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(
            f"load_model: {name} must be a path, as a str or a Path, got {_checks.describe(value)}"
        )
    return Path(value).expanduser()


def _read(file: Path) -> list[Part]:
    about_to_read(file, "program")
    try:
        status = file.stat()
    except FileNotFoundError:
        where = "" if file.is_absolute() else f" in {Path.cwd()}"
        raise BadModel(f"there is no such file{where}") from None
    if not stat.S_ISREG(status.st_mode):
        raise BadModel("it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not an ordinary file")
    reader = READERS.get(file.suffix.lower())
    if reader is None:
        raise BadModel(f"p3d reads models from {', '.join(READERS)} files: export it as one")
    if status.st_size > MAX_MODEL_BYTES:
        limit = f"{MAX_MODEL_BYTES / 2**30:g} GiB"
        raise LimitExceeded(
            f"can't load {file}: its {status.st_size:,} bytes pass a model's limit of {limit}"
        )
    data = file.read_bytes()
    if not data:
        raise BadModel("the file is empty")
    if data.startswith(b"version https://git-lfs."):
        raise BadModel("it is a Git LFS pointer, not the model: run `git lfs pull`")
    return cast(Callable[[bytes], list[Part]], pkgutil.resolve_name(reader))(data)


def _side_texture(model: Path, name: str, root: Path) -> Texture | None:
    try:
        file = Path(os.path.realpath(model.parent / name.strip('"').replace("\\", "/")))
        if not file.is_relative_to(os.path.realpath(root)):
            cause = f"it is outside {root}: pass a folder that holds it as root="
        elif file.is_file():
            return texture(file)
        else:
            cause = "there is no such file"
    except (OSError, ValueError) as error:
        cause = str(error)
    warnings.warn(f"{model} is shown without its texture {name!r}, as {cause}", P3dWarning, stacklevel=3)
    return None
