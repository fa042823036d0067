"""SDL's game controllers as p3d's events."""

import contextlib
from collections.abc import Hashable

import pygame
from pygame._sdl2 import controller

from p3d.backend import Event, PadTracker
from p3d_software._hint import hint

# By SDL's numbers.
_BUTTONS = dict(
    enumerate(
        (
            *("a", "b", "x", "y", "back", "guide", "start", "left-stick", "right-stick"),
            *("left-bumper", "right-bumper", "up", "down", "left", "right"),
        )
    )
)
_FULL_TRAVEL = 32767


class Pads:
    """The gamepads, as the open window hears them."""

    def __init__(self) -> None:
        self._tracker = PadTracker()
        self._open: dict[int, controller.Controller] = {}
        self._readings: dict[Hashable, tuple[set[str], list[float]]] = {}
        self._hints = contextlib.ExitStack()
        # Else Nintendo's buttons would be named by their labels, and not by their place. SDL reads this hint
        # again for each pad that is plugged in, so it stays until the window closes.
        self._hints.enter_context(hint("SDL_GAMECONTROLLER_USE_BUTTON_LABELS", "0"))
        with (
            # Else SDL would not know what is held when the focus returns.
            hint("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1"),
            # A system that gives no access to pads still has a keyboard and a mouse.
            contextlib.suppress(pygame.error),
        ):
            pygame.joystick.init()
            controller.init()
            self._open_new()

    def poll(self, waiting: list[pygame.event.Event]) -> list[Event]:
        """`waiting` are all of the frame's events."""
        kinds = {event.type for event in waiting}
        focused = pygame.key.get_focused() and pygame.WINDOWFOCUSLOST not in kinds
        events: list[Event] = []
        # The state alone would miss a tap between two frames.
        for event in waiting:
            is_button = event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP)
            if is_button and event.instance_id in self._readings and event.button in _BUTTONS:
                held, _ = self._readings[event.instance_id]
                (held.add if event.type == pygame.CONTROLLERBUTTONDOWN else held.discard)(
                    _BUTTONS[event.button]
                )
                events += self._tracker.follow(self._readings, focused=focused)
        for device in [device for device, pad in self._open.items() if not pad.attached()]:
            self._open.pop(device).quit()
        if pygame.CONTROLLERDEVICEADDED in kinds:
            self._open_new()
        self._readings = {device: _read(pad) for device, pad in self._open.items()}
        return events + self._tracker.follow(self._readings, focused=focused)

    def _open_new(self) -> None:
        for index in range(controller.get_count()):
            # It may have been unplugged again already.
            with contextlib.suppress(pygame.error):
                if controller.is_controller(index):
                    joystick = pygame.joystick.Joystick(index)
                    if joystick.get_instance_id() not in self._open:
                        self._open[joystick.get_instance_id()] = controller.Controller(index)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].quit()
        controller.quit()
        pygame.joystick.quit()
        self._hints.close()


def _read(pad: controller.Controller) -> tuple[set[str], list[float]]:
    held = {name for button, name in _BUTTONS.items() if pad.get_button(button)}
    return held, [pad.get_axis(axis) / _FULL_TRAVEL for axis in range(6)]
