"""What a player of a demo hears, and which controls a phone shows."""

import wave

import numpy as np

import p3d
from p3d_build.browser.asked_inputs import watching
from p3d_build.browser.touch_layout import layout


def loudness(app, folder, seconds=0.15):
    """The root mean square of its first moments."""
    p3d.record(folder / "heard.wav", app, seconds=seconds)
    with wave.open(str(folder / "heard.wav")) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
    return float(np.sqrt(np.mean(samples**2)))


def phone_controls(app):
    with watching() as asked:
        p3d.simulate(app, 3, {1: [p3d.KeyDown("z"), p3d.MouseMove(1, 1)]})
    shown = layout(asked, captures_mouse=False)
    return [*shown["sticks"], *(label for _, label in shown["buttons"] + shown["menu"])]
