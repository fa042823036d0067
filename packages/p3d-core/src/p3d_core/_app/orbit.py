"""A camera that the user turns around some shapes."""

import math
from dataclasses import dataclass, replace

import numpy as np

from p3d_core._app.computer import Computer
from p3d_core._geometry.area import Screen
from p3d_core._geometry.camera import Camera, camera_axes, half_height
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.fit_camera import fit_camera
from p3d_core._scene.lights import LightNode, sun
from p3d_core._scene.shape3d import Shape3d
from p3d_core._scene.walk import walk

_DEGREES_PER_PIXEL = 0.4
_ZOOM_PER_NOTCH = 0.87
_ZOOM_RANGE = (1e-3, 1e2)
# Short of the pole, where the camera would have no right and no up.
_MAX_PITCH = 89.9
_KEY_PIXELS_PER_SECOND = 300
_KEY_NOTCHES_PER_SECOND = 8


@dataclass(frozen=True, slots=True)
class Orbit:
    """How far the user has taken the camera from its fitted place."""

    yaw: float = 0
    pitch: float = 0
    zoom: float = 1
    """The distance to the target, as a share of the fitted one."""
    pan: Vec3 = Vec3(0.0, 0.0, 0.0)  # noqa: RUF009 (immutable)
    turning: bool = False
    panning: bool = False


class OrbitControls:
    """The `view` and `update` of a game whose model is an `Orbit`."""

    def __init__(self, shape: Shape3d) -> None:
        self._shape = shape
        self._bounds = shape.bounds()
        self._has_lights = any(isinstance(leaf.node, LightNode) for leaf in walk([shape], settings=True))
        # Fitting may read every vertex, so the last fit is kept.
        self._fit: tuple[Screen, Camera] | None = None

    def view(
        self, computer: Computer, orbit: Orbit, shown: Shape3d | None = None
    ) -> tuple[Camera, list[Shape3d]]:
        """Without lights of their own, the shapes get the default sun, which turns along with the camera.

        `shown` is drawn in the place of the shape that the camera is fitted to.
        """
        camera, shown = self._camera(computer.screen, orbit), shown or self._shape
        if self._has_lights:
            return camera, [shown]
        turn = np.transpose(camera_axes(camera)) @ camera_axes(self._fitted(computer.screen))
        return camera, [shown, sun(shadows=False).transform(turn)]

    def update(self, computer: Computer, orbit: Orbit) -> Orbit:
        """Drag or arrows turn; right drag, middle drag or Shift pans; wheel, + and − zoom; R resets."""
        mouse, keyboard = computer.mouse, computer.keyboard
        if "r" in keyboard.pressed:
            return Orbit()
        turning, panning = mouse.down, mouse.right_down or mouse.middle_down
        # A drag includes the step in which it ends, or slow frames would lose its last stretch.
        pans = panning or orbit.panning or mouse.right_click
        drags = pans or turning or orbit.turning or mouse.click
        dx = mouse.dx * drags + keyboard.x * _KEY_PIXELS_PER_SECOND * computer.dt
        dy = mouse.dy * drags + keyboard.y * _KEY_PIXELS_PER_SECOND * computer.dt
        if pans or keyboard.shift:
            orbit = self._panned(computer.screen, orbit, dx, dy)
        else:
            orbit = self._turned(computer.screen, orbit, dx, dy)
        closer = bool(keyboard.keys & {"=", "numpad-plus"}) - bool(keyboard.keys & {"-", "numpad-minus"})
        notches = _clamp(mouse.wheel + closer * _KEY_NOTCHES_PER_SECOND * computer.dt, -100, 100)
        zoom = _clamp(orbit.zoom * _ZOOM_PER_NOTCH**notches, *_ZOOM_RANGE)
        return replace(orbit, zoom=zoom, turning=turning, panning=panning)

    def _turned(self, screen: Screen, orbit: Orbit, dx: float, dy: float) -> Orbit:
        _, fitted, _ = _polar(self._fitted(screen))
        pitch = _clamp(orbit.pitch - dy * _DEGREES_PER_PIXEL, -_MAX_PITCH - fitted, _MAX_PITCH - fitted)
        return replace(orbit, yaw=orbit.yaw - dx * _DEGREES_PER_PIXEL, pitch=pitch)

    def _panned(self, screen: Screen, orbit: Orbit, dx: float, dy: float) -> Orbit:
        """A point at the target's depth stays under the pointer."""
        camera = self._camera(screen, orbit)
        right, up, _ = camera_axes(camera)
        units_per_pixel = (camera.eye - camera.target).length() * half_height(camera) / screen.top
        return replace(orbit, pan=orbit.pan - (right * dx + up * dy) * units_per_pixel)

    def _fitted(self, screen: Screen) -> Camera:
        if self._fit is None or self._fit[0] != screen:
            self._fit = screen, fit_camera(self._shape, screen.width / screen.height)
        return self._fit[1]

    def _camera(self, screen: Screen, orbit: Orbit) -> Camera:
        fitted = self._fitted(screen)
        if replace(orbit, turning=False, panning=False) == Orbit():
            return fitted
        yaw, pitch, reach = _polar(fitted)
        yaw, pitch = math.radians(yaw + orbit.yaw), math.radians(pitch + orbit.pitch)
        back = Vec3(math.cos(pitch) * math.sin(yaw), math.sin(pitch), math.cos(pitch) * math.cos(yaw))
        target, distance = fitted.target + orbit.pan, reach * orbit.zoom
        eye = target + back * distance
        # The depth range fits the shapes' bounding sphere, which keeps the z-buffer precise at any zoom.
        low, high = self._bounds or (fitted.target, fitted.target)
        depth, radius = (eye - (low + high) / 2).dot(back), 0.55 * (high - low).length() or reach
        near = max(depth - radius, distance / 100)
        return replace(fitted, eye=eye, target=target, near=near, far=max(depth + radius, 2 * near))


def _polar(camera: Camera) -> tuple[float, float, float]:
    """Where the eye is from the target: degrees round Y from +Z, degrees above the level, and distance."""
    x, y, z = offset = camera.eye - camera.target
    return math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z))), offset.length()


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
