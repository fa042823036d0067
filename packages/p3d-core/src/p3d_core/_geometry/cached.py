"""`functools.cached_property`, without the lock that makes it slow before Python 3.12."""

import functools
from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            # If two threads both work it out, they get the same object.
            return instance.__dict__.setdefault(self.attrname, self.func(instance))
