"""The function keys that work in every window."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from p3d._devtools import debug_ui
from p3d._devtools.frame_stats import FrameStats
from p3d._devtools.raytrace_preview import RaytracePreview
from p3d._devtools.screenshots import print_scene, write_screenshot
from p3d._system.clock import Clock
from p3d._system.console import tell
from p3d_core._app.events import Event, KeyDown, KeyUp
from p3d_core._errors import AssetError, BackendUnavailable
from p3d_core._frame.frame import Frame
from p3d_core._geometry.area import Screen
from p3d_core._scene.rendering import Rendering, Shading
from p3d_core._scene.view import View
from p3d_core._scene2d.primitives import Shape2d

_LABELS = {
    "f1": "This help",
    "f2": "Shading",
    "f3": "Frame statistics",
    "f4": "Back-face culling",
    "f5": "Texture smoothing",
    "f6": "Wireframe",
    "f7": "Ray tracing",
    "f8": "Pause, and step with the arrows",
    "f12": "Screenshot, and print the scene",
}
_SWITCHES = {"f4": "backface_culling", "f5": "smooth_textures", "f6": "wireframe"}
_NEXT_SHADING = {
    Shading.SMOOTH: Shading.FLAT,
    Shading.FLAT: Shading.NO_LIGHTING,
    Shading.NO_LIGHTING: Shading.SMOOTH,
}
_MODES = {"off": "off", "ray": "rays", "path": "paths"}
_MODE_NAMES = {"ray": "Ray tracing", "path": "Path tracing"}
_NOTICE_SECONDS, _FAILURE_SECONDS = 2, 12


class DebugKeys:
    """What the function keys have switched, and the overlay that shows it."""

    def __init__(self, rendering: Rendering, enabled: bool, clock: Clock, preview: RaytracePreview) -> None:
        self.rendering, self.preview = rendering, preview
        self.paused = False
        self.stats: FrameStats | None = None
        """Only while the statistics show."""
        self.wants_screenshot = False
        self.enabled, self._clock = enabled, clock
        self._shows_help = False
        self._notice, self._notice_until = "", 0.0

    def handle(self, event: Event) -> bool:
        """Act on an event if it is a debug key, and return whether it was. The game doesn't get those."""
        if not self.enabled or not isinstance(event, KeyDown | KeyUp) or event.key not in _LABELS:
            return False
        if isinstance(event, KeyDown):
            self._press(event.key)
        return True

    def _press(self, key: str) -> None:
        match key:
            case "f1":
                self._shows_help = not self._shows_help
            case "f2":
                self._switch(key, replace(self.rendering, shading=_NEXT_SHADING[self.rendering.shading]))
            case "f3":
                self.stats = None if self.stats else FrameStats(self._clock)
            case "f7":
                self.preview.next_mode()
            case "f8":
                self.paused = not self.paused
            case "f12":
                self.wants_screenshot = True
            case _:
                flipped: dict[str, Any] = {_SWITCHES[key]: not getattr(self.rendering, _SWITCHES[key])}
                self._switch(key, replace(self.rendering, **flipped))

    def _switch(self, key: str, rendering: Rendering) -> None:
        self.rendering = rendering
        if not self._shows_help:
            self._announce(f"{_LABELS[key]}: {self._state(key)}")

    def _announce(self, notice: str, seconds: float = _NOTICE_SECONDS) -> None:
        self._notice, self._notice_until = notice, self._clock.perf_counter() + seconds

    def _state(self, key: str) -> str:
        switches = {key: getattr(self.rendering, name) for key, name in _SWITCHES.items()}
        switches |= {"f3": self.stats is not None, "f8": self.paused}
        if key in switches:
            return "on" if switches[key] else "off"
        return {"f2": self.rendering.shading.value, "f7": _MODES[self.preview.mode]}.get(key, "")

    def save_screenshot(self, frame: Frame, views: Sequence[View]) -> None:
        """Write the frame to a new file in the working folder, and print the scene."""
        self.wants_screenshot = False
        print_scene(views)
        try:
            path = write_screenshot(self.preview.render(frame))
        except (OSError, AssetError, BackendUnavailable) as error:
            # A failed screenshot must not end the game.
            print(f"p3d: no screenshot: {error}", file=sys.stderr)
            self._announce("Can't save a screenshot here")
        else:
            tell(f"Saved {path}")
            self._announce(f"Saved {path.name}")

    def overlay(self, screen: Screen, pause_panel: Callable[[Screen], Shape2d]) -> tuple[View, ...]:
        """A view to draw over the app's, if there is something to show."""
        shapes: list[Shape2d] = []
        if self.stats and self.stats.rows:
            shapes.append(debug_ui.figures(screen, self.stats.rows))
        if self._shows_help:
            rows = [(key.upper(), label, self._state(key)) for key, label in _LABELS.items()]
            shapes.append(debug_ui.key_list(screen, rows))
        if failure := self.preview.take_failure():
            self._announce(failure, _FAILURE_SECONDS)
        if self.preview.switched:
            shapes.append(debug_ui.badge(screen, "F7", _MODE_NAMES[self.preview.mode]))
        if waiting_for := self.preview.waiting_for:
            shapes.append(debug_ui.notice(screen, f"{waiting_for}…"))
        elif self._notice and self._clock.perf_counter() < self._notice_until:
            shapes.append(debug_ui.notice(screen, self._notice))
        elif self.paused and not self._shows_help:
            shapes.append(pause_panel(screen))
        return (debug_ui.overlay(*shapes),) if shapes else ()
