"""A window during `show_wait`: it says why, takes events, and can be closed."""

import numpy as np
import pytest

import p3d
from p3d.backend import show_wait
from support import scripted
from support.scripted import CAMERA, CUBE, change

ACCENT = (0xFC, 0xAF, 0x3E, 255)


class Window(scripted.Window):
    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.pictures = []

    def show_pixels(self, pixels):
        self.pictures.append(pixels)


def waiting_game(*waits, at=0):
    """Its model is the keys of each step, and its view waits after so many steps."""

    def view(computer, log):
        for message, done in waits if len(log) == at else ():
            show_wait(message, done)
        return CAMERA, CUBE

    return p3d.game3d(view, lambda computer, log: [*log, computer.keyboard.keys], [], size=(800, 300))


@pytest.mark.parametrize("density", [1, 2])
def test_it_shows_the_message_and_a_bar_that_fills(run, density):
    window = Window(density=density)
    run(waiting_game(("Compiling", 0.25), ("Compiling", 0.75), ("", 0.75)), window, frames=1)
    assert {each.shape for each in window.pictures} == {(300 * density, 800 * density, 4)}
    quarter, most, _ = ((each == ACCENT).all(axis=2).any(axis=0).sum() for each in window.pictures)
    assert most == pytest.approx(3 * quarter, rel=0.03) and quarter > 100 * density
    assert [bool(np.any(each[..., 2] > 200)) for each in window.pictures] == [True, True, False]
    assert len(window.frames) == 1


def test_a_key_that_is_pressed_meanwhile_reaches_the_game(run):
    window = Window({0: [p3d.KeyDown("a")]})
    log = run(waiting_game(("Compiling", 0)), window, frames=3)
    assert ["a" in keys for keys in log] == [True, True]


def test_closing_the_window_ends_the_wait_and_returns_the_model(run):
    window = Window({4: change(closed=True)})
    log = run(waiting_game(*[("Compiling", 0)] * 50, at=2), window)
    assert (len(log), len(window.pictures)) == (2, 2)


def test_the_window_may_be_minimised_meanwhile(run):
    window = Window({0: change(size=(0, 0)), 2: change(size=(800, 300))})
    run(waiting_game(("Compiling", 0)), window, frames=3)
    assert (window.pictures, [frame.size for frame in window.frames]) == ([], [(800, 300)])
