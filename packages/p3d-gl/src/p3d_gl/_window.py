"""A glfw window whose frames never leave the graphics card."""

import contextlib
from collections.abc import Sequence
from typing import Any, ClassVar

import glfw
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from p3d import BackendUnavailable, InvalidState
from p3d.backend import Event, Frame, Memory, MouseCrossing, TypingArea, WindowSpec
from p3d_gl._context import Context, check_process
from p3d_gl._current import nothing_current
from p3d_gl._cursors import set_cursor
from p3d_gl._input import Input, Sizes
from p3d_gl._missing import other_backend
from p3d_gl._pads import Pads
from p3d_gl._renderer import GlRenderer

_INSTEAD = "save a picture, with p3d.save('a.png', app) or `p3d render TARGET -o a.png`"
_HINTS = {
    glfw.CONTEXT_VERSION_MAJOR: 3,
    glfw.CONTEXT_VERSION_MINOR: 3,
    glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
    glfw.OPENGL_FORWARD_COMPAT: True,
    # Windows and X11 measure in pixels, and leave it to the program to be larger on a HiDPI screen.
    glfw.SCALE_TO_MONITOR: True,
    glfw.AUTO_ICONIFY: False,
    glfw.VISIBLE: False,
}


class GlWindow:
    """The `Window` of the OpenGL backend."""

    _any_open: ClassVar[bool] = False

    def __init__(self, spec: WindowSpec, *, msaa: int | None, vsync: bool) -> None:
        if GlWindow._any_open:
            raise InvalidState("an OpenGL window is open already, and there can be only one: close it first")
        check_process()
        self.vsync = vsync
        self._crossings = spec.crossings
        self._wants_mouse = False
        with contextlib.ExitStack() as stack:
            _start_glfw()
            stack.callback(_stop_glfw)
            GlWindow._any_open = True
            with nothing_current():
                self._handle = _create(spec)
                glfw.make_context_current(self._handle)
                glfw.swap_interval(int(vsync))
                self._context = Context(glfw.get_proc_address)
            self._renderer = stack.enter_context(contextlib.closing(GlRenderer(self._context, msaa=msaa)))
            self._input = Input(self._handle)
            self._pads = Pads(self._handle)
            self._sizes = _measure(self._handle)
            self._resources = stack.pop_all()
        self.closed = False

    @property
    def size(self) -> tuple[int, int]:
        return self._sizes.logical

    @property
    def pixel_size(self) -> tuple[int, int]:
        return self._sizes.pixels

    @property
    def memory(self) -> Memory:
        return self._renderer.memory

    def poll(self) -> list[Event]:
        # On X11 one call takes only the events that were read already, if any were: the rest would be a frame late.
        glfw.poll_events()
        glfw.poll_events()
        self.closed |= bool(glfw.window_should_close(self._handle))
        self._sizes = _measure(self._handle)
        events = self._input.take(self._sizes)
        events += self._pads.poll(events)
        self.capture_mouse(self._wants_mouse)
        return [event for event in events if self._crossings or not isinstance(event, MouseCrossing)]

    def capture_mouse(self, captured: bool) -> None:
        self._wants_mouse = captured
        self._input.capture(captured and bool(glfw.get_window_attrib(self._handle, glfw.FOCUSED)))

    def expect_typing(self, areas: Sequence[TypingArea]) -> None:
        self._input.typing.follow(areas)

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        return self._renderer.render(frame)

    def show(self, frame: Frame) -> None:
        with self._context:
            self._renderer.present(frame)
            glfw.swap_buffers(self._handle)

    def show_pixels(self, pixels: NDArray[np.uint8]) -> None:
        with self._context:
            self._renderer.present_pixels(pixels)
            glfw.swap_buffers(self._handle)

    def close(self) -> None:
        self.closed = True
        self._resources.close()


def _start_glfw() -> None:
    # Wayland and macOS lack some things that nothing depends on, such as a window's icon.
    glfw.ERROR_REPORTING = {glfw.FEATURE_UNAVAILABLE: "ignore", None: "raise"}  # type: ignore[assignment]
    try:
        glfw.init()
    except glfw.GLFWError as error:
        raise BackendUnavailable(f"there is no display: {_INSTEAD}") from error


def _stop_glfw() -> None:
    GlWindow._any_open = False
    with nothing_current():
        # glfw lets go of the context that it believes is current, which on Windows fails unless it is.
        glfw.make_context_current(glfw.get_current_context())
        glfw.terminate()


def _create(spec: WindowSpec) -> Any:
    for hint, value in _HINTS.items():
        glfw.window_hint(hint, value)
    try:
        monitor = glfw.get_primary_monitor() if spec.fullscreen or spec.borderless else None
        size = spec.size
        if monitor:
            # Asking for the mode that the screen is in spares it a switch.
            mode = glfw.get_video_mode(monitor)
            size = mode.size
            glfw.window_hint(glfw.REFRESH_RATE, mode.refresh_rate)
            glfw.window_hint(glfw.SCALE_TO_MONITOR, False)
            glfw.window_hint(glfw.DECORATED, not spec.borderless)
        handle = glfw.create_window(*size, spec.title, monitor if spec.fullscreen else None, None)
    except glfw.GLFWError as error:
        fix = f"install the graphics driver, or {other_backend()}"
        raise BackendUnavailable(f"the display refused a window with OpenGL 3.3 ({error}): {fix}") from error
    glfw.set_window_icon(handle, 1, [_icon()])  # type: ignore[list-item]
    if spec.cursor is not None:
        set_cursor(handle, spec.cursor)
    if not monitor:
        _place(handle, spec)
    elif not spec.fullscreen:
        glfw.set_window_pos(handle, *glfw.get_monitor_pos(monitor))
    glfw.show_window(handle)
    return handle


def _place(handle: Any, spec: WindowSpec) -> None:
    """With no place asked for, one that fills the screen is left to the system, which keeps its title in reach."""
    if monitor := glfw.get_primary_monitor():
        left, top, room_across, room_down = glfw.get_monitor_workarea(monitor)
        width, height = glfw.get_window_size(handle)
        if (spec.x, spec.y) != (None, None) or (width <= room_across and height <= 0.9 * room_down):
            x = left + max(0, (room_across - width) // 2) if spec.x is None else spec.x
            y = top + max(0, (room_down - height) // 2) if spec.y is None else spec.y
            glfw.set_window_pos(handle, x, y)


def _measure(handle: Any) -> Sizes:
    pixels, units = glfw.get_framebuffer_size(handle), glfw.get_window_size(handle)
    # On macOS and Wayland glfw's screen coordinates are logical already. Elsewhere they are pixels.
    scale = glfw.get_window_content_scale(handle)[0] if pixels == units else 1
    logical = max(1, round(units[0] / scale)), max(1, round(units[1] / scale))
    if not all(pixels) or glfw.get_window_attrib(handle, glfw.ICONIFIED):
        return Sizes(logical if all(units) else (0, 0), (0, 0), scale)
    return Sizes(logical, pixels, scale)


def _icon() -> Image.Image:
    """A cube."""
    icon = Image.new("RGBA", (64, 64))
    pen = ImageDraw.Draw(icon)
    pen.polygon([(32, 2), (58, 17), (32, 32), (6, 17)], "#fcaf3e")
    pen.polygon([(6, 17), (32, 32), (32, 62), (6, 47)], "#ce5c00")
    pen.polygon([(58, 17), (58, 47), (32, 62), (32, 32)], "#f57900")
    return icon
