"""Software and GL draw the same pictures."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import p3d
from p3d._assets.loading import LoadedAssets
from p3d._output.arguments import views_of
from p3d_core._frame.compiler import FrameCompiler

APPS = Path(__file__).parents[2] / "apps"
# A shader is for GL alone.
EXAMPLES = [path for path in sorted(APPS.glob("examples/*.py")) if "p3d_gl" not in path.read_text("utf-8")]


def has_shadows_or_mipmaps(frame):
    return any(
        any(light.shadow_maps for light in view.lights)
        or any(
            texture.mipmaps or (texture.frame is not None and has_shadows_or_mipmaps(texture.frame))
            for texture in filter(None, (batch.texture for batch in view.batches))
        )
        for view in frame.views
    )


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize("path", [*EXAMPLES, APPS / "src/p3d_apps/demo.py"], ids=lambda path: path.stem)
def test_software_and_gl_agree_on_nearly_every_pixel(path):
    app, at, size = runpy.run_path(str(path))["app"], 0.7, (600, 420)
    software, gl = (
        np.asarray(p3d.render(app, at=at, size=size, backend=name, antialias=False), int)
        for name in ("software", "gl")
    )
    frame = FrameCompiler(LoadedAssets(), {"pbr"}).compile(
        views_of("", app, None, size, at), size, app.rendering
    )
    agreeing = (np.abs(software - gl).max(axis=-1) <= 2).mean()
    assert agreeing >= (0.98 if has_shadows_or_mipmaps(frame) else 0.995)
