"""pygame's events as p3d's, and the capture of the mouse."""

import sys
from collections.abc import Iterator, Sequence

import pygame

import p3d
from p3d.backend import Event, MouseCrossing, TypingArea, TypingTracker
from p3d_software._clipboard import read_clipboard, write_clipboard
from p3d_software._keys import KEY_NAMES

_BUTTONS = {pygame.BUTTON_LEFT: "left", pygame.BUTTON_MIDDLE: "middle", pygame.BUTTON_RIGHT: "right"}


class Input:
    """The keyboard and mouse of the open window."""

    def __init__(self) -> None:
        self._captured = False
        self._on_loan = False
        """The focus left while the mouse was captured. Until it is back, the pointer's moves are not for the game."""
        self._pixel: tuple[int, int] | None = None
        """Where the free pointer was last seen, from the top left."""
        self._outside = True
        self._place = (0.0, 0.0)
        """The same as last reported, from the centre."""
        self._typing = TypingTracker(read_clipboard, write_clipboard)
        self._composing = ""

    def expect_typing(self, areas: Sequence[TypingArea]) -> None:
        self._typing.follow(areas)
        if area := self._typing.active:
            pygame.key.set_text_input_rect(pygame.Rect(area.x, area.y, area.width, area.height))

    def translate(self, event: pygame.event.Event, size: tuple[int, int]) -> Iterator[Event]:
        match event.type:
            case pygame.KEYDOWN if event.scancode in KEY_NAMES:
                ctrl = event.mod & pygame.KMOD_CTRL and not event.mod & pygame.KMOD_ALT
                yield from self._typing.press(
                    KEY_NAMES[event.scancode],
                    chr(event.key) if 0 < event.key < 128 else "",
                    command=bool(ctrl or event.mod & pygame.KMOD_GUI),
                    shift=bool(event.mod & pygame.KMOD_SHIFT),
                )
            case pygame.KEYUP if event.scancode in KEY_NAMES:
                yield p3d.KeyUp(KEY_NAMES[event.scancode])
            case pygame.TEXTINPUT:
                self._composing = ""
                yield p3d.Text(event.text)
            case pygame.TEXTEDITING if (
                self._typing.active or self._composing
            ) and event.text != self._composing:
                self._composing = event.text
                yield p3d.Compose(event.text)
            case pygame.MOUSEMOTION if self._captured and not self._on_loan:
                yield p3d.MouseMove(*self._place, event.rel[0], -event.rel[1])
            case pygame.MOUSEMOTION:
                yield self._move(event.pos, size)
            case pygame.MOUSEBUTTONDOWN if event.button in _BUTTONS:
                if self._composing:
                    yield self._finish_composing()
                if not self._captured:
                    # The window may have changed under a pointer that stood still.
                    yield self._move(event.pos, size)
                yield p3d.MouseDown(_BUTTONS[event.button])
            case pygame.MOUSEBUTTONUP if event.button in _BUTTONS:
                yield p3d.MouseUp(_BUTTONS[event.button])
            case pygame.MOUSEWHEEL if event.precise_y:
                yield p3d.Wheel(event.precise_y)
            # macOS turns the wheel sideways while Shift is held, and SDL counts sideways from the other end.
            case pygame.MOUSEWHEEL if sys.platform == "darwin" and pygame.key.get_mods() & pygame.KMOD_SHIFT:
                yield p3d.Wheel(-event.precise_x)
            case pygame.WINDOWENTER:
                self._outside = True
                yield MouseCrossing(*self._place, inside=True)
            case pygame.WINDOWLEAVE:
                yield MouseCrossing(*self._place, inside=False)
            case pygame.WINDOWFOCUSLOST:
                self._on_loan |= self._captured
                self._composing = ""
                yield p3d.FocusLost()

    def _finish_composing(self) -> p3d.Text:
        """A click keeps the text as it stands. SDL would go on composing it, wherever the caret went."""
        text, self._composing = self._composing, ""
        pygame.key.stop_text_input()
        pygame.key.start_text_input()
        return p3d.Text(text)

    def _move(self, pixel: tuple[int, int], size: tuple[int, int]) -> p3d.MouseMove:
        # The way from where the pointer left the window to where it came back is no movement of the hand.
        before = pixel if self._outside or self._pixel is None else self._pixel
        self._pixel, self._outside = pixel, False
        if self._on_loan:
            return p3d.MouseMove(*self._place)
        self._place = (pixel[0] - size[0] / 2, size[1] / 2 - pixel[1])
        return p3d.MouseMove(*self._place, pixel[0] - before[0], before[1] - pixel[1])

    def capture(self, captured: bool) -> None:
        self._on_loan = self._on_loan and not pygame.key.get_focused()
        if captured == self._captured:
            return
        self._captured = captured
        # A pointer that is both hidden and grabbed puts SDL in its relative mode.
        pygame.mouse.set_visible(not captured)
        pygame.event.set_grab(captured)
        if not captured and self._pixel is not None:
            pygame.mouse.set_pos(self._pixel)
        # SDL moves the pointer as it changes modes, and reports that like any other movement.
        pygame.event.clear(pygame.MOUSEMOTION)
