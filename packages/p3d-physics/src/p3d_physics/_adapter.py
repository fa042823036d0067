"""Choosing the engine, which is imported at first use."""

import platform
import sys
from weakref import WeakKeyDictionary

import p3d
from p3d.backend import install_advice
from p3d_physics._engine import Collider, Engine, Probe

_WHEELS = {("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64"), ("win32", "AMD64")}
_probes: WeakKeyDictionary[Collider, Probe] = WeakKeyDictionary()


def adapter() -> tuple[type[Engine], type[Probe]]:
    try:
        if sys.platform == "emscripten":
            from p3d_physics._rapier_js import RapierJsEngine, RapierJsProbe

            return RapierJsEngine, RapierJsProbe
        from p3d_physics._rapier import RapierEngine
        from p3d_physics._rapier_queries import RapierProbe
    except ImportError as error:
        raise p3d.P3dError(f"physics needs the Rapier engine, {_why_missing(error)}") from error
    return RapierEngine, RapierProbe


def probe_of(collider: Collider) -> Probe:
    probe = _probes.get(collider)
    if probe is None:
        probe = _probes[collider] = adapter()[1](collider)
    return probe


def _why_missing(error: ImportError) -> str:
    if sys.platform == "emscripten":
        return "which this page lacks: `p3d build --web` adds it for a game that has `import p3d_physics`"
    if (sys.platform, platform.machine()) in _WHEELS:
        return f"which can't be imported ({error}): {install_advice('physics')}"
    return (
        f"and rapier3d has no wheel for this system ({sys.platform}, {platform.machine()}). It has them for "
        "Linux on x86-64 and ARM, macOS on ARM, and Windows on x86-64. The rest of p3d works without it"
    )
