"""Printing that works on any console."""

import sys


def tell(text: str) -> None:
    """Print to standard output, and escape what its encoding lacks, as Python does on standard error."""
    try:
        print(text, flush=True)
    except UnicodeEncodeError:
        encoding = sys.stdout.encoding
        print(text.replace("×", "x").encode(encoding, "backslashreplace").decode(encoding), flush=True)
