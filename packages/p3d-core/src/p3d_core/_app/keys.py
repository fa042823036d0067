"""The names of keys, which say where a key is on a US keyboard."""

import string

from p3d_core import checks
from p3d_core._app.name_set import NameSet

KEY_NAMES = frozenset(
    [
        *string.ascii_lowercase,
        *string.digits,
        *"`-=[]\\;',./",
        *(f"f{n}" for n in range(1, 13)),
        *("up", "down", "left", "right", "space", "enter", "escape", "tab", "backspace"),
        *("insert", "delete", "home", "end", "page-up", "page-down"),
        *("caps-lock", "num-lock", "scroll-lock", "print-screen", "pause", "menu"),
        *(side + key for side in ("", "right-") for key in ("shift", "ctrl", "alt", "meta")),
        *(f"numpad-{key}" for key in (*string.digits, "enter", "plus", "minus", "times", "divide", "dot")),
    ]
)
"""Every name that a key can have. `shift`, `ctrl`, `alt` and `meta` are the keys on the left."""

# What other libraries call a key, where that is too far from our name for a spelling match.
_ELSEWHERE = {
    " ": "space",
    "\n": "enter",
    "\t": "tab",
    "return": "enter",
    "esc": "escape",
    "control": "ctrl",
    "option": "alt",
    "cmd": "meta",
    "command": "meta",
    "super": "meta",
    "minus": "-",
    "comma": ",",
    "period": ".",
    **{f"arrow{way}": way for way in ("up", "down", "left", "right")},
    **{f"left-{key}": key for key in ("shift", "ctrl", "alt", "meta")},
    **dict(zip('~!@#$%^&*()_+{}|:"<>?', "`1234567890-=[]\\;',./", strict=True)),
}


def unknown_key(key: str) -> str:
    """The message about a name that no key has."""
    plain = key.lower() if len(key) == 1 else key.lower().replace("_", "-").replace(" ", "-")
    fix = checks.suggestion(_ELSEWHERE.get(plain, plain), sorted(KEY_NAMES))
    rule = ": keys are named by their place on a US keyboard, such as 'w', '1', 'left' or 'space'"
    return f"no key is called {key!r}{fix or rule}"


class Keys(NameSet):
    __slots__ = ()
    _known, _unknown = KEY_NAMES, staticmethod(unknown_key)
