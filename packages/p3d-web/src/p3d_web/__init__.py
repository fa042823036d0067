"""The browser backend of p3d. It is the backend `"web"`: programs need not import it."""

from p3d_web._backend import WebBackend as _WebBackend

backend = _WebBackend()

__all__ = ["backend"]
