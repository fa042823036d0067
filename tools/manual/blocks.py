"""The fenced blocks of a page."""

import re


def blocks(text: str) -> list[tuple[str, str]]:
    """The language and the contents of each, in order."""
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.S | re.M)
