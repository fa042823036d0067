"""A set of the keys or the buttons that are held."""

import warnings
from collections.abc import Container, Iterator
from typing import ClassVar

from p3d._errors import P3dWarning


class Names(frozenset[str]):
    """It warns when asked for a misspelt name, which would be silently never held."""

    __slots__ = ()
    _known: ClassVar[Container[str]]
    _unknown: ClassVar["staticmethod[[str], str]"]
    """Makes the message."""

    def __contains__(self, name: object) -> bool:
        if isinstance(name, str) and name not in self._known:
            warnings.warn(self._unknown(name), P3dWarning, stacklevel=2)
        return super().__contains__(name)

    def __iter__(self) -> Iterator[str]:
        # The order of a set differs from one process to the next, and a replay must not.
        return iter(sorted(super().__iter__()))

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}" if self else "frozenset()"
