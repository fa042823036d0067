"""The limit on what a compressed model unpacks to."""

from pathlib import Path

from p3d_core._errors import MAX_MODEL_BYTES, LimitExceeded


def check_unpacked(model: Path, size: int) -> None:
    """Call it with the bytes that a file claims to hold, before they are unpacked."""
    if size > MAX_MODEL_BYTES:
        limit = f"{MAX_MODEL_BYTES / 2**30:g} GiB"
        raise LimitExceeded(
            f"can't load {model}: unpacked, its {size:,} bytes pass a model's limit of {limit}"
        )
