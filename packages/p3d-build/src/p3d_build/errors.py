"""The error of a build."""

from p3d import P3dError


class BuildError(P3dError):
    """What stops a build, and the user can mend. The command prints it as one line."""
