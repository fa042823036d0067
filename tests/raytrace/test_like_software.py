"""Without shadows, mirrors, glass and shrunken textures, it draws what the software backend does."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import p3d
from p3d._assets.loading import LoadedAssets
from p3d._output.arguments import views_of
from p3d_core._frame.compiler import FrameCompiler
from support.tracing import picture, wall

SIZE = (240, 168)
ANTIALIAS = pytest.mark.parametrize("antialias", [False, True])
EXAMPLES = sorted((Path(__file__).parents[2] / "apps" / "examples").glob("*.py"))


def agreement(what, camera=None, antialias=False, size=SIZE, **keywords):
    ours = picture(what, camera, size, antialias=antialias, shadows=False, **keywords)
    theirs = picture(what, camera, size, "software", antialias, **keywords)
    assert len(np.unique(theirs)) > 2
    return (np.abs(ours - theirs).max(axis=-1) <= 2).mean()


def is_comparable(app):
    views = views_of("", app, None, SIZE, 0.7)
    frame = FrameCompiler(LoadedAssets(), {"marks"}).compile(views, SIZE, app.rendering)
    batches = [batch for view in frame.views for batch in view.batches]
    # A ray tracer is handed polygons for round points. The conformance suite checks those.
    if any(batch.marks for view in frame.views for batch in view.batches):
        return False
    return not any(light.shadow_maps for view in frame.views for light in view.lights) and not any(
        b.material.shiny or b.material.glassy or (b.texture and b.texture.mipmaps) for b in batches
    )


@ANTIALIAS
def test_the_examples(antialias):
    apps = {path.stem: runpy.run_path(str(path))["app"] for path in EXAMPLES}
    found = {
        name: agreement(app, None, antialias, (480, 336), at=0.7)
        for name, app in apps.items()
        if is_comparable(app)
    }
    assert len(found) >= 4
    assert {name: share for name, share in found.items() if share < 0.999} == {}


def random_scene(seed):
    rng = np.random.default_rng(seed)

    def color():
        return tuple(rng.integers(0, 256, 3).tolist())

    image = p3d.texture(rng.integers(0, 256, (3, 4, 3), np.uint8), mipmaps=False, smooth=bool(seed % 2))
    shapes = [
        p3d.cube(color(), 1),
        p3d.sphere(color(), 0.6).material(specular=0.6, roughness=0.3),
        p3d.torus(color(), 0.5, 0.15),
        p3d.cone(color(), 0.5, 1).glowing(),
        p3d.textured_cube(image, 1),
        p3d.cube(color(), 0.8).fade(0.5),
        p3d.plane(color(), 1, 1).material(two_sided=True, ambient=2, diffuse=0.5),
        p3d.sphere(color(), 0.4).material(additive=True),
        p3d.instances(p3d.cylinder(color(), 0.1, 0.3), rng.uniform(-0.5, 0.5, (9, 3))),
    ]
    placed = [
        shape.scale(*rng.uniform(0.5, 1.1, 3) * rng.choice([-1, 1], 3))
        .rotate(*rng.uniform(0, 360, 3))
        .move(2 * (k % 3 - 1), 2 * (k // 3 - 1), rng.uniform(-1, 1))
        for k, shape in enumerate(shapes)
    ]
    lights = [
        p3d.sun(rng.normal(size=3), color(), shadows=False),
        p3d.point_light(color(), 6).move(*rng.normal(0, 3, 3)),
        p3d.spot_light(color(), (0, 0, -1), 25, 20).move_z(5),
        p3d.background(color(), color()) if seed % 4 else p3d.background(color()),
        [p3d.fog(color(), 4, 14)] * (seed % 2),
    ]
    return [placed, lights], p3d.camera(rng.normal((0, 0, 6), 1.5), (0, 0, 0), ortho=7 * (seed % 3 == 0))


@ANTIALIAS
@pytest.mark.parametrize("seed", range(9))
def test_random_scenes(seed, antialias):
    rendering = p3d.Rendering(list(p3d.Shading)[seed // 3], backface_culling=seed % 4 > 0)
    assert agreement(*random_scene(seed), antialias, rendering=rendering) >= 0.999


@ANTIALIAS
def test_split_views(antialias):
    scenes = map(random_scene, range(3))
    views = [
        p3d.View(camera, area, shapes) for (shapes, camera), area in zip(scenes, p3d.split(3), strict=True)
    ]
    assert agreement(views, None, antialias) >= 0.999


def test_a_view_texture():
    shapes, camera = random_scene(1)
    monitor = p3d.textured_cube(p3d.view_texture(camera, shapes, (96, 96)), 2)
    assert agreement(monitor, p3d.camera((0.3, 0.2, 3), (0, 0, 0))) >= 0.999


@pytest.mark.parametrize("turn", [(0, 0, 0), (-30, 20, 10)])
def test_translucent_faces_in_one_plane(turn):
    colors = [p3d.red, p3d.green, p3d.blue]
    veils = [wall(color, size=2).move(0.31 * k, 0.23 * k, 0).fade(0.5) for k, color in enumerate(colors)]
    assert agreement(p3d.group3d(veils).rotate(*turn), p3d.camera((-1, -1, 5), (0, 0, 0))) >= 0.999
