"""PyInstaller's hook for p3d."""

from p3d_build.app.collect import collect as hook

__all__ = ["hook"]

# The hook adds those back that the game needs.
excludedimports = ["distributed", "fontTools", "imageio_ffmpeg", "pytest"]
