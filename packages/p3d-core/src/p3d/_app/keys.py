"""The names of keys, which say where a key is on a US keyboard."""

import string
import warnings
from collections.abc import Iterator

from p3d import _checks
from p3d._errors import P3dWarning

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
    mend = _checks.suggestion(_ELSEWHERE.get(plain, plain), sorted(KEY_NAMES))
    rule = ": keys are named by their place on a US keyboard, such as 'w', '1', 'left' or 'space'"
    return f"no key is called {key!r}{mend or rule}"


class Keys(frozenset[str]):
    """A set of key names that warns when asked for a misspelt one, which would be silently never held."""

    __slots__ = ()

    def __contains__(self, key: object) -> bool:
        if isinstance(key, str) and key not in KEY_NAMES:
            warnings.warn(unknown_key(key), P3dWarning, stacklevel=2)
        return super().__contains__(key)

    def __iter__(self) -> Iterator[str]:
        # The order of a set differs from one process to the next, and a replay must not.
        return iter(sorted(super().__iter__()))

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, sorted(self)))}}}" if self else "frozenset()"
