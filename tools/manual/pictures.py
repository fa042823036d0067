"""Every picture of the manual, each drawn from an example, a demo or a program of the tutorial."""

import io
import runpy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

import p3d
from p3d.backend import Event
from p3d_apps import demo, isometric, minecraft
from p3d_apps.kart._app import app_of as kart_race
from p3d_apps.platformer._app import app_of as platformer
from tools.manual import DOCS, ROOT
from tools.manual.blocks import blocks

Events = dict[int, list[Event]]

_SMALL, _WIDE = (400, 280), (896, 504)
_QUALITY = 72

# How an example is shown, where one second in, with no input, on the software backend won't do.
_EXAMPLES: dict[str, dict[str, Any]] = {
    "05_hud": {"at": 0.6},
    "10_split_screen": {"at": 0.5, "events": {0: [p3d.KeyDown("w")], 22: [p3d.KeyDown("left")]}},
    "15_shader": {"backend": "gl"},
    "16_glass_and_mirrors": {"backend": "raytrace"},
    "17_cornell_box": {"backend": "raytrace", "mode": "path", "samples": 32, "denoise": True},
    "18_big_bang": {"at": 0.2, "size": (731, 512)},
    "24_particles": {"at": 5},
    "25_isometric": {"events": {0: [p3d.MouseMove(150, -40, 0, 0)]}},
    "29_kept_score": {
        "at": 4,
        "events": {step: [p3d.MouseDown(), p3d.MouseUp()] for step in (42, 50, 131, 137, 222, 228)},
    },
    "30_tower": {"at": 0.95, "events": {0: [p3d.MouseMove(0, 10, 0, 0), p3d.MouseDown(), p3d.MouseUp()]}},
    "31_machine": {"at": 7},
    "36_platformer": {
        "at": 0.5,
        "events": {0: [p3d.KeyDown("enter"), p3d.KeyDown("right")], 12: [p3d.KeyDown("space")]},
    },
}
_JUMPS: Events = {
    0: [p3d.KeyDown("w")],
    215: [p3d.KeyDown("space")],
    258: [p3d.KeyUp("space"), p3d.KeyDown("d")],
    290: [p3d.KeyDown("space")],
}
# The programs of the tutorial, in order. One that looks like the last has no picture.
_TUTORIAL: dict[str, dict[str, Any] | None] = {
    "picture": {},
    "animation": {"at": 1.3},
    "game": {"at": 0.4, "events": {0: [p3d.KeyDown("left")]}},
    "sound": None,
    "menu": {},
    "best": None,
    "split": {"at": 0.8, "events": {0: [p3d.KeyDown("w")]}},
}


def recipes() -> dict[str, Callable[[], Image.Image]]:
    """By the path of the picture under docs."""
    found: dict[str, Callable[[], Image.Image]] = {
        "race": lambda: _shot(kart_race(4, autopilot=True, seed=3), _WIDE, at=7),
        "kart": lambda: _shot(kart_race(3, "canyon", autopilot=True, seed=3), _WIDE, at=12),
        "platformer": lambda: _shot(platformer(0), _WIDE, at=5.2, events=_JUMPS),
        "minecraft": lambda: _shot(minecraft.app, (720, 405), at=3),
        "isometric": lambda: _shot(isometric.app, (720, 504), size=(1000, 700)),
        "island": lambda: _shot(demo.app, (720, 432)),
    }
    for path in sorted((ROOT / "apps" / "examples").glob("*.py")):
        found[path.stem] = partial(_example, path)
    programs = [code for kind, code in blocks((DOCS / "tutorial.md").read_text("utf-8")) if kind == "python"]
    for (name, how), code in zip(_TUTORIAL.items(), programs, strict=True):
        if how is not None:
            found[f"tutorial-{name}"] = partial(_program, code, how)
    return {f"images/{name}.webp": draw for name, draw in found.items()}


def encoded(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "WEBP", quality=_QUALITY, method=6)
    return file.getvalue()


def _example(path: Path) -> Image.Image:
    return _shot(runpy.run_path(str(path))["app"], _SMALL, **_EXAMPLES.get(path.stem, {}))


def _program(code: str, how: dict[str, Any]) -> Image.Image:
    names: dict[str, Any] = {"__name__": "tutorial"}
    exec(code, names)
    return _shot(names["app"], _SMALL, **how)


def _shot(
    app: p3d.App[Any],
    shrunk: tuple[int, int],
    *,
    at: float = 1,
    events: Events | None = None,
    backend: str = "software",
    **options: Any,
) -> Image.Image:
    """Drawn at the size of the app's window and then shrunk, so that the HUD keeps its layout."""
    if events:
        app, at = replace(app, model=p3d.simulate(app, round(60 * at), events)), 0
    picture = p3d.render(app, at=at, backend=backend, **options)
    return picture.convert("RGB").resize(shrunk, Image.Resampling.LANCZOS)
