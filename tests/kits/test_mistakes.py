"""A wrong argument is named where it is given, not steps later."""

from math import nan

import pytest

from p3d_kits import Box, BoxWorld, Character, Chase, Follow, Particles, cockpit_camera

HERE, EMPTY = (0, 0, 0), BoxWorld([])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Character("123"), "position must be three numbers"),
        (lambda: Character(HERE, yaw=nan), "yaw must be finite"),
        (lambda: Character(HERE, gravity=-20), "gravity must be 0 or more"),
        (lambda: Character(HERE, jump_height=-1), "jump_height"),
        (lambda: Character(HERE).moved(EMPTY, -1), "dt must be 0 or more"),
        (lambda: Character(HERE).moved(EMPTY, 1, forward=nan), "forward"),
        (lambda: Character(HERE).moved([Box(HERE, HERE)], 1), "world must be a BoxWorld"),
        (lambda: Chase().camera([]), "world must be a BoxWorld"),
        (lambda: Chase(lag=-1), "Chase: lag"),
        (lambda: Follow().after(HERE, nan), "dt must be finite"),
        (lambda: cockpit_camera(HERE, HERE), "forward must be a direction"),
        (lambda: Particles(1, gravity=(0, -9, 0)), "gravity must be a number"),
        (lambda: Particles(1, size=(1, nan)), "size must be finite"),
        (lambda: Particles(1, lifetime="1"), "lifetime must be a number"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()
