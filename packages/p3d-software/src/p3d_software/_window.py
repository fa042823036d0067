"""A pygame window that the rasterizer draws straight into."""

import contextlib
import locale
import os
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pygame
from numpy.typing import NDArray

from p3d import BackendUnavailable, InvalidState
from p3d.backend import Event, Frame, Memory, MouseCrossing, TypingArea, WindowSpec
from p3d_cpu import NotCompiled, thread_count, without_compiling
from p3d_software._cursors import set_cursor
from p3d_software._hint import hint
from p3d_software._input import Input
from p3d_software._overlap import BackBuffer, Pace
from p3d_software._pads import Pads

if TYPE_CHECKING:
    from p3d_software._renderer import SoftwareRenderer

_INSTEAD = "save a picture, with p3d.save('a.png', app) or `p3d render TARGET -o a.png`"
_BGRA_MASKS = (0xFF0000, 0xFF00, 0xFF)


class PygameWindow:
    """The `Window` of the software backend. Its renderer starts at the first frame that needs one."""

    vsync = False
    trace_key = "y"
    """It ray traces as F7 does, in an app that has no `update`."""

    def __init__(
        self, spec: WindowSpec, make_renderer: Callable[[], "SoftwareRenderer"], threads: int | None
    ) -> None:
        if pygame.display.get_surface() is not None:
            raise InvalidState("a pygame window is open already, and there can be only one: close it first")
        self._make_renderer = make_renderer
        self._renderer: SoftwareRenderer | None = None
        self._back, self._pace, self._may_overlap = BackBuffer(), Pace(), thread_count(threads) > 1
        self._polled = self._shown = time.perf_counter()
        self._input = Input()
        self._crossings = spec.crossings
        self._wants_mouse = False
        self._open = True
        self.closed = False
        self._hints = contextlib.ExitStack()
        # Else an input method on Windows would show no list of candidates.
        self._hints.enter_context(hint("SDL_IME_SHOW_UI", "1"))
        try:
            self._surface = _open_surface(spec)
            self._pads = Pads()
        except BaseException:
            pygame.display.quit()
            self._hints.close()
            raise

    @property
    def size(self) -> tuple[int, int]:
        return self._surface.get_size()

    @property
    def pixel_size(self) -> tuple[int, int]:
        # pygame leaves HiDPI screens to the system, which scales the window up.
        return self.size if pygame.display.get_active() else (0, 0)

    @property
    def memory(self) -> Memory | None:
        return None if self._renderer is None else self._renderer.memory

    def poll(self) -> list[Event]:
        waiting = pygame.event.get()
        self._surface = pygame.display.get_surface() or self._surface
        self.closed |= any(event.type == pygame.QUIT for event in waiting)
        events = [ours for event in waiting for ours in self._input.translate(event, self.size)]
        events += self._pads.poll(waiting)
        self.capture_mouse(self._wants_mouse)
        if self._back.is_ready and self._take_back_buffer():
            pygame.display.flip()
        self._polled = time.perf_counter()
        return [event for event in events if self._crossings or not isinstance(event, MouseCrossing)]

    def capture_mouse(self, captured: bool) -> None:
        self._wants_mouse = captured
        self._input.capture(captured and pygame.key.get_focused())

    def expect_typing(self, areas: Sequence[TypingArea]) -> None:
        self._input.expect_typing(areas)

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        if self._take_back_buffer():
            pygame.display.flip()
        return self._started().render(frame)

    def show(self, frame: Frame) -> None:
        started, has_last = time.perf_counter(), self._take_back_buffer()
        if self._pace.overlaps and self._fits(frame.size):
            self._back.begin(self._started(), frame)
            if has_last:
                pygame.display.flip()
        else:
            drawn_from = time.perf_counter()
            self._show_now(frame)
            self._back.seconds = time.perf_counter() - drawn_from
        if self._may_overlap:
            self._pace.note(self._polled - self._shown, started - self._polled, self._back.seconds)
        self._shown = time.perf_counter()

    def _take_back_buffer(self) -> bool:
        """Copies a frame that was drawn meanwhile to the surface. False if there is none, or its size is outdated."""
        try:
            pixels = self._back.take()
        except NotCompiled:
            # Kernels compile on this thread, for a frame that is drawn at once.
            pixels, self._pace = None, Pace()
        if pixels is None or not self._fits((pixels.shape[1], pixels.shape[0])):
            return False
        np.asarray(self._surface.get_buffer(), np.uint8)[:] = pixels.ravel()
        return True

    def _fits(self, size: tuple[int, int]) -> bool:
        """Whether the surface is BGRA pixels of this size, with no gaps."""
        surface = self._surface
        is_bgra = surface.get_masks()[:3] == _BGRA_MASKS and sys.byteorder == "little"
        return is_bgra and surface.get_size() == size and surface.get_pitch() == 4 * size[0]

    def _show_now(self, frame: Frame) -> None:
        try:
            drawn = self._draw_in_place(frame)
        except BaseException as error:
            # A debugger must not find arrays that point into the surface once that is freed.
            traceback.clear_frames(error.__traceback__)
            raise
        if drawn:
            pygame.display.flip()
        else:
            self.show_pixels(self.render(frame))

    def _draw_in_place(self, frame: Frame) -> bool:
        """Not if kernels are missing: while they compile the window takes events, which may free its surface."""
        if not self._fits(frame.size):
            return False
        pixels = np.asarray(self._surface.get_buffer(), np.uint8).reshape(*frame.size[::-1], 4)
        with contextlib.suppress(NotCompiled), without_compiling():
            self._started().render_into(frame, pixels, bgra=True)
            return True
        return False

    def show_pixels(self, pixels: NDArray[np.uint8]) -> None:
        # An earlier frame must not come over these.
        self._take_back_buffer()
        pixels = np.ascontiguousarray(pixels)
        size = pixels.shape[1], pixels.shape[0]
        if size == self.size and _is_opaque(pixels):
            self._surface.blit(pygame.image.frombuffer(pixels.data, size, "RGBX"), (0, 0))
        else:
            self._surface.fill("black")
            self._surface.blit(pygame.image.frombuffer(pixels.data, size, "RGBA"), (0, 0))
        pygame.display.flip()

    def _started(self) -> "SoftwareRenderer":
        if self._renderer is None:
            self._renderer = self._make_renderer()
        return self._renderer

    def close(self) -> None:
        if not self._open:
            return
        self._open, self.closed = False, True
        try:
            self._back.close()
            # Before the display, since its threads write into the surface.
            if self._renderer is not None:
                self._renderer.close()
            with contextlib.suppress(NotCompiled):
                self._back.take()
        finally:
            self._input.capture(False)
            self._pads.close()
            self._hints.close()
            pygame.display.quit()


