"""How a notebook gets the picture of a value."""

from collections.abc import Callable
from typing import Any, ClassVar


class Pictured:
    __slots__ = ()
    _bundle: ClassVar[Callable[[Any], dict[str, str]]]
    """Set by the layer that can draw."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return Pictured._bundle(self)
