"""A set of the keys or the buttons that are held."""

from collections.abc import Container, Iterator
from typing import ClassVar

from p3d_core._errors import warn


class NameSet(frozenset[str]):
    """It warns when asked for a misspelt name, which would be silently never held."""

    __slots__ = ()
    _known: ClassVar[Container[str]]
    _unknown: ClassVar["staticmethod[[str], str]"]
    """Makes the message."""

    def __contains__(self, name: object) -> bool:
        if isinstance(name, str) and name not in self._known:
            warn(self._unknown(name))
        return super().__contains__(name)

    def __call__(self, name: str) -> bool:
        """`pressed("w")` and `keys["w"]`, as other libraries write it, mean `"w" in ...`."""
        return name in self

    __getitem__ = __call__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            warn(
                f"this is a set of names, which never equals one: write `{other!r} in ...`, not `== {other!r}`"
            )
        return super().__eq__(other)

    __hash__ = frozenset.__hash__

    def __iter__(self) -> Iterator[str]:
        # The order of a set differs from one process to the next, and a replay must not.
        return iter(sorted(super().__iter__()))

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}" if self else "frozenset()"
