"""HUD shapes that reach far beyond the view, where resvg's 32-bit numbers fail."""

import numpy as np
import pytest
import resvg_py

import p3d

FAR = 1e9
BLUE = p3d.texture(np.full((2, 2, 3), (0, 0, 255), np.uint8))
SHAPES = {
    "line": p3d.line("red", [(5.34, -10.73), (-6.72, FAR), (27.45, 7.2)], 4.61),
    "closed line": p3d.line("red", [(FAR, FAR), (-9, 5), (9, -15), (FAR, FAR)], 3),
    "straight line": p3d.line("red", [(-FAR, -FAR / 3), (FAR, FAR / 3)], 5),
    "wide line": p3d.line("red", [(0, 0), (FAR, 99), (FAR, FAR)], FAR / 9),
    "polygon": p3d.polygon("red", [(-9, -9), (20, 3), (FAR, 2 * FAR)]),
    "polygon round a corner": p3d.polygon("red", [(-FAR, -FAR), (FAR, FAR + 9), (-FAR, FAR)]),
    "rectangle": p3d.rectangle("red", FAR, FAR).rotate(30),
    "circle": p3d.circle("red", FAR).move_y(FAR).rotate(20),
    "image": p3d.image(FAR, FAR, BLUE).move_x(FAR / 2).rotate(20),
}


@pytest.mark.parametrize("name", SHAPES)
def test_what_is_seen_of_a_far_shape_is_as_the_rasterizer_draws_it(name):
    ours, theirs, empty = (
        np.asarray(p3d.render(p3d.hud(shape), size=(64, 48), backend=backend), int)
        for shape, backend in [(SHAPES[name], "svg"), (SHAPES[name], "software"), (p3d.group([]), "software")]
    )
    assert np.abs(theirs - empty).mean() > 5
    assert np.abs(ours - theirs).mean() < 1


def test_a_far_line_stays_a_line_in_the_file(tmp_path):
    p3d.save(tmp_path / "a.svg", p3d.hud(SHAPES["line"]), size=(64, 48))
    assert "<polyline" in (tmp_path / "a.svg").read_text()


def test_a_panic_in_resvg_is_an_ordinary_error(monkeypatch):
    def panic(*_, **__):
        raise type("PanicException", (BaseException,), {})("out of range")

    monkeypatch.setattr(resvg_py, "svg_to_bytes", panic)
    with pytest.raises(p3d.P3dError, match=r"resvg.*out of range"):
        p3d.render([], size=(8, 8), backend="svg")
