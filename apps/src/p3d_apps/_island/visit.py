"""The island as an app of its own."""

import math
from dataclasses import dataclass

import p3d
from p3d_apps._island import scene, sound
from p3d_apps._music import STORE, VOLUME
from p3d_kits import Panel

_SLIDER_SECONDS = 3


@dataclass(frozen=True)
class Visit:
    volume: float = VOLUME
    slider: Panel = sound.SLIDER
    touched_at: float = -math.inf
    """The slider shows only after some input, so that the view is clear."""
    left: bool = False


def _update(computer: p3d.Computer, visit: Visit) -> Visit:
    slider = visit.slider.with_value("Volume", visit.volume).after(computer)
    mouse = computer.mouse
    touched = slider.changed or mouse.click or mouse.dx or mouse.dy
    left = "escape" in computer.keyboard.pressed or any("back" in pad.pressed for pad in computer.gamepads)
    return Visit(slider["Volume"], slider, computer.time if touched else visit.touched_at, left)


def _view(computer: p3d.Computer, visit: Visit) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    camera, shapes = scene.view(computer.time)
    shapes += sound.speakers(computer.time, visit.volume)
    if computer.time < visit.touched_at + _SLIDER_SECONDS:
        shapes.append(p3d.hud(visit.slider.shape(computer.screen)))
    return camera, shapes


APP = p3d.game3d(
    _view,
    _update,
    Visit(),
    title="The lighthouse",
    size=(900, 540),
    stop=lambda visit: visit.left,
    store=STORE,
    keep=["volume"],
)
