"""How large a picture each format of file can hold."""

from pathlib import Path

from p3d_core._errors import LimitExceeded

_LONGEST_WEBP_SIDE = 16_383


def check_size(function: str, path: Path, size: tuple[int, int]) -> None:
    """Raise before drawing if the file's format can't hold a picture of this size."""
    if path.suffix.lower() == ".webp" and max(size) > _LONGEST_WEBP_SIDE:
        raise LimitExceeded(
            f"{function}: {path.suffix} has a limit of {_LONGEST_WEBP_SIDE:,} pixels a side: use .png"
        )
