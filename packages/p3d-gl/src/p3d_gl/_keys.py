"""From glfw's key codes, which say where a key is whatever the layout, to p3d's names."""

import string

import glfw


def _run(first: int, names: str) -> dict[int, str]:
    return dict(enumerate(names.split(), first))


KEY_NAMES = {
    # A key that types has the ASCII code of its capital on a US keyboard. The others come in runs.
    **{ord(key.upper()): key for key in string.ascii_lowercase + string.digits + "`-=[]\\;',./"},
    **_run(glfw.KEY_SPACE, "space"),
    **_run(glfw.KEY_ESCAPE, "escape enter tab backspace insert delete right left down up"),
    **_run(glfw.KEY_PAGE_UP, "page-up page-down home end"),
    **_run(glfw.KEY_CAPS_LOCK, "caps-lock scroll-lock num-lock print-screen pause"),
    **_run(glfw.KEY_F1, " ".join(f"f{n}" for n in range(1, 13))),
    **_run(glfw.KEY_KP_0, " ".join(f"numpad-{key}" for key in string.digits)),
    **_run(
        glfw.KEY_KP_DECIMAL, "numpad-dot numpad-divide numpad-times numpad-minus numpad-plus numpad-enter"
    ),
    **_run(glfw.KEY_LEFT_SHIFT, "shift ctrl alt meta right-shift right-ctrl right-alt right-meta menu"),
}
