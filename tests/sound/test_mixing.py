"""What speakers sound like, measured in recordings."""

import copy
import pickle

import numpy as np
import pytest

import p3d
from p3d import speaker, tone
from support.audio import CAMERA, RATE, hertz, largest_step, level, part, sine, sine_step, spectrum


def test_a_sound_starts_at_its_exact_sample_and_keeps_its_samples(heard):
    random = np.random.default_rng(1)
    noise = random.uniform(-0.9, 0.9, (300, 2))
    sound, starts = p3d.sound(noise, rate=RATE), 2000 * np.arange(10) + random.integers(0, 1500, 10)
    expected = np.zeros((RATE // 2, 2))
    for start in starts:
        expected[start : start + 300] = noise
    samples = heard(lambda t: [speaker(sound, at) for at in starts / RATE if at <= t], 0.5)
    assert np.abs(samples - expected).max() < 1e-4


def test_a_key_sounds_once_at_the_time_of_its_step(heard):
    def update(computer, since):
        return computer.time if "space" in computer.keyboard.pressed else since

    click = p3d.sound([1.0] + [0.0] * 99, rate=RATE)
    app = p3d.game3d(lambda c, since: (CAMERA, speaker(click, since)), update, float("-inf"))
    samples = heard(app, 0.5, events={7: [p3d.KeyDown("space"), p3d.KeyUp("space")]})
    assert np.flatnonzero(samples[:, 0]).tolist() == [7 * 800]


@pytest.mark.parametrize(
    ("wave", "second", "third"),
    [("sine", 0, 0), ("square", 0, 1 / 3), ("triangle", 0, 1 / 9), ("saw", 1 / 2, 1 / 3)],
)
def test_a_wave_has_the_harmonics_of_its_fourier_series(heard, wave, second, third):
    samples = heard(lambda t: speaker(tone("A4", 0.2, wave=wave)), 0.25)
    found = spectrum(part(samples, 0.01, 0.19))
    assert found[[880, 1320]] / found[440] == pytest.approx([second, third], abs=0.01)
    assert np.abs(samples[[0, 1, 9598, 9599]]).max() < 1e-3


def test_notes_follow_each_other_and_sound_together(heard):
    tune = sum([tone("C4", 0.2), tone(0, 0.1), tone("F#5", 0.2) & tone("Bb3", 0.1), tone(400, 0.4, to=1600)])
    samples = heard(lambda t: speaker(tune), 1)
    assert tune.seconds == pytest.approx(0.9)
    assert hertz(part(samples, 0, 0.2)) == 262
    assert not part(samples, 0.2, 0.3).any()
    assert spectrum(part(samples, 0.3, 0.4))[[740, 233]] == pytest.approx(0.5, abs=0.02)
    assert hertz(part(samples, 0.69, 0.71)) == pytest.approx(800, abs=10)
    assert pickle.loads(pickle.dumps(tune)) == copy.deepcopy(tune) == tune


def test_low_noise_is_duller_than_high_noise(heard):
    low, high = (
        spectrum(heard(lambda t, f=f: speaker(tone(f, 0.2, wave="noise")), 0.2)[:, 0]) for f in (30, 3000)
    )
    assert level(low[10_000:]) < 0.1 * level(low[:500])
    assert level(high[10_000:]) == pytest.approx(level(high[:5000]), rel=0.15)


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100, 96_000, 12_345.6])
def test_any_rate_is_resampled_cleanly_across_pages(heard, rate):
    sound = p3d.sound(sine(1000, 0.9, rate), rate=rate)
    samples = heard(lambda t: speaker(sound), 0.8)
    assert np.abs(samples[:, 0] - sine(1000, 0.8))[200:-200].max() < 1e-3


