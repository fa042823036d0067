"""What to say when a program asks `p3d` for a name that it lacks."""

from p3d_core._surface.css import CSS_NAMES

# The names of other engines, and natural guesses.
_ELSEWHERE = {
    "run": "run_app3d", "run_app": "run_app3d", "game": "game3d", "animation": "animation3d",
    "picture": "picture3d", "text": "words", "label": "label3d", "ball": "sphere", "light": "point_light",
    "color": "rgb", "colour": "rgb", "vec3": "Vec3", "vector": "Vec3", "model": "load_model",
    "play": "speaker", "play_sound": "speaker", "audio": "speaker", "music": "speaker", "load_sound": "sound",
    "skybox": "environment",
}  # fmt: skip
_OTHER_PACKAGES = {
    **dict.fromkeys(("Panel", "Button", "Slider", "Character", "Particles", "Voxels"), "p3d_kits"),
    **dict.fromkeys(("Physics", "Body", "Walker"), "p3d_physics"),
}


def missing_name(name: str, names: list[str]) -> AttributeError:
    fix = ""
    if name.startswith("_"):
        pass
    elif name in _OTHER_PACKAGES:
        fix = f": write `from {_OTHER_PACKAGES[name]} import {name}`"
    elif name.lower() in names or name.lower() in _ELSEWHERE:
        fix = f": write p3d.{_ELSEWHERE.get(name.lower(), name.lower())}"
    elif (css := name.lower().replace("_", "")) in CSS_NAMES:
        fix = f': write this colour as a name in quotes, "{css}"'
    elif name in ("keyboard", "mouse", "time", "screen"):
        fix = f": view and update get it in their first argument, as computer.{name}"
    # With no name of its own, the error would get Python's guess at a similar one too.
    return AttributeError(f"module 'p3d' has no attribute {name!r}{fix}", name="" if fix else name)
