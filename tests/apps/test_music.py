import doctest

import numpy as np
import pytest

from p3d.backend import sound_bytes
from p3d_apps import _music
from p3d_apps._music import RATE, Part


def samples(sound):
    data = b"".join(sound_bytes(sound))
    return np.frombuffer(data[data.index(b"data") + 8 :], np.float32)


def strongest(wave):
    return np.fft.rfftfreq(len(wave), 1 / RATE)[np.abs(np.fft.rfft(wave)).argmax()]


def test_the_examples_hold():
    assert doctest.testmod(_music) == (0, 5)


@pytest.mark.parametrize("instrument", [_music.pluck, _music.bell, _music.lead, _music.pad])
@pytest.mark.parametrize(("note", "hertz"), [("A4", 440), ("C4", 261.63), ("F#5", 739.99), ("Bb3", 233.08)])
def test_a_note_has_its_pitch_and_ends_in_silence(instrument, note, hertz):
    wave = samples(_music.jingle(instrument, note, 1))
    assert strongest(wave) == pytest.approx(hertz, rel=0.006)
    assert wave[0] == wave[-1] == 0


def test_a_loop_is_what_its_repeats_would_sound_like():
    notes = "C4+E4 - . G4 "
    loop = samples(_music.tune(120, Part(_music.bell, notes)))
    third = samples(_music.tune(120, Part(_music.bell, notes * 4), loop=False))[2 * RATE : 3 * RATE]
    assert loop / loop.max() == pytest.approx(third / third.max(), abs=1e-4)


def test_a_short_part_repeats():
    long = Part(_music.pad, "C4", beats=4)
    assert _music.tune(120, long, Part(_music.drums, "kick hat")) == _music.tune(
        120, long, Part(_music.drums, "kick hat | " * 4)
    )


def test_noise_keeps_to_its_band():
    power = np.abs(np.fft.rfft(samples(_music.noise(1, 500, 1500, loop=True)))) ** 2
    assert power[300:2500].sum() > 0.9 * power.sum()
