"""HUD sprites are prepared once, and never stale."""

import p3d
from p3d_software._draws import Draws


def views(frame):
    still = [p3d.circle(p3d.red, 4).move(-12, 0), p3d.rectangle(p3d.blue, 6, 6).move(12, 0)]
    moving = [p3d.circle(p3d.green, 3).move(k, frame).fade(1 - frame / 9) for k in range(4)]
    camera = p3d.camera((0, 0, 1), (0, 0, 0))
    return [
        p3d.View(camera, area, [p3d.hud(p3d.group([*still, moving[k]]))])
        for k, area in enumerate(p3d.split(4))
    ]


def test_only_sprites_that_changed_are_prepared(monkeypatch):
    made, row, counts = [], Draws._row, []
    monkeypatch.setattr(Draws, "_row", lambda *arguments: made.append(1) or row(*arguments))
    with p3d.Canvas((80, 60), "software") as canvas:
        for frame in (0, 1, 1, 2):
            made.clear()
            pixels = canvas.draw(views(frame))
            counts.append(len(made))
            with p3d.Canvas((80, 60), "software") as fresh:
                assert (fresh.draw(views(frame)) == pixels).all()
    assert counts == [2 + 4, 4, 0, 4]
