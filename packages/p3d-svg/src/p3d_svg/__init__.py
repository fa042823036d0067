"""The vector backend of p3d. It is the backend `"svg"`: programs need not import it."""

from p3d_svg._backend import SvgBackend as _SvgBackend

backend = _SvgBackend()

__all__ = ["backend"]
