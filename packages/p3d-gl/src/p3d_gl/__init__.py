"""The OpenGL backend of p3d. It is the backend `"gl"`: programs import it only for `Shader`."""

from p3d_gl._backend import GlBackend as _GlBackend
from p3d_gl._shader import Shader

backend = _GlBackend()

__all__ = ["Shader", "backend"]
