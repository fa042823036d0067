"""A user's own fragment shader: its inputs, its uniforms and its mistakes."""

import numpy as np
import pytest

import p3d
from p3d_gl import Shader

# Ten pixels to a unit, so the pixel [10, 30] has its centre at (1.05, 0.95).
CAMERA = p3d.camera((0, 0, 5), (0, 0, 0), ortho=4)
CORNERS = (-2, 2, 0), (2, 2, 0), (2, -2, 0), (-2, -2, 0)
WALL = p3d.polygon3d((51, 102, 204), CORNERS[::-1])
POSTER = p3d.textured_quad(np.full((2, 2, 3), (10, 20, 30), np.uint8), *CORNERS)
GREY = "uniform float grey; void main() { frag_color = vec4(vec3(grey), 1); }"


@pytest.fixture(scope="module")
def canvas(gl):
    with p3d.Canvas((40, 40), gl) as canvas:
        yield canvas


def shown(canvas, expression, declarations="", shape=WALL, **uniforms):
    text = f"{declarations}\nvoid main() {{ frag_color = vec4({expression}, 1); }}"
    return canvas.draw(shape.material(shader=Shader(text, **uniforms)), CAMERA)[10, 30, :3] / 255


@pytest.mark.parametrize(
    ("expression", "shape", "expected"),
    [
        ("color.rgb", WALL, (0.2, 0.4, 0.8)),
        ("position / 2", WALL.move_z(1), (0.525, 0.475, 0.5)),
        ("normal", WALL.rotate(0, 30, 0), (0.5, 0, 0.75**0.5)),
        ("normalize(cross(dFdx(position), dFdy(position)))", WALL.rotate(0, 30, 0), (0.5, 0, 0.75**0.5)),
        ("gl_FragCoord.xy / 40, 0", WALL, (30.5 / 40, 10.5 / 40, 0)),
        ("eye / 10", WALL, (0, 0, 0.5)),
        ("uv, 0", POSTER, (30.5 / 40, 10.5 / 40, 0)),
        ("texel(uv).rgb", POSTER, (10 / 255, 20 / 255, 30 / 255)),
        ("texel(uv).rgb / 2", WALL, (0.5, 0.5, 0.5)),
        ("lit(vec3(1), vec3(0, 2, 0))", WALL, [0.25 + 0.75 * 1.3 / np.linalg.norm([1, 1.3, 0.6])] * 3),
    ],
)
def test_each_input_holds_what_the_manual_says(canvas, expression, shape, expected):
    assert shown(canvas, expression, shape=shape) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("declaration", "value", "expression"),
    [
        ("float u", 0.2, "u * vec3(1, 2, 4)"),
        ("int u", -2, "u * vec3(-0.1, -0.2, -0.4)"),
        ("uint u", 2, "u * vec3(0.1, 0.2, 0.4)"),
        ("bool u", True, "u ? vec3(0.2, 0.4, 0.8) : vec3(0)"),
        ("vec3 u", np.array([0.2, 0.4, 0.8]), "u"),
        ("vec3 u", p3d.Color(51, 102, 204), "u"),
        ("float u[4]", [0.2, 0.4, 0.8, 9], "u[0], u[1], u[2]"),
        ("vec3 u[2]", [p3d.black, p3d.Color(51, 102, 204)], "u[0] + u[1]"),
        ("mat3 u", [[0.2, 0, 0], [0.4, 0, 0], [0.8, 0, 0]], "u * vec3(1, 0, 0)"),
        ("mat2x3 u", [[0, 0.2], [0, 0.4], [0, 0.8]], "u * vec2(0, 1)"),
        ("float u", 1, "0.2, 0.4, 0.8"),
    ],
)
def test_a_uniform_of_each_kind_arrives(canvas, declaration, value, expression):
    found = shown(canvas, expression, f"uniform {declaration};", u=value)
    assert found == pytest.approx((0.2, 0.4, 0.8), abs=0.005)


