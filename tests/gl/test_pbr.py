"""Physically based materials beside what only OpenGL has, and what the GPU holds for them."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._gltf_formula import decoded, shown
from p3d.backend.conformance._stage import COLOR, CORNER, FRONT
from p3d_gl import Shader
from p3d_gpu.panoramas import shared_exponent, sky_texels


@pytest.fixture(scope="module")
def canvas(gl):
    with p3d.Canvas((48, 36), gl) as canvas:
        yield canvas


def unpacked(texels):
    """RGB9_E5, as OpenGL defines it."""
    return (texels[..., None] >> [0, 9, 18] & 511) * 2.0 ** ((texels[..., None] >> 27) - 24.0)


def test_shared_exponents_keep_nine_bits_of_the_brightest_channel():
    light = (10 ** np.random.default_rng(0).uniform(-4.5, 4.8, (5000, 3))).astype(np.float32)
    light[:3] = np.array([[0], [1], [0.9999]])
    assert (np.abs(unpacked(shared_exponent(light)) - light) <= light.max(axis=1, keepdims=True) / 500).all()
    assert unpacked(shared_exponent(np.full((1, 3), 1e30, np.float32))).tolist() == [[65_408] * 3]


def test_a_sky_past_the_drivers_limit_is_averaged_down():
    pixels = p3d.studio().pixels
    expected = pixels.reshape(128, 2, 128, 4, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(unpacked(sky_texels(p3d.studio(), 200)), expected, 0.005)


def test_a_shader_sees_display_levels_and_lit_gives_the_materials_own_light(canvas):
    cube = p3d.textured_cube(np.full((2, 2, 3), COLOR, np.uint8), 2).material(metallic=0.5)
    plain, lit = (
        canvas.draw(cube.material(shader=Shader(f"void main() {{ frag_color = vec4({text}, 1); }}")), CORNER)
        for text in ("texel(uv).rgb * color.rgb", "lit(texel(uv).rgb, normal)")
    )
    assert plain[18, 24, :3] == pytest.approx(COLOR, abs=1)
    assert np.abs(lit.astype(int) - canvas.draw(cube, CORNER)).max() <= 1


def test_a_view_texture_is_decoded_as_an_emission_map(canvas):
    seen = p3d.view_texture(FRONT, p3d.background(COLOR), 8)
    screen = p3d.cube("black", 3).material(metallic=1, emission_map=seen)
    pixels = canvas.draw([screen, p3d.sun(strength=0), p3d.ambient(0)], FRONT)
    assert pixels[18, 24, :3] == pytest.approx(shown(decoded(COLOR)), abs=1)


def test_a_panorama_is_uploaded_once_and_freed_with_its_last_frame(canvas):
    for turn in (0, 10):
        canvas.draw(p3d.environment(p3d.studio(), turn=turn), CORNER)
    assert canvas.stats.uploaded_bytes == 0 < canvas.stats.resident_bytes
    canvas.draw([], CORNER)
    assert canvas.stats.resident_bytes == 0