def _is_opaque(pixels: NDArray[np.uint8]) -> bool:
    # Alpha is the highest byte of a pixel read as one little-endian number.
    return bool(pixels.view("<u4").min() >= 0xFF000000)


def _open_surface(spec: WindowSpec) -> pygame.Surface:
    # With no Wayland to find, SDL's search for it prints an error of its own.
    only_x11 = sys.platform == "linux" and not os.environ.get("WAYLAND_DISPLAY")
    try:
        with hint("SDL_VIDEODRIVER", "x11" if only_x11 else None):
            pygame.display.init()
    except pygame.error as error:
        raise BackendUnavailable(f"there is no display: {_INSTEAD}") from error
    driver = pygame.display.get_driver()
    if driver in ("offscreen", "dummy", "evdev") and driver != os.environ.get("SDL_VIDEODRIVER"):
        raise BackendUnavailable(f"there is no display: {_INSTEAD}")
    pygame.display.set_caption(spec.title)
    pygame.display.set_icon(_icon())
    size, flags, place = _mode(spec)
    try:
        # X11 can show shared memory as it is. SDL would rather pass it through OpenGL, which costs far more.
        with (
            hint("SDL_FRAMEBUFFER_ACCELERATION", "0" if driver == "x11" else None),
            hint("SDL_VIDEO_WINDOW_POS", place),
        ):
            surface = pygame.display.set_mode(size, flags)
    except pygame.error as error:
        raise BackendUnavailable(f"the display refused a window of {spec.size} pixels ({error})") from error
    if driver == "x11" and spec.title.isascii():
        _set_plain_title(spec.title)
    if spec.cursor is not None:
        set_cursor(spec.cursor)
    return surface


def _mode(spec: WindowSpec) -> tuple[tuple[int, int], int, str | None]:
    """The size, pygame's flags, and the place as SDL's hint."""
    if spec.fullscreen:
        return (0, 0), pygame.FULLSCREEN, None
    if not spec.borderless and spec.x is None and spec.y is None:
        return spec.size, pygame.RESIZABLE, None
    across, down = pygame.display.get_desktop_sizes()[0]
    if spec.borderless:
        return (across, down), pygame.NOFRAME, "0,0"
    x = max(0, (across - spec.size[0]) // 2) if spec.x is None else spec.x
    y = max(0, (down - spec.size[1]) // 2) if spec.y is None else spec.y
    return spec.size, pygame.RESIZABLE, f"{x},{y}"


def _set_plain_title(title: str) -> None:
    """In a UTF-8 locale SDL gives X11's old title property a type that tools such as xdotool can't read."""
    before = locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, "C")
    try:
        pygame.display.set_caption(title)
    finally:
        locale.setlocale(locale.LC_CTYPE, before)


def _icon() -> pygame.Surface:
    """A cube."""
    icon = pygame.Surface((64, 64), pygame.SRCALPHA)
    pygame.draw.polygon(icon, "#fcaf3e", [(32, 2), (58, 17), (32, 32), (6, 17)])
    pygame.draw.polygon(icon, "#ce5c00", [(6, 17), (32, 32), (32, 62), (6, 47)])
    pygame.draw.polygon(icon, "#f57900", [(58, 17), (58, 47), (32, 62), (32, 32)])
    return icon
