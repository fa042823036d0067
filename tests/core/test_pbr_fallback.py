"""What stands in for physically based materials and panoramas in vector output, and for plugins that lack them."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._formula import NIGHT, Source, lit
from p3d.backend.conformance._gltf_formula import decoded, radiance, shown
from p3d.backend.conformance._rays import unit
from p3d.backend.conformance._stage import COLOR, FRONT, sheet
from p3d_core._frame.compiler import FrameCompiler
from support.frames import ArrayAssets, view_of

AHEAD = np.array([0.0, 0, 1])
WHITE_MAP = np.full((2, 2, 3), 255, np.uint8)
WALL = p3d.textured_quad(WHITE_MAP, (-9, 9, 0), (9, 9, 0), (9, -9, 0), (-9, -9, 0))


def middle(shapes, rendering=p3d.default_rendering):
    return np.asarray(p3d.render(shapes, FRONT, size=(16, 12), backend="svg", rendering=rendering), int)[
        6, 8, :3
    ]


@pytest.mark.parametrize("metallic", [0, 1])
def test_vector_output_gives_a_face_the_colour_of_the_brdf(metallic):
    sun = Source(1.2, None, (0.5, 0.4, 1), (255, 220, 180))
    shapes = [sheet(COLOR, 0).material(metallic=metallic, roughness=0.6), sun.shape(), p3d.ambient(0)]
    expected = shown(2 * radiance(decoded(COLOR), metallic, 0.6, AHEAD, AHEAD, [sun], AHEAD))
    assert middle(shapes, p3d.Rendering(exposure=2)) == pytest.approx(expected, abs=1)
    [polygon] = p3d.render3d_to_2d(FRONT, p3d.Screen(16, 12), shapes, p3d.Rendering(exposure=2)).polygons()
    assert tuple(polygon.color) == pytest.approx(expected, abs=0.01)


def test_svg_shows_emission_on_a_texture_and_what_is_behind_glass():
    dark = [NIGHT, p3d.ambient(0)]
    assert middle([WALL.material(metallic=0, emission=COLOR), dark]) == pytest.approx(
        shown(decoded(COLOR)), abs=2
    )
    glass = WALL.material(metallic=0, roughness=0, transmission=1)
    assert middle([glass, sheet(COLOR, -1).glowing(), dark]) == pytest.approx(0.96 * np.array(COLOR), abs=2)


def test_svg_shows_a_panorama_as_a_gradient_and_as_light():
    pixels = np.zeros((16, 32, 3))
    pixels[:8, :, 2] = pixels[8:, :, 0] = 0.5
    picture = np.asarray(p3d.render(p3d.environment(pixels), FRONT, size=(16, 12), backend="svg"), int)
    assert (picture[0, 8, :3].argmax(), picture[-1, 8, :3].argmax()) == (2, 0)
    # A wall sees half of each colour.
    expected = 255 * np.array([0.25, 0, 0.25]) ** (1 / 2.2)
    assert middle([sheet("white", 0), p3d.environment(pixels)]) == pytest.approx(expected, abs=2)


def plain_view_of(shapes):
    return view_of(shapes, FRONT, compiler=FrameCompiler(ArrayAssets()))


def seen_by_a_plugin(shapes):
    """The view, and the colour that the plain formula gives its first batch from the front."""
    view = plain_view_of(shapes)
    batch = view.batches[0]
    color = 255 * batch.instances.colors[0, :3] * (batch.texture.bitmap.mean[:3] if batch.texture else 1)
    suns = [Source(1, None, tuple(light.direction), np.multiply(light.color, 255)) for light in view.lights]
    terms = batch.material.ambient, batch.material.diffuse
    return view, color if batch.material.glow else lit(
        color, AHEAD, None, *terms, lights=suns, all_around=view.ambient
    )


@pytest.mark.parametrize("light", [[], p3d.environment(p3d.studio()), p3d.environment(p3d.sky((0, 1, -1)))])
def test_a_plugin_is_handed_only_plain_materials_and_lights_and_metal_is_not_black(light):
    view, color = seen_by_a_plugin([WALL.material(metallic=1, roughness=0, normal_map=WHITE_MAP), light])
    [batch] = view.batches
    assert (view.environment, batch.material.metallic, batch.material.normal_map) == (None, None, None)
    assert (list(batch.maps), batch.texture.encoding) == (["color"], "display")
    assert batch.material.roughness > 0
    assert 100 < color.min() <= color.max() <= 255


def test_a_plugin_gets_a_sun_on_the_bright_side_of_a_panorama():
    [sun] = plain_view_of(p3d.environment(p3d.sky((1, 1, 0)), turn=90)).lights
    assert sun.direction @ unit(np.array([0, 1, -1])) > 0.95


def test_a_plugin_shows_emission_in_the_dark_and_glass_as_translucent():
    lamp = p3d.cube("black", 1).material(metallic=0, emission=COLOR)
    assert seen_by_a_plugin([lamp, NIGHT])[1] == pytest.approx(shown(decoded(COLOR)), abs=0.1)
    screen = p3d.cube("black", 1).material(metallic=0, emission_map=np.full((2, 2, 3), COLOR, np.uint8))
    assert seen_by_a_plugin([screen, NIGHT])[1] == pytest.approx(COLOR, rel=0.1)
    [glass] = plain_view_of(p3d.cube("white", 1).material(metallic=0, transmission=1)).batches
    assert glass.blend == "blend"
    assert 0.1 < glass.instances.colors[0, 3] < 0.5
