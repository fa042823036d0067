"""The protocols of a window, which reports events and shows frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from p3d_core._app.events import Event
from p3d_core._contract.typing_areas import TypingArea
from p3d_core._frame.bitmap import Bitmap
from p3d_core._frame.frame import Frame
from p3d_core._frame.stats import Memory
from p3d_core._geometry.arrays import Bytes
from p3d_core._sound.voice import Voice


@dataclass(frozen=True, slots=True)
class WindowSpec:
    """The window that a program asks for. Fields may be added, always with a default."""

    title: str = "p3d"
    size: tuple[int, int] = (1000, 700)
    """Width and height in logical pixels. The user may resize the window afterwards."""
    fullscreen: bool = False
    """Cover the whole screen, at the screen's own size instead of `size`."""
    borderless: bool = False
    """Cover the whole screen too, but as an ordinary window with no frame."""
    x: int | None = None
    """The left of the window's content, from the left of the screen. `None` centres it."""
    y: int | None = None
    """Its top, from the top of the screen. `None` centres it."""
    cursor: str | Bitmap | None = None
    """The pointer: an image with its hot spot in the middle, or `arrow`, `crosshair`, `hand`, `ibeam`, `move`,
    `not-allowed`, `resize-ew`, `resize-ns`, `resize-nesw` or `resize-nwse`. The fallback is `arrow`."""
    crossings: bool = False
    """Whether `poll` also reports a `MouseCrossing` when the pointer comes into the window or leaves it."""


class Window(Protocol):
    """What `backend.window(spec, **options)` opens; with no display, that raises `BackendUnavailable`.

    p3d runs the loop and keeps the time. For each frame it calls `poll`, reads the sizes, and calls `show`, all
    on the thread that opened the window. `FullWindow` has the optional members.

    The window of a backend that does not compose is only handed pixels, so it may leave out `show` and `render`.
    One that can't take a frame just now may say that it is minimised, and then none is made.
    """

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in logical pixels, as of the last `poll`. Events and the HUD are in these."""

    @property
    def pixel_size(self) -> tuple[int, int]:
        """The size that frames must have: more than `size` on a HiDPI screen, and (0, 0) while minimised."""

    @property
    def closed(self) -> bool:
        """Whether the user has asked to close the window, or `close` was called."""

    @property
    def vsync(self) -> bool:
        """Whether `show` waits for the screen. The screen then paces the game loop."""

    def poll(self) -> Sequence[Event]:
        """What the user did since the last call, in order, without waiting.

        Report every press and release, however short. Name keys by their place, as `p3d.KeyDown` lists
        them, and leave out the others. p3d makes `Resize` events itself, from `size`. A
        `PadTracker` makes the events of gamepads.
        """

    def show(self, frame: Frame) -> None:
        """Draw a whole frame of `pixel_size`, with its views, gaps and sprites, over black."""

    def show_pixels(self, pixels: Bytes) -> None:
        """Show uint8 (height, width, 4) pixels of `pixel_size`, straight alpha, over black.

        This is how a backend with no window of its own borrows this one.
        """

    def render(self, frame: Frame) -> Bytes:
        """The pixels of a whole frame as `show` would draw it, without showing it: for screenshots."""

    def capture_mouse(self, captured: bool) -> None:
        """Hide the pointer and let it move without end, or free it. It is called when the app changes its request.

        While captured, a `MouseMove` keeps its `x` and `y`. Capturing and freeing report no movement. The
        window frees the pointer while it lacks the focus, and takes it again when the focus returns.
        """

    def close(self) -> None:
        """Close the window, and free the pointer and everything else. A second call does nothing."""


class FullWindow(Window, Protocol):
    """A `Window` with every optional member. A plugin may have any of them, and p3d fills in the rest."""

    @property
    def memory(self) -> Memory | None:
        """As a renderer's `memory`, for the frame statistics. By default `None`."""

    @property
    def trace_key(self) -> str:
        """A key that ray traces like F7, in apps that do not read the keyboard. By default `""`, for none."""

    def wait_until_open(self) -> None:
        """Return once the player can see it. It is called before the game starts, except under `--frames`."""

    def expect_typing(self, areas: Sequence[TypingArea]) -> None:
        """Learn where the player can type, whenever that changes. By default, nothing is done.

        While an area is active, report pasted text as `Text` and an input method's unfinished text as
        `Compose`. A `TypingTracker` does the copying and pasting.
        """

    def show_error(self, error: Exception) -> None:
        """Show the exception that ends the game, in a window that outlasts its program. `close` follows."""


class SoundWindow(Window, Protocol):
    """A window that plays the sound itself, as a page does. For any other, p3d uses this computer's device."""

    def play_sound(self, voices: Sequence[Voice], time: float) -> None:
        """All that sounds at the program's `time`. It is called in each frame once there has been a speaker.

        Start each voice with a new number, glide the others to their new values, and fade out those that are gone.
        `sound_bytes` gives their files. An `AssetError` from here becomes one warning.
        """


class PageWindow(Window, Protocol):
    """The window of a `PageBackend`."""

    def show_file(self, contents: bytes, suffix: str) -> None:
        """Show a frame that another backend has exported. `suffix` is one of the backend's `page`."""