def test_shapes_that_share_a_text_keep_their_own_uniforms_and_one_left_out_has_its_default(canvas):
    text = GREY.replace("grey;", "grey = 0.4;")
    for grey in (0.2, 0.8):
        shaders = Shader(text, grey=grey), Shader(text), Shader(text, grey=1)
        cubes = [p3d.cube("red", 0.9).move_x(k - 1).material(shader=each) for k, each in enumerate(shaders)]
        assert canvas.draw(cubes, CAMERA)[20, 10:31:10, 1].tolist() == [round(255 * grey), 102, 255]


def test_a_new_value_on_a_cached_shape_uploads_nothing(canvas):
    cached = p3d.cached3d([WALL])
    greys = [canvas.draw(cached.material(shader=Shader(GREY, grey=k / 5)), CAMERA)[9, 9, 0] for k in range(3)]
    assert (greys, canvas.stats.uploaded_bytes) == ([0, 51, 102], 0)


def test_a_whole_shader_as_an_editor_on_windows_saves_it_works(canvas):
    text = "\ufeff#version 330 core\r\n// grün\r\nin vec2 uv;\r\nout vec4 result;\r\n"
    text += "void main() { result = vec4(uv, 1, 1); }\r\n"
    pixel = canvas.draw(POSTER.material(shader=Shader(text)), CAMERA)[10, 30]
    assert pixel == pytest.approx((194, 67, 255, 255), abs=1)


def test_the_output_may_have_its_name_from_older_glsl(canvas):
    shader = Shader("void main() { gl_FragColor = vec4(1, 0, 0.2, 1); }")
    assert tuple(canvas.draw(WALL.material(shader=shader), CAMERA)[9, 9]) == (255, 0, 51, 255)


def test_alpha_blends_on_a_translucent_shape_and_discard_cuts_holes(canvas):
    shader = Shader("void main() { if (position.x < 0) discard; frag_color = vec4(0, 0, 0, 0.2); }")
    for shape, right in ((WALL, 0), (WALL.fade(0.9), 204)):
        assert canvas.draw(shape.material(shader=shader), CAMERA)[20, [10, 30], 0].tolist() == [255, right]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("start", ["", "#version 330 core\n/* two\nlines */\nin vec2 uv;\n"])
@pytest.mark.parametrize("mistake", ["frag_color = nonesuch;", "frag_color = vec4(1) +* 2;"])
def test_a_compile_error_names_the_users_line_and_the_canvas_lives_on(canvas, start, mistake, newline):
    text = f"{start}\nvoid main() {{\n    {mistake}\n}}\n"
    line = text.splitlines().index(f"    {mistake}") + 1
    with pytest.raises(p3d.P3dError, match=f"compile: line {line}: ") as error:
        canvas.draw(WALL.material(shader=Shader(text.replace("\n", newline))), CAMERA)
    assert mistake in str(error.value)
    assert tuple(canvas.draw(WALL.glowing(), CAMERA)[9, 9]) == (51, 102, 204, 255)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Shader(GREY, gray=1), "no uniform 'gray'.*declares grey"),
        (lambda: Shader(GREY, grey="dark"), "grey must be a number"),
        (lambda: Shader(GREY, grey=np.nan), "grey must be finite"),
        (lambda: Shader(GREY, grey=(1, 2)), "grey takes one number, got 2"),
        (lambda: Shader(GREY.replace("float", "int"), grey=0.5), "grey takes whole numbers"),
        (lambda: Shader("marble.frag"), "not the name of a file"),
        (lambda: Shader("main.frag"), "not the name of a file"),
        (lambda: Shader("\nin vec2 st;\nvoid main() {}"), "line 2: there is no input `vec2 st`"),
        (lambda: GREY, "must be a p3d_gl.Shader"),
    ],
)
def test_a_mistake_is_named(canvas, make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        canvas.draw(WALL.material(shader=make()), CAMERA)
