"""The ray tracer of p3d. Choose it with `backend="raytrace"`, or press F7 in any window.

>>> ball = p3d.sphere(p3d.white, 1).shiny(0.5)
>>> p3d.render(ball, size=(64, 48), backend="raytrace", mode="path", samples=16).size
(64, 48)
"""

from p3d_raytrace._backend import RaytraceBackend as _RaytraceBackend
from p3d_raytrace._radiance import radiance

backend = _RaytraceBackend()

__all__ = ["backend", "radiance"]
