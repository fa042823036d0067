"""The on-screen controls for what a game asks about. page/touch_pad.js shows them.

Each control is either a part of a gamepad or a key, never both, so a game that reads both gets each press once.
"""

import re
from typing import Any

from p3d_build.browser.asked_inputs import ANY, SOME, Asked
from p3d_core._app.keys import KEY_NAMES

_MOST_BUTTONS = 12
_WAYS = ("up", "left", "down", "right")
_PAD_LABELS = {
    **{name: name.upper() for name in "abxy"},
    "right_trigger": "RT",
    "left_trigger": "LT",
    "right-bumper": "RB",
    "left-bumper": "LB",
    "left-stick": "L3",
    "right-stick": "R3",
    "up": "↑",
    "down": "↓",
    "right": "→",
    "left": "←",
    "back": "Back",
    "start": "Start",
}
_KEY_LABELS = {"escape": "Esc", "backspace": "⌫", "delete": "Del", "page-up": "PgUp", "page-down": "PgDn"}
_MENU = ("escape", "back", "start")


def layout(asked: Asked, captures_mouse: bool) -> dict[str, Any]:
    """`sticks` by side, each analog (`None`) or with what it presses in each way; `buttons`; and `menu` buttons."""
    keys, buttons = ([name for kind, name in asked if kind == wanted] for wanted in ("key", "button"))
    if ANY in keys or keys == [SOME]:
        keys += [*_WAYS, "space"]
    for_a_pad = any(name not in _MENU for name in buttons)
    if ANY in buttons:
        buttons += ["a", "b"]

    letters = {way: ("key", key) for way, key in zip(_WAYS, "wasd", strict=True) if _steers(key, keys)}
    arrows = {way: ("key", way) for way in _WAYS if way in keys}
    cross = {way: ("button", way) for way in _WAYS if way in buttons}
    sticks: dict[str, Any] = {}
    if ("stick", "left") in asked:
        sticks["left"], cross = None, {}
    elif cross or letters or arrows:
        sticks["left"] = cross or letters or arrows
        if letters and arrows and not cross:
            sticks["right"] = arrows
    # With the mouse captured, a drag turns the view.
    if ("stick", "right") in asked and not captures_mouse:
        sticks["right"] = None

    if for_a_pad:
        shown = [
            (("button", name), _PAD_LABELS[name])
            for name in _PAD_LABELS
            if name in buttons and name not in cross
        ]
        if "escape" in keys and not any(name in _MENU for name in buttons):
            shown.append((("key", "escape"), _KEY_LABELS["escape"]))
    else:
        steering = {key for _, key in (*letters.values(), *arrows.values())}
        names = sorted(
            _distinct([key for key in keys if key not in steering]), key=lambda key: key != "space"
        )
        shown = [(("key", key), _KEY_LABELS.get(key, key.removeprefix("numpad-").title())) for key in names]
        if "escape" not in keys:
            shown += [(("button", name), _PAD_LABELS[name]) for name in buttons]
        if captures_mouse and ("mouse", "right") in asked:
            shown.append((("mouse", "right"), "Right click"))
    return {
        "sticks": sticks,
        "buttons": [each for each in shown if each[0][1] not in _MENU][:_MOST_BUTTONS],
        "menu": [each for each in shown if each[0][1] in _MENU],
    }


def _steers(key: str, keys: list[str]) -> bool:
    """S alone is more likely to shoot than to go back."""
    return key in keys and ({"a", "d"} <= {*keys} or (key in "ws" and {"w", "s"} <= {*keys}))


def _distinct(keys: list[str]) -> list[str]:
    """Without the function keys, and without a key's twin on the right or on the numeric pad."""
    return [
        key
        for key in dict.fromkeys(keys)
        if key in KEY_NAMES
        and not re.fullmatch(r"f\d+", key)
        and not ((twin := re.fullmatch(r"(?:right|numpad)-(.+)", key)) and twin[1] in keys)
    ]
