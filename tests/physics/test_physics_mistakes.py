"""Each mistake gets an error that names it."""

import math
import platform
import sys

import pytest

import p3d
from p3d_physics import Ball, Body, Hinge, Joint, Physics, Rope, Spring
from support.worlds import BALL, CUBE, FLOOR, down

NAN = (0, math.nan, 0)
WORLD = Physics([FLOOR, Body(CUBE, (0, 2, 0), tag="crate"), Ball("crate", at=(0, 4, 0), tag="pivot")])


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda: Body(CUBE, NAN), ValueError, "position must be finite"),
        (lambda: Body(CUBE, rotation=NAN), ValueError, "rotation must be finite"),
        (lambda: Body(CUBE, velocity=(1e30, 0, 0)), ValueError, "velocity must be finite, and within"),
        (lambda: Body(CUBE, mass=-1), ValueError, "mass must be more than 0"),
        (lambda: Body(CUBE, friction=math.nan), ValueError, "friction must be a finite"),
        (lambda: Body(CUBE, bounce=2), ValueError, "bounce must be from 0 to 1"),
        (lambda: Body(CUBE, fixed=True, velocity=(1, 0, 0)), ValueError, "world.placed"),
        (lambda: Body(CUBE, tag=[1]), TypeError, "tag must be a value that never changes"),
        (lambda: Body(CUBE.move(NAN)), ValueError, "shape must be finite"),
        (lambda: Body([]), ValueError, "shape is empty"),
        (lambda: Body(p3d.sun()), ValueError, "shape is empty"),
        (lambda: Body(BALL.scale(0)), ValueError, "shape is empty"),
        (lambda: Body(p3d.box("red", 1, 0, 0), fixed=True), ValueError, "shape is empty"),
        (lambda: Body(BALL.scale(1e-4)), ValueError, "at least 0.001 across"),
        (lambda: Body("cube"), TypeError, "shape must be a 3D shape"),
        (lambda: Physics([CUBE]), TypeError, "wrap it in Body"),
        (lambda: Physics([], math.nan), ValueError, "gravity must be finite"),
        (lambda: Physics([FLOOR, FLOOR]), ValueError, "'floor' is used twice"),
        (lambda: WORLD.added(Body(CUBE, tag="pivot")), ValueError, "'pivot' is used twice"),
        (lambda: WORLD["crat"], KeyError, "no body has the tag 'crat': did you mean 'crate'"),
        (lambda: WORLD["pivot"], KeyError, "the tag of a joint"),
        (lambda: WORLD.removed(None), KeyError, "no body has the tag None"),
        (lambda: WORLD.touching("x"), KeyError, "no body"),
        (lambda: WORLD.cast(down(), ignore=["x"]), KeyError, "no body"),
        (lambda: WORLD.cast(down(), ignore=([1],)), TypeError, "a value that never changes"),
        (lambda: WORLD.cast(down(), math.nan), ValueError, "within must be"),
        (lambda: WORLD.pushed("crate", NAN), ValueError, "impulse must be finite"),
        (lambda: WORLD.placed("floor", NAN), ValueError, "position must be finite"),
        (lambda: WORLD.after(-1), ValueError, "dt must be from 0 to 600"),
        (lambda: WORLD.driven("pivot", 1), KeyError, "another kind of joint"),
        (lambda: WORLD.joined(Hinge("crate", "x")), KeyError, "no body has the tag 'x'"),
        (lambda: WORLD.joined(Hinge("floor")), ValueError, "needs a body that can move"),
        (lambda: Hinge("a", "a"), ValueError, "second another's"),
        (lambda: Hinge(FLOOR), TypeError, "the tag of a Body"),
        (lambda: Hinge("a", axis=(0, 0, 0)), ValueError, "axis must point somewhere"),
        (lambda: Hinge("a", limits=(9, -9)), ValueError, "limits must be"),
        (lambda: Joint("a"), TypeError, "choose a kind"),
        (lambda: p3d.group3d([Physics([Body(CUBE)])]), TypeError, r"a Physics: call its shape\(\)"),
        (lambda: p3d.group3d([FLOOR]), TypeError, "a Body: put it in a Physics"),
        (lambda: Rope("a"), ValueError, "a point of the world to hang from"),
        (lambda: Spring("a", "b", stiffness=-1), ValueError, "stiffness must be"),
    ],
)
def test_a_mistake_is_named(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()


@pytest.mark.parametrize(
    ("machine", "words"), [("x86_64", "no wheel for this system"), ("arm64", r"\.\[physics\]")]
)
def test_without_rapier_the_error_says_why(monkeypatch, machine, words):
    monkeypatch.setitem(sys.modules, "rapier3d", None)
    monkeypatch.delitem(sys.modules, "p3d_physics._rapier")
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: machine)
    with pytest.raises(p3d.P3dError, match=words):
        Physics([FLOOR])
