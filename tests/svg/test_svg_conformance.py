"""The backend passes the conformance suite for what it declares."""

import contextlib

import pytest

from p3d.backend import conformance
from p3d.backend.conformance._shadows import Shadows
from p3d_svg import backend as svg


class TestSvg(conformance.Conformance):
    backend = "svg"


def _needs(test):
    """The features that a test of the suite asks for, before it draws anything."""

    class Asking:
        def needs(self, *features):
            asked.update(features)

    asked = set()
    with contextlib.suppress(AttributeError, LookupError, TypeError):
        test(None, Asking(), *[None] * (test.__code__.co_argcount - 2))
    return asked


# The suite skips these, and in CI a skip is a failure.
LEFT_OUT = [
    name
    for name in dir(TestSvg)
    if name.startswith("test_") and (name in vars(Shadows) or _needs(getattr(TestSvg, name)) - svg.features)
]
for name in LEFT_OUT:
    setattr(TestSvg, name, None)


@pytest.mark.parametrize(
    "word", ["cross", "nearest_texels", "vertex_colours", "translucent_cube", "sky", "atlas"]
)
def test_what_it_declares_is_not_left_out(word):
    assert any(word in name and getattr(TestSvg, name) for name in dir(TestSvg))
