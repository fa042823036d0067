"""A page in a browser as a window. The game goes on while the page is away, as it does when minimised."""

import base64
import json
import sys
import time
import traceback
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import p3d
from p3d.backend import Bitmap, Event, Frame, Memory, MouseCrossing, PadTracker, TypingArea, Voice, WindowSpec
from p3d_web._encoder import Encoder
from p3d_web._messages import Drawn, Failed, Pads, Sizes
from p3d_web._sound import SoundEncoder
from p3d_web._transport import Link, Transport

# A page that has left for this long was closed, and not reloaded.
_RELOAD_SECONDS = 10
_CURSORS = {
    "arrow": "default",
    "hand": "pointer",
    "ibeam": "text",
    **{f"resize-{way}": f"{way}-resize" for way in ("ew", "ns", "nesw", "nwse")},
}


class WebWindow:
    """The `Window` of the browser backend. Its size is the page's, once one has connected."""

    vsync = False

    def __init__(
        self, spec: WindowSpec, server: Transport, samples: int, *, headless: bool = False, waits: bool = True
    ) -> None:
        settings = {
            "title": spec.title,
            "samples": samples,
            "cursor": _cursor(spec.cursor),
            "fullscreen": spec.fullscreen or spec.borderless,
        }
        self._server, self._greeting, self._waits = server, {"window": settings}, waits
        self.address = self._server.address
        self.size = self.pixel_size = spec.size
        self.closed = self.failed = False
        self.released = False
        """Whether `close` was called, so that another window may have the server."""
        self._early: list[Event] = []
        """The events that arrived as the page connected, before the game began."""
        self._crossings, self.captured = spec.crossings, False
        self._typing: Sequence[TypingArea] = ()
        self._patience = 600 if headless else 20
        self._link: Link | None = None
        self._sizes: Sizes | None = None
        """Of the page that is connected."""
        self._encoder, self._pads = Encoder(), PadTracker()
        self._sound = SoundEncoder()
        server.begin(self._greeting)

    @property
    def memory(self) -> Memory:
        return self._encoder.memory

    @property
    def connected(self) -> bool:
        return self._sizes is not None

    def wait_until_open(self) -> None:
        while self._waits and not (self.connected or self.closed):
            time.sleep(0.01)
            self._early = self.poll()

    def poll(self) -> list[Event]:
        newest = self._server.link
        if newest is not None and newest.greeting is not self._greeting:
            newest = self._link
        events, self._early = self._early + self._listen(replaced=newest is not self._link), []
        if newest is not None and newest is not self._link:
            self._link, self._encoder, self._sound = newest, Encoder(), SoundEncoder()
            self.capture_mouse(self.captured)
            if self._typing:
                self.expect_typing(self._typing)
            events += self._listen(replaced=False)
        if self._link is not None and self._link.left and self._link.ended_at is not None:
            self.closed |= time.monotonic() - self._link.ended_at > _RELOAD_SECONDS
        if self._sizes is not None:
            self.size = self._sizes.logical
            # A frame that would be dropped is not even compiled.
            self.pixel_size = self._sizes.pixels if self._ready_link() else (0, 0)
        else:
            self.pixel_size = self.size
        return events

    def show(self, frame: Frame) -> None:
        if link := self._ready_link():
            link.send(self._encoder.message(frame))

    def show_pixels(self, pixels: NDArray[np.uint8]) -> None:
        if link := self._ready_link():
            link.send(self._encoder.message(None, pixels=pixels, size=pixels.shape[1::-1]))

    def show_file(self, contents: bytes, suffix: str) -> None:
        if link := self._ready_link():
            link.send(self._encoder.message(None, svg=np.frombuffer(contents, np.uint8)))

    def play_sound(self, voices: Sequence[Voice], time: float) -> None:
        if self._link and self._link.is_reading and (message := self._sound.message(voices, time)):
            self._link.send(json.dumps({"sound": message}))
        if self._sound.failures:
            raise self._sound.failures.pop()

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        link, (width, height) = self._link, frame.size
        if link is None:
            raise p3d.BackendUnavailable("no page is open to draw the picture")
        pixels = link.ask(self._encoder.message(frame, read=True), 4 * width * height, self._patience)
        if pixels is None:
            silence = "it did not answer" if link.ended_at is None else "its page has gone"
            raise p3d.BackendUnavailable(f"the browser drew no picture: {link.failure or silence}")
        return np.frombuffer(pixels, np.uint8).reshape(height, width, 4)

    def capture_mouse(self, captured: bool) -> None:
        self.captured = captured
        if self._link is not None and self._link.ended_at is None:
            self._link.send(json.dumps({"capture": captured}))

    def expect_typing(self, areas: Sequence[TypingArea]) -> None:
        if (areas or self._typing) and self._link is not None and self._link.ended_at is None:
            self._link.send(json.dumps({"typing": [area._asdict() for area in areas]}))
        self._typing = areas

    def show_error(self, error: Exception) -> None:
        self.failed = True
        self._server.end(_traceback(error))

    def close(self) -> None:
        """The server stays, for the next window."""
        if not (self.released or self.failed):
            self._server.end()
        self.closed = self.released = True
        # A tab keeps its last window, which need not keep its last frame.
        self._encoder, self._sound = Encoder(), SoundEncoder()

    def _ready_link(self) -> Link | None:
        return self._link if self.connected and self._link and self._link.has_room else None

    def _listen(self, replaced: bool) -> list[Event]:
        if self._link is None:
            return []
        gone = replaced or self._link.ended_at is not None
        events: list[Event] = []
        for report in self._link.take():
            match report:
                case Sizes():
                    self._sizes = report
                case Pads(readings, focused):
                    events += self._pads.follow(readings, focused=focused)
                case Failed(reason):
                    print(f"p3d: the browser can't draw: {reason}", file=sys.stderr)
                case _ if self._crossings or not isinstance(report, MouseCrossing):
                    assert not isinstance(report, Drawn)
                    events.append(report)
        if gone and (self.connected or events):
            self._sizes = None
            events += [p3d.FocusLost(), *self._pads.follow({}, focused=False)]
        return events


def _traceback(error: Exception) -> str:
    """From the first frame of the program's own code. With none, it is only the message."""
    ours, entry = {"p3d", "p3d_core", "p3d_web", *sys.stdlib_module_names}, error.__traceback__
    while entry and str(entry.tb_frame.f_globals.get("__name__")).partition(".")[0] in ours:
        entry = entry.tb_next
    return "".join(traceback.format_exception(type(error), error, entry))


def _cursor(cursor: str | Bitmap | None) -> object:
    """Its name in CSS, or its pixels."""
    if not isinstance(cursor, Bitmap):
        return _CURSORS.get(cursor or "arrow", cursor or "")
    height, width, _ = cursor.pixels.shape
    return {"width": width, "height": height, "pixels": base64.b64encode(cursor.pixels.tobytes()).decode()}
