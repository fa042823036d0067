"""F12: saving a screenshot in the working folder, and printing the scene."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from p3d._system.atomic import replacing
from p3d._system.console import tell
from p3d_core._geometry.arrays import Bytes
from p3d_core._scene.tree_text import outline
from p3d_core._scene.view import View


def print_scene(views: Sequence[View]) -> None:
    for number, view in enumerate(views, 1):
        eye, target = (
            ", ".join(f"{x:.4g}" for x in point) for point in (view.camera.eye, view.camera.target)
        )
        tell(f"View {number}, from ({eye}) towards ({target}):\n{outline(view.shapes)}")


def write_screenshot(pixels: Bytes) -> Path:
    """Under the first number that is free."""
    from PIL import Image

    paths = (Path(f"screenshot-{number:03}.png").absolute() for number in itertools.count(1))
    path = next(path for path in paths if not path.exists())
    with replacing(path) as file:
        Image.fromarray(pixels).save(file, "PNG")
    return path
