"""`p3d build --app`, and the hooks that tell PyInstaller what a p3d program needs."""

from pathlib import Path


def hook_folders() -> list[str]:
    """PyInstaller calls this, through an entry point."""
    return [str(Path(__file__).with_name("hooks"))]
