"""Views to a `Frame`."""

from p3d_core._frame.compiler.frames import FrameCompiler

__all__ = ["FrameCompiler"]
