"""The software rasterizer of p3d. It is the backend `"software"`: programs need not import it."""

from p3d_software._backend import SoftwareBackend as _SoftwareBackend

backend = _SoftwareBackend()

__all__ = ["backend"]
