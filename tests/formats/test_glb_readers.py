"""Exported scenes, as Khronos's validator, three.js and p3d itself find them."""

import json
import runpy
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import p3d
from p3d._output.frame_source import scene_at
from support import exports

pytestmark = pytest.mark.slow

EXAMPLES = sorted((Path(__file__).parents[2] / "apps" / "examples").glob("*.py"))
READERS = ["gltf-validator@2.0.0-dev.3.10", "three@0.188.0"]
GRAY = (128, 128, 128)


def first_view(path):
    app = runpy.run_path(str(path))["app"]
    (views,) = scene_at(app, app.size, 0.3)
    return views[0], app.rendering


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_looks_the_same_unlit_when_it_is_loaded_again(tmp_path, path):
    view, rendering = first_view(path)
    unlit = replace(rendering, shading=p3d.Shading.NO_LIGHTING)
    # A view texture is written as it is drawn, light and all.
    p3d.save(
        tmp_path / "a.glb", view, rendering=unlit if "monitor" in path.stem else rendering, antialias=False
    )
    original = p3d.group3d(view.shapes).material(shader=None)
    # No file holds the sky, the fog or the HUD. The last shows where the shapes are gone.
    plain = [p3d.environment(p3d.studio(), show=False), p3d.background(GRAY), p3d.fog(GRAY, 1e20, 2e20)]
    with p3d.Canvas((160, 110)) as canvas:
        before, after, hud = (
            canvas.draw([shape, plain], view.camera, rendering=unlit)[..., :3].astype(int)
            for shape in (original, p3d.load_model(tmp_path / "a.glb"), original.move(0, 1e9, 0))
        )
    clear = (hud == GRAY).all(axis=2)
    assert (before != GRAY).any(axis=2)[clear].mean() > 0.01
    assert (np.abs(before - after).max(axis=2)[clear] > 3).mean() < 0.002


def test_the_validator_finds_no_error_and_three_js_the_same_bounds(tmp_path):
    if not (npm := shutil.which("npm")):
        pytest.skip("needs npm")
    subprocess.run([npm, "install", "--no-audit", "--no-fund", "--prefix", tmp_path, *READERS], check=True)
    scenes = {
        "mapped": exports.mapped(),
        "placed": exports.placed(),
        "crowd": exports.crowd(10_200),
        "marks": exports.marks(),
        "lights": [p3d.cube(p3d.red, 1), exports.lights()],
    }
    for name, shapes in scenes.items():
        p3d.save(tmp_path / f"{name}.glb", shapes)
    p3d.save(tmp_path / "oddities.glb", exports.oddities(), p3d.camera((0, 0, 0.1), (0, 0, 0), ortho=2))
    for path in EXAMPLES:
        p3d.save(tmp_path / f"{path.stem}.glb", first_view(path)[0])
    script = shutil.copy(Path(__file__).with_name("read_glb.mjs"), tmp_path)
    files = [path.name for path in tmp_path.glob("*.glb")]
    done = subprocess.run(["node", script, *files], cwd=tmp_path, capture_output=True, check=True)
    found = json.loads(done.stdout)
    assert {name: each["errors"] for name, each in found.items()} == {name: [] for name in files}
    for name, shapes in scenes.items():
        bounds = np.array(p3d.group3d([shapes]).bounds())
        assert found[f"{name}.glb"]["box"] == pytest.approx(bounds, abs=1e-4), name
