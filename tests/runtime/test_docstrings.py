"""Every example in a docstring of the core, the kits and physics is right, and everything public has a docstring."""

import doctest
import importlib
import inspect
import pkgutil

import numpy as np
import pytest

import p3d
import p3d.backend
import p3d_core
import p3d_kits
import p3d_physics

MODULES = ["p3d", *(m.name for m in pkgutil.walk_packages(p3d.__path__, "p3d.") if m.name != "p3d.__main__")]
MODULES += [
    m.name
    for top in (p3d_core, p3d_kits, p3d_physics)
    for m in pkgutil.walk_packages(top.__path__, f"{top.__name__}.")
    # It imports only in a page.
    if m.name != "p3d_physics._rapier_js"
]
EXAMPLES = [
    test
    for name in MODULES
    for test in doctest.DocTestFinder().find(importlib.import_module(name))
    if test.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_example_gives_what_it_shows(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example.globs.update(p3d=p3d, np=np)
    report = []
    assert not doctest.DocTestRunner(verbose=False).run(example, out=report.append).failed, "".join(report)


def undocumented(name, value):
    needs_one = inspect.isroutine(value) or isinstance(value, type | property)
    # A dataclass or a named tuple with no docstring is given its signature as one.
    if needs_one and (not value.__doc__ or value.__doc__.startswith(f"{name.rpartition('.')[2]}(")):
        yield name
    if isinstance(value, type):
        for base in value.__mro__:
            for key, member in vars(base).items():
                if base.__module__.startswith(("p3d", __name__)) and not key.startswith("_"):
                    yield from undocumented(f"{name}.{key}", member)


@pytest.mark.parametrize(
    "module", [p3d, p3d.backend, p3d_kits, p3d_physics], ids=lambda module: module.__name__
)
def test_every_public_name_method_and_property_has_a_docstring(module):
    missing = [found for name in module.__all__ for found in undocumented(name, getattr(module, name))]
    assert missing == []


def test_a_missing_docstring_is_noticed():
    class Bare:
        size = property(lambda self: 1)

        def grow(self): ...

    assert list(undocumented("Bare", Bare)) == ["Bare", "Bare.size", "Bare.grow"]
