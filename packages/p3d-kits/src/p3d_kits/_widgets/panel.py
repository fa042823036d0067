"""`Panel`."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import p3d
from p3d_core.checks import describe, flag, instance, positive, suggestion, whole
from p3d_kits._widgets import keys
from p3d_kits._widgets.buttons import Button
from p3d_kits._widgets.control import Control
from p3d_kits._widgets.displays import Label
from p3d_kits._widgets.drawing import panel_shape
from p3d_kits._widgets.layout import ANCHORS, Contents, layout_of
from p3d_kits._widgets.pointer import Pointer
from p3d_kits._widgets.rows import Row, check_keys, rows_of
from p3d_kits._widgets.state import Draft, State, caret_for, with_control
from p3d_kits._widgets.style import Style
from p3d_kits._widgets.text_field import TextField

_DEFAULT_STYLE = Style()


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Panel:
    """Controls from top to bottom, for the mouse, touch, the keyboard and gamepads. Keep it in the model.

    `anchor` is `"center"`, `"top"`, `"left"`, `"bottom-right"` and so on. With no `width` it is as wide as its
    controls need. It is never wider than the screen, and scrolls if it is taller.

    `default` is the key of the button that Enter clicks from a choice, a slider or a text field. With
    `repeat=False`, a held key moves the focus or changes a choice only once.

    >>> from p3d_kits import Button, Slider
    >>> def view(computer, menu):
    ...     return p3d.camera((0, 0, 5), (0, 0, 0)), p3d.hud(menu.shape(computer.screen))
    >>> def update(computer, menu):
    ...     return menu.after(computer)
    >>> app = p3d.game3d(view, update, Panel([Slider("Volume", 0, 1, value=0.5), Button("Play")]))
    >>> p3d.simulate(app, 1, {0: [p3d.KeyDown("right")]})["Volume"]
    0.55
    """

    _contents: Contents
    _state: State
    _scene_hint = "draw it with p3d.hud(panel.shape(computer.screen))"

    def __init__(
        self,
        controls: Iterable[Control | Row],
        anchor: str = "center",
        *,
        style: Style = _DEFAULT_STYLE,
        width: float | None = None,
        default: Hashable = None,
        repeat: bool = True,
    ) -> None:
        rows = rows_of(controls)
        if instance("Panel", "anchor", anchor, str, "a string, such as 'top-left'") not in ANCHORS:
            fix = suggestion(anchor, ANCHORS) or f": they are {', '.join(map(repr, ANCHORS))}"
            raise ValueError(f"Panel: no anchor is called {anchor!r}{fix}")
        instance("Panel", "style", style, Style, "a Style, such as Style(accent='teal')")
        flat = tuple([control for row in rows for control in row])
        check_keys(flat)
        width = None if width is None else positive("Panel", "width", width)
        buttons = [control.key for control in flat if isinstance(control, Button)]
        if default is not None and default not in buttons:
            raise ValueError(
                f"Panel: default must be one of its buttons, {describe(buttons)}, got {describe(default)}"
            )
        repeat = flag("Panel", "repeat", repeat)
        contents = Contents(flat, tuple(map(len, rows)), anchor, style, width, default, repeat)
        focus = next((k for k, control in enumerate(flat) if control._focusable), None)
        object.__setattr__(self, "_contents", contents)
        object.__setattr__(self, "_state", State(focus, caret_for(None if focus is None else flat[focus])))

    @property
    def clicked(self) -> frozenset[Any]:
        """The keys of the controls that were clicked, or got Enter, in the last `after`."""
        return self._state.clicked

    @property
    def changed(self) -> frozenset[Any]:
        """The keys of those whose value the player changed in the last `after`."""
        return self._state.changed

    @property
    def focus(self) -> Any:
        """The key of the control that has the focus, or `None`."""
        return None if self._state.focus is None else self._contents.controls[self._state.focus].key

    @property
    def wants_mouse(self) -> bool:
        """Whether the mouse is over it or drags a part of it, so that the game should leave the mouse alone."""
        return self._state.wants_mouse

    @property
    def wants_keyboard(self) -> bool:
        """Whether the player is typing or choosing a key, so that the game should leave the keys alone."""
        state, controls = self._state, self._contents.controls
        typing = state.focus is not None and isinstance(controls[state.focus], TextField) and state.hears_keys
        return typing or state.engaged or state.took_keys

    def __getitem__(self, key: Hashable) -> Any:
        """The value of the control with that text or key."""
        control = self._contents.controls[self._index(key)]
        return key in self.clicked if isinstance(control, Button) else getattr(control, control._value_field)

    def __contains__(self, key: object) -> bool:
        return any(control.key == key for control in self._contents.controls)

    # Python would otherwise go through it by number.
    __iter__ = None

    def after(
        self,
        computer: p3d.Computer,
        *,
        area: p3d.Area = p3d.whole,
        gamepad: int | None = None,
        keyboard: bool | None = None,
    ) -> Self:
        """The panel after one step's input. Call it in `update` while the panel is shown.

        In a split screen, `area` is that of its view. `gamepad` is the number of the one pad to hear: by
        default it hears all, and with `False` none. `keyboard` says whether it hears the keys. By default they
        go with pad 0 until a click, and then to the panel that was clicked.
        """
        instance("Panel.after", "computer", computer, p3d.Computer, "the computer that update is given")
        pads, state = computer.gamepads, self._state
        if gamepad is not None:
            pads = (
                ()
                if gamepad is False
                else (pads[whole("Panel.after", "gamepad", gamepad, 0, len(pads) - 1)],)
            )
        keyboard = None if keyboard is None else flag("Panel.after", "keyboard", keyboard)

        def hears_keys(state: State) -> bool:
            return (not gamepad if state.chosen is None else state.chosen) if keyboard is None else keyboard

        events = computer.events or _implied_events(computer)
        idle = not (events or any(pad.pressed or any(pad.left_stick) or pad.right_stick.y for pad in pads))
        resumes, state = computer.step > state.step + 1, replace(state, step=computer.step)
        if idle and not resumes and state.at_rest and state.hears_keys == hears_keys(state):
            return self._with(self._contents, state)

        draft = Draft(self._contents, state, p3d.area_screen(computer.screen, area))
        draft.scroll_to(state.scroll)
        if resumes:
            keys.resume(draft, pads)
        pointer = Pointer(draft, computer, area)
        for event, modifiers in keys.with_modifiers(computer, events):
            pointer.hear(event, "shift" in modifiers)
            if hears_keys(draft.state):
                keys.hear_keyboard(draft, event, modifiers)
            if isinstance(event, p3d.Resize) and isinstance(draft.focused, TextField):
                draft.reveal()
        keys.hear_pads(draft, pads)
        keys.repeat(draft, computer.keyboard, pads)
        pointer.finish()
        draft.state.hears_keys = hears_keys(draft.state)
        return self._with(draft.contents, draft.state)

    def shape(self, screen: p3d.Screen, *, area: p3d.Area = p3d.whole) -> p3d.Shape2d:
        """Its picture, for `p3d.hud`. In a split screen, give it the `area` that `after` gets."""
        return panel_shape(self._contents, self._state, _screen("Panel.shape", screen, area))

    def bounds(
        self, screen: p3d.Screen, key: Hashable = None, *, area: p3d.Area = p3d.whole
    ) -> tuple[tuple[float, float], tuple[float, float]]:
        """`((left, bottom), (right, top))` of the panel, or of one control, where `shape` draws it."""
        layout = layout_of(self._contents, _screen("Panel.bounds", screen, area))
        x, y, w, h = layout.card if key is None else layout.boxes[self._index(key)]
        y += min(round(self._state.scroll), layout.overflow)
        return (x - w / 2, y - h / 2), (x + w / 2, y + h / 2)

    def with_value(self, key: Hashable, value: Any) -> Self:
        """The panel with another value in one control. Of a label or a button, that is its text."""
        return self.with_control(key, **{self._contents.controls[self._index(key)]._value_field: value})

    def with_control(self, key: Hashable, /, **changes: Any) -> Self:
        """The panel with other arguments for one control, as in `with_control("Continue", enabled=True)`."""
        index, state = self._index(key), replace(self._state)
        old = self._contents.controls[index]
        if (new := replace(old, **changes)) == old:
            return self
        contents = with_control(self._contents, index, new)
        check_keys(contents.controls)
        if index == state.focus and not new._focusable:
            state.focus, state.engaged, state.caret = None, False, caret_for(None)
        elif index == state.focus and isinstance(new, TextField) and "value" in changes:
            # A game that only corrects what is typed, such as to capitals, leaves the caret where it is.
            same_length = isinstance(old, TextField) and len(old.value) == len(new.value)
            state.caret = state.caret if same_length else caret_for(new)
        return self._with(contents, state)

    def with_focus(self, key: Hashable) -> Self:
        """The panel with the focus on one control, or with `None` on none."""
        index = None if key is None else self._index(key)
        control = None if index is None else self._contents.controls[index]
        if control is not None and not control._focusable:
            raise ValueError(f"Panel.with_focus: {key!r} can't have the focus, since it takes no input")
        if index == self._state.focus:
            return self
        state = replace(self._state, focus=index, caret=caret_for(control), engaged=False, last_press=None)
        return self._with(self._contents, state)

    def _with(self, contents: Contents, state: State) -> Self:
        result = object.__new__(type(self))
        object.__setattr__(result, "_contents", contents)
        object.__setattr__(result, "_state", state)
        return result

    def _index(self, key: Hashable) -> int:
        """A label may share its text with the control that it names."""
        controls = self._contents.controls
        if found := [k for k, control in enumerate(controls) if control.key == key]:
            return min(found, key=lambda k: isinstance(controls[k], Label))
        known = [control.key for control in controls if control.key != ""]
        fix = (
            suggestion(str(key), [each for each in known if isinstance(each, str)])
            or f": it has {describe(known)}"
        )
        raise KeyError(f"the panel has no control {key!r}{fix}")

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        shown = (f"{type(control).__name__}({control.key!r})" for control in self._contents.controls)
        return f"<Panel: {', '.join(shown)}>"


def _screen(function: str, screen: p3d.Screen, area: p3d.Area) -> p3d.Screen:
    instance(function, "screen", screen, p3d.Screen, "a Screen, such as computer.screen")
    return screen if area is p3d.whole else p3d.area_screen(screen, area)


def _implied_events(computer: p3d.Computer) -> list[object]:
    """For a `Computer` that a test has made from its fields."""
    keyboard, mouse = computer.keyboard, computer.mouse
    events: list[object] = [p3d.MouseDown(), *[p3d.MouseUp()] * (not mouse.down)] if mouse.click else []
    events += map(p3d.KeyDown, sorted(keyboard.pressed)) if keyboard.pressed else ()
    return [*events, p3d.Text(keyboard.typed)] if keyboard.typed else events
