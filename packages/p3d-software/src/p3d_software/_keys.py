"""From SDL's scancodes, which say where a key is whatever the layout, to p3d's names."""

import string


def _run(first: int, names: str) -> dict[int, str]:
    return dict(enumerate(names.split(), first))


# Scancodes are the key numbers of USB, where neighbours have consecutive numbers.
KEY_NAMES = {
    **_run(4, " ".join(string.ascii_lowercase + "1234567890")),
    **_run(40, r"enter escape backspace tab space - = [ ] \ \ ; ' ` , . / caps-lock"),
    **_run(58, " ".join(f"f{n}" for n in range(1, 13))),
    **_run(70, "print-screen scroll-lock pause insert home page-up delete end page-down"),
    **_run(79, "right left down up num-lock"),
    **_run(84, " ".join(f"numpad-{key}" for key in ("divide", "times", "minus", "plus", "enter"))),
    **_run(89, " ".join(f"numpad-{key}" for key in (*"1234567890", "dot"))),
    **_run(101, "menu"),
    **_run(224, "ctrl shift alt meta right-ctrl right-shift right-alt right-meta"),
}
