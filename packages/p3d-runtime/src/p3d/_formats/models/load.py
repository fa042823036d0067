"""Models from files. Each format has a reader that turns bytes into submeshes."""

import os
import pkgutil
import re
import stat
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from p3d._formats.models.imported_marks import imported_marks
from p3d._formats.models.imported_mesh import BadModel, Submesh, has_area, is_sheet, recolored, submesh_shapes
from p3d._formats.models.imported_scene import ImportedScene, rig_of
from p3d._formats.models.number_parser import Tick
from p3d._formats.models.repair import repaired
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d._formats.models.smoothing_groups import with_group_normals
from p3d._system.bundle import bundled
from p3d._system.file_tracking import about_to_read
from p3d._system.inputs import protect_only_when_shown
from p3d._system.progress import progress
from p3d_core import checks
from p3d_core._animation.model import Model, model_of
from p3d_core._animation.rig import Rigged
from p3d_core._errors import MAX_MODEL_BYTES, AssetError, LimitExceeded, P3dWarning
from p3d_core._geometry.affine import IDENTITY
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.groups import group3d
from p3d_core._scene.shape3d import Shape3d
from p3d_core._surface.color import Color, ColorLike, parse_color
from p3d_core._surface.texture import PixelSource

# Each takes bytes, `SidecarFiles` and a `Tick`, and gives a list of `Submesh` or an `ImportedScene`. By name, so
# that only programs with models import them.
READERS = {
    ".obj": "p3d._formats.models.obj.surface:read_obj",
    ".ply": "p3d._formats.models.ply.surface:read_ply",
    ".xyz": "p3d._formats.models.xyz:read_xyz",
    ".stl": "p3d._formats.models.stl:read_stl",
    ".off": "p3d._formats.models.off:read_off",
    ".3mf": "p3d._formats.models.threemf.build:read_3mf",
    ".gltf": "p3d._formats.models.gltf.scene:read_gltf",
    ".glb": "p3d._formats.models.gltf.scene:read_gltf",
}
# Reading is about this share of a load, and working out normals the rest.
_READING = 0.6
_DEFAULT_COLOR = Color(204, 204, 204)


def load_model(
    path: str | os.PathLike[str],
    *,
    color: ColorLike | None = None,
    smooth: bool | None = None,
    root: str | os.PathLike[str] | None = None,
    lights: bool = True,
) -> Model:
    """The model in a glTF, GLB, OBJ, PLY, XYZ, STL, OFF or 3MF file, in the file's own units; 3MF in millimetres.

    `color` paints what the file leaves unpainted, which is otherwise light gray, or coloured by height if it is a
    point cloud. Missing normals are as the file says, or else averaged except across sharp creases; `smooth=True`
    averages them everywhere, and `smooth=False` nowhere. Side files are read only from under `root`, by default the
    model's folder. `lights=False` leaves out the file's lights. A damaged file raises `AssetError`. Except in glTF,
    faces that are wound backwards or doubled are repaired. It is in its rest pose: see `Model.pose`.
    """
    file = _path("path", path)
    folder = None if root is None else _path("root", root)
    base_color, alpha = (_DEFAULT_COLOR, None) if color is None else parse_color("load_model", color)
    smooth = None if smooth is None else checks.flag("load_model", "smooth", smooth)
    lights = checks.flag("load_model", "lights", lights)
    sidecars, shapes = SidecarFiles(file, folder), []
    # Damaged bytes may spell any number, and each is checked before it is used.
    with progress(f"Loading {file.name}", 1) as tick, np.errstate(all="ignore"):
        try:
            submeshes, scene = _read(file, sidecars, _within(tick, 0, _READING))
        except BadModel as error:
            raise AssetError(f"can't load {file}: {error}") from None
        except OSError as error:
            raise AssetError(f"can't load {file}: {error.strerror or error}") from None
        # Only glTF defines the winding, and says which faces have a back.
        defined = submeshes[0].instances is not None
        if not defined:
            submeshes = _mended(submeshes)
        submeshes = with_group_normals(submeshes) if smooth is None else submeshes
        made: dict[int, Shape3d] = {}
        for done, submesh in enumerate(submeshes):
            own = submesh.material
            if scene is not None and own.color is not None and id(submesh.positions) in made:
                shapes.append(recolored(made[id(submesh.positions)], own.color))
                continue
            if alpha is not None and own.color is None and submesh.colors is None and own.texture is None:
                submesh = replace(submesh, material=replace(own, alpha=own.alpha * alpha))
            shaped = _within(_within(tick, _READING, 1), done / len(submeshes), (done + 1) / len(submeshes))
            # The nodes of a scene place its shapes.
            submesh = submesh if scene is None else replace(submesh, instances=None)
            if submesh.is_marks:
                shapes.append(imported_marks(submesh, None if color is None else base_color))
            else:
                shapes += submesh_shapes(submesh, base_color, smooth, shaped)
            made[id(submesh.positions)] = shapes[-1]
            shaped(1)
        try:
            rig = None if scene is None else rig_of(scene if lights else scene._replace(lights={}), shapes)
        except BadModel as error:
            raise AssetError(f"can't load {file}: {error}") from None
    sources = {each._source for submesh in submeshes for each in submesh.material.textures}
    keys = [source.key for source in sources if isinstance(source, PixelSource)]
    protect_only_when_shown(sidecars.image_files, keys)
    for message in sidecars.warnings:
        warnings.warn(message, P3dWarning, stacklevel=2)
    if rig is not None:
        return model_of(Rigged(rig), IDENTITY, PLAIN)
    shape = shapes[0] if len(shapes) == 1 else group3d(shapes)
    return model_of(shape._node, shape._m, shape._appearance)


def _mended(submeshes: list[Submesh]) -> list[Submesh]:
    faces = [submesh for submesh in submeshes if not submesh.is_marks]
    faces = faces and repaired(faces)
    # A lone sheet with no back could give an empty picture.
    if faces and is_sheet(faces):
        faces = [replace(submesh, material=replace(submesh.material, two_sided=True)) for submesh in faces]
    return faces + [submesh for submesh in submeshes if submesh.is_marks]


def _within(tick: Tick, start: float, end: float) -> Tick:
    return lambda share: tick(start + (end - start) * share)


def _path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(
            f"load_model: {name} must be a path, as a str or a Path, got {checks.describe(value)}"
        )
    return bundled(Path(value).expanduser())


def _read(file: Path, sidecars: SidecarFiles, tick: Tick) -> tuple[list[Submesh], ImportedScene | None]:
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
    if re.match(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", data[:600], re.IGNORECASE):
        raise BadModel("it is a web page (HTML), not a model: download the raw file")
    found: list[Submesh] | ImportedScene = pkgutil.resolve_name(reader)(data, sidecars, tick)
    submeshes, scene = (found.submeshes, found) if isinstance(found, ImportedScene) else (found, None)
    # A clip may grow a model from nothing.
    if not any(map(has_area, submeshes)) and not (scene and scene.skeleton.clips):
        raise BadModel("it has no faces with any area")
    return submeshes, scene
