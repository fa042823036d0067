"""What keys and gamepads do to a panel. A held one repeats by the count of steps, so a replay repeats it alike."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import p3d
from p3d_kits._widgets.buttons import Button, Choice, KeyChoice
from p3d_kits._widgets.editing import EDITING_KEYS, keyed, one_line, spelled, typed
from p3d_kits._widgets.slider import Slider
from p3d_kits._widgets.state import Draft, Held
from p3d_kits._widgets.text_field import TextField

_ENTER_KEYS = ("enter", "numpad-enter")
CLICK_KEYS = (*_ENTER_KEYS, "space")
_ARROWS = ("up", "down", "left", "right")
_PAD_KEYS = {**{way: way for way in _ARROWS}, "a": "enter", "b": "escape"}
_MODIFIERS = {side + name: name for side in ("", "right-") for name in ("shift", "ctrl", "alt", "meta")}
_REPEATING = {*_ARROWS, "tab", "backspace", "delete", "page-up", "page-down"}
# In steps: before the first repeat, and between those of a caret or slider, and of anything else.
_DELAY, _QUICK, _SLOW = 24, 2, 8
# A stick counts as pushed past the first, until it is back within the second.
_PUSHED, _LET_GO = 0.6, 0.4
_SCROLL_PER_STEP = 14


def with_modifiers(computer: p3d.Computer, events: Sequence[object]) -> Iterator[tuple[object, set[str]]]:
    """Each event, with the modifiers that are held as it happens."""
    held = {*computer.keyboard.keys}
    for event in reversed(events):
        match event:
            case p3d.KeyDown(key):
                held.discard(key)
            case p3d.KeyUp(key):
                held.add(key)
    for event in events:
        yield event, _modifiers(held)
        match event:
            case p3d.KeyDown(key):
                held.add(key)
            case p3d.KeyUp(key):
                held.discard(key)


def _modifiers(keys: set[str] | frozenset[str]) -> set[str]:
    return {_MODIFIERS[key] for key in keys if key in _MODIFIERS}


def hear_keyboard(draft: Draft, event: object, modifiers: set[str]) -> None:
    state, control = draft.state, draft.focused
    match event, control:
        case p3d.KeyDown(key), KeyChoice() as choice if state.engaged:
            draft.put(choice if key == "escape" else choice._with(key))
            state.engaged, state.held, state.took_keys = False, None, True
        # While an input method composes, the keys are its own.
        case p3d.KeyDown(key), _ if key not in _MODIFIERS and not state.caret.composing:
            state.took_keys |= isinstance(control, TextField)
            state.held = Held(key, False) if key in _REPEATING or key in CLICK_KEYS else None
            _press(draft, key, modifiers)
        case p3d.Text(text), TextField() as field:
            state.took_keys = True
            draft.edit(*typed(field.value, state.caret, text, field.max_length))
            draft.reveal()
        case p3d.Compose(text), TextField():
            state.caret, state.held = state.caret._replace(composing=one_line(text)), None
        case p3d.FocusLost(), _:
            state.caret = state.caret._replace(composing="")


def resume(draft: Draft, pads: Sequence[p3d.Gamepad]) -> None:
    """For a panel that has just come up. A stick that is still pushed from the game does not move its focus."""
    draft.state.held, draft.state.stick = None, _stick_direction(pads, "")


def hear_pads(draft: Draft, pads: Sequence[p3d.Gamepad]) -> None:
    state, stick = draft.state, _stick_direction(pads, draft.state.stick)
    keys = [_PAD_KEYS[button] for pad in pads for button in pad.pressed if button in _PAD_KEYS]
    for key in keys + [stick] * (stick not in ("", state.stick)):
        state.held = Held(key, True)
        _press_pad(draft, key)
    state.stick = stick
    if push := sum(pad.right_stick.y for pad in pads):
        draft.scroll_to(state.scroll - push * _SCROLL_PER_STEP)


def repeat(draft: Draft, keyboard: p3d.Keyboard, pads: Sequence[p3d.Gamepad]) -> None:
    state, held = draft.state, draft.state.held
    if held is None:
        return
    on_pads = {state.stick, *(_PAD_KEYS.get(button) for pad in pads for button in pad.buttons)}
    if held.key not in (on_pads if held.by_pad else keyboard.keys):
        state.held = None
    elif held.key in _REPEATING:
        state.held = held._replace(steps=held.steps + 1)
        glides = (
            held.key in EDITING_KEYS and isinstance(draft.focused, Slider | TextField) and not state.engaged
        )
        due = held.steps >= _DELAY and (held.steps - _DELAY) % (_QUICK if glides else _SLOW) == 0
        if due and (glides or draft.contents.repeat):
            if held.by_pad:
                _press_pad(draft, held.key, repeated=True)
            else:
                _press(draft, held.key, _modifiers(keyboard.keys), repeated=True)


def _stick_direction(pads: Sequence[p3d.Gamepad], before: str) -> str:
    for x, y in (pad.left_stick for pad in pads):
        pushes = dict(zip(_ARROWS, (y, -y, -x, x), strict=True))
        if pushes.get(before, 0) > _LET_GO:
            return before
        if max(pushes.values()) > _PUSHED:
            return max(pushes, key=pushes.__getitem__)
    return ""


def _press_pad(draft: Draft, key: str, repeated: bool = False) -> None:
    state, control = draft.state, draft.focused
    if isinstance(control, TextField) and key == "enter":
        state.clicked |= {control.key} if state.engaged else set()
        state.engaged = not state.engaged
        draft.edit(control.value, state.caret.moved(len(control.value)))
    elif isinstance(control, TextField) and state.engaged and key in _ARROWS:
        draft.edit(*spelled(control.value, state.caret, key, control.max_length))
    elif state.engaged or key == "escape":
        state.took_keys, state.engaged = state.took_keys or state.engaged, False
    else:
        _press(draft, key, set(), repeated)


def _press(draft: Draft, key: str, modifiers: set[str], repeated: bool = False) -> None:
    state, control, index = draft.state, draft.focused, draft.state.focus
    if key in ("page-up", "page-down"):
        draft.scroll_to(state.scroll + (0.8 if key == "page-down" else -0.8) * draft.screen.height)
    elif key in ("up", "down"):
        _move_or_scroll(draft, 1 if key == "down" else -1, wraps=not repeated)
    elif key == "tab" and modifiers <= {"shift"}:
        _move_focus(draft, -1 if modifiers else 1, range(len(draft.contents.controls)), wraps=not repeated)
    elif control is None or index is None:
        return
    elif key in _ENTER_KEYS and isinstance(control, Choice | Slider | TextField) and _has_default(draft):
        state.clicked, state.held, state.engaged = state.clicked | {draft.contents.default}, None, False
    elif isinstance(control, TextField):
        _edit(draft, control, key, modifiers)
    elif key in CLICK_KEYS:
        draft.put(control._clicked(draft.look(index), None))
        state.clicked |= {control.key}
        state.engaged = isinstance(control, KeyChoice)
        draft.reveal()
    elif key in ("left", "right"):
        direction = 1 if key == "right" else -1
        if nudged := control._nudged(direction, "shift" in modifiers):
            draft.put(nudged)
            draft.reveal()
        else:
            ends = list(accumulate(draft.contents.rows, initial=0))
            row = range(max(end for end in ends if end <= index), min(end for end in ends if end > index))
            _move_focus(draft, direction, row, wraps=False)
    elif key in ("home", "end") and isinstance(control, Slider):
        draft.put(control._at(control.low if key == "home" else control.high))


def _has_default(draft: Draft) -> bool:
    """Whether the panel has a default button, and that is enabled."""
    controls, default = draft.contents.controls, draft.contents.default
    return any(isinstance(each, Button) and each.key == default and each.enabled for each in controls)


def _edit(draft: Draft, field: TextField, key: str, modifiers: set[str]) -> None:
    state = draft.state
    # AltGr is Ctrl and Alt on Windows, and it types.
    is_shortcut = "meta" in modifiers or modifiers & {"ctrl", "alt"} == {"ctrl"}
    state.engaged = False
    if key in EDITING_KEYS:
        draft.edit(*keyed(field.value, state.caret, key, modifiers))
    elif key in _ENTER_KEYS:
        state.clicked |= {field.key}
    elif key == "escape":
        draft.focus(None)
    elif is_shortcut and key == "a":
        draft.edit(field.value, state.caret._replace(anchor=0, at=len(field.value)))
    elif is_shortcut and key in ("c", "x") and (selected := field.value[state.caret.selection]):
        state.caret = state.caret._replace(copied=selected)
        if key == "x":
            draft.edit(*typed(field.value, state.caret, "", field.max_length))


def _move_or_scroll(draft: Draft, direction: int, wraps: bool) -> None:
    """Past the last control, the text that is still out of sight comes first."""
    everything, scroll = range(len(draft.contents.controls)), draft.state.scroll
    if not _move_focus(draft, direction, everything, wraps=False):
        draft.scroll_to(scroll + direction * 2 * draft.layout.theme.row)
        if draft.state.scroll == scroll and wraps:
            _move_focus(draft, direction, everything, wraps=True)


def _move_focus(draft: Draft, direction: int, among: range, wraps: bool) -> bool:
    """Returns whether there was a control to go to."""
    focus = draft.state.focus
    order = [k for k in among[::direction] if draft.contents.controls[k]._focusable and k != focus]
    ahead = [k for k in order if focus is None or (k - focus) * direction > 0] or order * wraps
    if ahead:
        draft.focus(ahead[0])
        draft.reveal()
    return bool(ahead)
