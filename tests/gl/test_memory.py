"""What goes to the graphics card, how often, and when it is freed: by `Canvas.stats`, and by the driver's count."""

import ctypes

import moderngl
import numpy as np
import pytest

import p3d
import p3d_gl
from p3d_gl import _context

CAMERA = p3d.camera((2, 3, 8), (0, 0, 0))
RNG = np.random.default_rng(0)
IMAGE = RNG.integers(0, 256, (32, 32, 3), dtype=np.uint8)
POINTS, FACES = RNG.uniform(-1, 1, (300, 3)), np.arange(300).reshape(-1, 3)
KEPT = {
    "cached3d": p3d.cached3d(
        [p3d.cube("red", 0.3).move(*at) for at in POINTS[:50]] + [p3d.cone("blue", 1, 2)]
    ),
    "mesh": p3d.mesh("red", POINTS, FACES),
    "texture": p3d.textured_cube(p3d.texture(IMAGE), 2),
    "atlas": p3d.textured_cube(p3d.texture(IMAGE, tiles=(2, 2)), 2),
    "instances": p3d.instances(p3d.cube("red", 0.1), POINTS),
}
each_kept = pytest.mark.parametrize("shape", KEPT.values(), ids=KEPT)


@pytest.fixture
def live_objects(monkeypatch):
    """Gives, for each kind of object, the names that the driver itself knows in the newest context."""
    start, newest = _context.Context.__init__, []
    prototype = ctypes.CFUNCTYPE(ctypes.c_ubyte, ctypes.c_uint)
    kinds = "Buffer", "Texture", "VertexArray", "Framebuffer", "Renderbuffer", "Sampler", "Program"

    def noted(self, load, *rest):
        start(self, load, *rest)
        newest[:] = self, {kind: prototype(load(f"glIs{kind}")) for kind in kinds}

    def live_objects():
        context, tests = newest
        with context:
            return {kind: set(filter(exists, range(1, 1000))) for kind, exists in tests.items()}

    monkeypatch.setattr(_context.Context, "__init__", noted)
    return live_objects


@pytest.fixture
def canvas(gl, live_objects):
    with p3d.Canvas((64, 48), gl) as canvas:
        yield canvas


@pytest.fixture
def calls(monkeypatch):
    """The number of instances in each draw call that reaches moderngl."""
    seen, render = [], moderngl.VertexArray.render

    def counted(self, mode, vertices, first=0, instances=1):
        seen.append(instances)
        render(self, mode, vertices, first, instances)

    monkeypatch.setattr(moderngl.VertexArray, "render", counted)
    return seen


def test_equal_meshes_are_one_instanced_draw(canvas, calls):
    cubes = [
        p3d.cube((k, 0, 9), 0.1 + k / 999).rotate(k, 0, 0).move(*at) for k, at in enumerate(POINTS[:200])
    ]
    balls = [p3d.sphere("blue", 0.1).move(*at) for at in POINTS[:30]]
    canvas.draw([*cubes[:100], *balls, *cubes[100:]], CAMERA)
    assert sorted(calls) == [30, 200]
    assert canvas.stats.draw_calls == 2


@each_kept
def test_a_shape_is_uploaded_once_though_it_moves_and_shows_in_four_views(canvas, live_objects, shape):
    first = canvas.draw(shape, CAMERA)
    held = canvas.stats.resident_bytes
    assert canvas.stats.uploaded_bytes == held > 0
    before = live_objects()
    moved = shape.rotate(0, 30, 0).move(1, 0, 0)
    views = [
        p3d.View(p3d.camera((k, 3, 8), (0, 0, 0)), area, [moved.move_y(k)])
        for k, area in enumerate(p3d.split(4))
    ]
    for what in ((moved, CAMERA), (views,)):
        assert (canvas.draw(*what) != first).any()
        assert (canvas.stats.uploaded_bytes, canvas.stats.resident_bytes) == (0, held)
        assert live_objects() == before


@each_kept
def test_a_shape_is_freed_by_the_first_frame_without_it_but_not_by_culling(canvas, live_objects, shape):
    canvas.draw([], CAMERA)
    empty = live_objects()
    first = canvas.draw(shape, CAMERA)
    held, drawn = canvas.stats.resident_bytes, live_objects()
    assert drawn["Buffer"] > empty["Buffer"]
    canvas.draw(shape.move_z(50), CAMERA)
    assert canvas.stats.resident_bytes == held
    assert (canvas.draw(shape, CAMERA) == first).all()
    assert canvas.stats.uploaded_bytes == 0
    canvas.draw([], CAMERA)
    assert canvas.stats.resident_bytes == 0
    # Programs are kept, and the three uniform buffers exist for the driver only once they have been bound.
    after = live_objects()
    assert len(after["Buffer"]) <= 4
    assert {**after, "Program": 0, "Buffer": 0} == {**empty, "Program": 0, "Buffer": 0}
    assert (canvas.draw(shape, CAMERA) == first).all()
    assert canvas.stats.uploaded_bytes == held


def test_a_scene_that_is_new_in_every_frame_piles_nothing_up(canvas, live_objects):
    def counts_after(frames):
        for k in frames:
            monitor = p3d.view_texture(CAMERA, [p3d.torus("red", 2, 0.5 + k / 99)], (16, 16))
            shader = p3d_gl.Shader("uniform float k; void main() { frag_color = vec4(k); }", k=k)
            shapes = [
                p3d.sun((1, 2, k / 99)),
                p3d.plane("green", 9, 9).move_y(-1),
                p3d.mesh("red", POINTS + k / 99, FACES).fade(0.6),
                p3d.textured_cube(np.roll(IMAGE, k), 1),
                p3d.textured_cube(monitor, 1).move_x(2),
                p3d.sphere("red", 1).material(shader=shader),
                p3d.hud(p3d.words("black", str(k))),
            ]
            canvas.draw(shapes, CAMERA)
        return {kind: len(names) for kind, names in live_objects().items()}

    assert counts_after(range(3)) == counts_after(range(3, 10))
    canvas.draw([], CAMERA)
    left = live_objects()
    assert (len(left["Texture"]), len(left["Framebuffer"]), len(left["VertexArray"])) == (1, 1, 0)