@pytest.mark.parametrize(
    "speakers",
    [
        lambda t, s: speaker(s, 0.05),
        lambda t, s: speaker(s, loop=True),
        lambda t, s: [speaker(s, loop=True)] * (0.11 < t < 0.2),
        lambda t, s: speaker(s, loop=True, volume=round(t * 20) % 2),
        lambda t, s: speaker(s, loop=True, pitch=round(t * 10) % 3 / 2),
        lambda t, s: speaker(s, loop=True, reach=9).move_x(round(t * 20) % 2 * 4 - 2),
        lambda t, s: speaker(s, round(t * 20) // 2 / 10, volume=0.5),
    ],
    ids=["ends", "seam", "leaving", "volume", "pitch", "place", "restart"],
)
def test_nothing_clicks(heard, speakers):
    abrupt = p3d.sound(sine(100, 0.1234, phase=np.pi / 2), rate=RATE)
    samples = heard(lambda t: speakers(t, abrupt), 0.4)
    assert np.abs(samples).max() > 0.24
    assert largest_step(samples) < 2 * sine_step(100)


@pytest.mark.parametrize(
    "sound",
    [
        p3d.sound(sine(500, 0.102, 44_100)[:4410], rate=44_100),
        p3d.sound(sine(500, 0.002), rate=RATE),
        tone(500, 0.0333),
    ],
)
def test_a_seamless_loop_or_a_steady_tone_is_held_unbroken(heard, sound):
    samples = heard(lambda t: speaker(sound, loop=True), 0.8)
    assert np.abs(samples[:, 0] - sine(500, 0.8))[200:-200].max() < 1e-3


def test_volume_scales_and_pitch_speeds_up(heard):
    samples = heard(lambda t: speaker(tone(300, 0.4), volume=0.5, pitch=2), 0.3)
    assert (hertz(part(samples, 0, 0.2)), level(part(samples, 0.05, 0.15))) == pytest.approx(
        (600, 0.25), rel=0.01
    )
    assert not part(samples, 0.2, 0.3).any()


def test_a_loud_mix_is_turned_down_and_not_clipped(heard):
    samples = heard(lambda t: [speaker(tone(250, 1), loop=True)] * 40, 0.3)
    found = spectrum(part(samples, 0.1, 0.28))
    assert found[250] == pytest.approx(1, abs=0.02)
    assert found[400:].max() < 1e-3
    assert (np.abs(samples) > 0.9999).mean() < 0.03


@pytest.mark.parametrize(
    ("place", "ears"),
    [((0, 0, -1), (1, 1)), ((0, 0, 8), (0.25, 0.25)), ((4, 0, 0), (0, 0.5)), ((-1, 0, 0), (1, 0))],
)
@pytest.mark.parametrize("wrap", [p3d.group3d, p3d.cached3d, lambda shape: p3d.instances(shape, [(0, 0, 0)])])
def test_a_speaker_is_heard_from_its_place(heard, wrap, place, ears):
    shape = wrap(speaker(tone(500, 1), reach=2)).move(*place)
    samples = heard(lambda t: shape, 0.05)
    assert [2 * level(part(samples, 0.01, 0.04, ear)) for ear in (0, 1)] == pytest.approx(ears, abs=0.01)


def test_a_split_screen_plays_it_once_as_the_nearest_camera_hears_it(heard):
    world = [speaker(tone(500, 1), reach=1).move_z(-8), speaker(tone(900, 1), volume=0.5)]
    cameras = [CAMERA, p3d.camera((0, 0, -6), (0, 0, -7))]
    views = [p3d.View(camera, area, world) for camera, area in zip(cameras, p3d.split(2), strict=True)]
    samples = heard(p3d.split3d(lambda c, m: views, lambda c, m: m, 0), 0.1)
    assert spectrum(samples[:, 0])[[500, 900]] == pytest.approx(0.25, abs=0.01)


def test_a_key_keeps_a_voice_when_an_earlier_one_leaves(heard):
    def cars(t):
        return [speaker(tone(400, 1), loop=True, pitch=k, key=k) for k in (1, 2) if k == 2 or t < 0.1]

    samples = heard(cars, 0.3)
    assert np.abs(part(samples, 0.11, 0.29) - sine(800, 0.3)[5280:13_920]).max() < 1e-3


def test_past_the_limit_the_loudest_play(heard):
    crowd = [speaker(tone(300, 1), volume=0.001)] * 200 + [speaker(tone(900, 1), volume=0.5)]
    found = spectrum(heard(lambda t: crowd, 0.1)[:, 0])
    assert found[[300, 900]] == pytest.approx([127 * 0.0005, 0.25], rel=0.02)


def test_a_speaker_that_appears_too_late_warns_once_but_one_that_comes_back_does_not(heard):
    with pytest.warns(p3d.P3dWarning, match="since=") as caught:
        assert not heard(lambda t: [speaker(tone(500, 0.05))] * (round(t * 10) % 2 * (t > 0.1)), 0.6).any()
    assert len(caught) == 1
    assert heard(lambda t: [speaker(tone(500, 0.05))] * (t < 0.1 or t > 0.2), 0.3).any()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: tone("H4", 1), "a note such as"),
        (lambda: tone(440, 0), "seconds must be more"),
        (lambda: tone(440, 1, wave="sin"), "wave must be one of"),
        (lambda: p3d.sound([0.1]), "rate=44100"),
        (lambda: p3d.sound(np.int16([-32768]), rate=8000), "from -1 to 1, got 32768"),
        (lambda: p3d.sound([0, np.nan], rate=8000), "got nan"),
        (lambda: p3d.sound(np.zeros((2, 9)), rate=8000), r"\(N, 2\)"),
        (lambda: speaker(np.zeros(9)), "p3d.sound"),
        (lambda: speaker("a.wav", True), "since must be a time"),
        (lambda: speaker("a.wav", volume=-1), "volume must be 0 or more"),
        (lambda: speaker("a.wav", key=[]), "key must be hashable"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()
