"""Sound in a window: the voices that the game loop hands out, and the samples that reach a null device."""

import ctypes
import sys
import time
import warnings
from pathlib import Path

import miniaudio
import numpy as np
import pytest

import p3d
from p3d import speaker, tone
from p3d._runner import loop
from p3d._runner.timeline import ReplayOptions
from p3d._sound import device, device_process
from p3d_core._sound.limiter import DELAY
from p3d_core._sound.mixer import Mixer
from p3d_core._sound.voice import Voice
from support.audio import CAMERA, RATE, ffmpeg, hertz, largest_step, level, sine_step, sounding
from support.scripted import Window, change, tap


class Loud(Window):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.heard = []

    def play_sound(self, voices, time):
        self.heard.append((time, list(voices)))


def test_a_pause_is_silent_and_after_a_rewind_each_voice_is_where_the_scene_says(run):
    def view(computer, model):
        return CAMERA, [
            speaker(tone(300, 9, to=600)),
            *[speaker(tone(900, 1), 0.45)] * (computer.time > 0.45),
        ]

    window = Loud({30: tap("f8"), **{k: tap("left") for k in range(32, 42)}, 44: tap("f8")})
    run(p3d.game3d(view, lambda c, m: m, 0), window, 46, replay_options=ReplayOptions(rewind=True))
    (_, before), (resumed, [music]) = window.heard[30], window.heard[-1]
    assert len(before) == 2
    assert not any(voices for _, voices in window.heard[31:-1])
    assert music.position == resumed == pytest.approx(21 / 60)
    assert music.number not in [voice.number for voice in before]


def test_a_reload_takes_up_a_file_that_was_saved(run, heard, tmp_path):
    class Watcher:
        failure = None

        def reloaded(self, state):
            if state.computer.step == 3:
                heard(lambda t: [], 0.5)
                return state if len(window.frames) == 4 else None
            return None

    heard(lambda t: [], 0.25)
    run(sounding(lambda t: speaker(tmp_path / "heard.wav")), window := Loud(), 7, watcher=Watcher())
    [first], (now, [last]) = window.heard[0][1], window.heard[-1]
    assert (first.seconds, last.seconds, last.position) == pytest.approx((0.25, 0.5, now))
    assert first.sound != last.sound


def test_a_minimised_window_still_sounds(run):
    window = Loud({2: change(density=0)})
    run(sounding(lambda t: speaker(tone(300, 1), 0.1 if t >= 0.1 else None)), window, 10)
    assert (len(window.frames), len(window.heard[-1][1])) == (3, 1)


def test_with_no_device_it_is_quiet_and_a_missing_file_is_one_warning(run, capfd):
    with pytest.warns(p3d.P3dWarning, match=r"gone\.wav") as caught:
        run(sounding(lambda t: [speaker("gone.wav"), speaker(tone(300, 1), volume=0)]), window := Window(), 5)
    assert (len(caught), len(window.frames), capfd.readouterr()) == (1, 5, ("", ""))


def test_with_no_miniaudio_a_page_still_gets_files_and_a_desktop_gets_advice(
    run, heard, tmp_path, monkeypatch
):
    heard(lambda t: [], 0.1)
    monkeypatch.setitem(sys.modules, "miniaudio", None)
    app = sounding(lambda t: speaker(tmp_path / "heard.wav"))
    run(app, window := Loud(), 2)
    [voice] = window.heard[-1][1]
    assert b"".join(p3d.backend.sound_bytes(voice.sound)) == (tmp_path / "heard.wav").read_bytes()
    with pytest.warns(p3d.P3dWarning, match="the extra `sound`") as caught:
        run(app, Window(), 3)
    assert len(caught) == 1


def test_sounds_that_are_placed_ahead_keep_their_rhythm_when_frames_jitter():
    click = p3d.sound([1.0] + [0.0] * 9, rate=RATE)
    voices = [Voice(k, click, click.seconds, 0.1 * k, 0, 1, 1, 1, False, False) for k in range(1, 5)]
    mixer, blocks, random = Mixer(live=True), [], np.random.default_rng(2)
    for block in range(50):
        mixer.play(voices, block / 100 + random.uniform(-0.02, 0.02))
        for track, number in mixer.missing(1):
            track.load(number)
        blocks.append(mixer.mix())
    assert (np.flatnonzero(np.concatenate(blocks)[:, 0]) - DELAY).tolist() == [4800, 9600, 14_400, 19_200]


@pytest.fixture
def null_device(monkeypatch):
    """The blocks that miniaudio's null device is given, each with the time at which it was ready."""
    blocks, convert = [], miniaudio._bytes_from_generator_samples

    def tapped(samples):
        blocks.append((time.perf_counter(), np.frombuffer(samples, np.float32).reshape(-1, 2)))
        return convert(samples)

    monkeypatch.setattr(device, "_backends", lambda _: [miniaudio.Backend.NULL])
    monkeypatch.setattr(miniaudio, "_bytes_from_generator_samples", tapped)
    return blocks


def test_a_frozen_program_plays_on_through_a_slow_frame_and_fades_at_the_end(null_device, monkeypatch):
    def view(time_):
        # Python stays busy until the device has taken 100 ms.
        end, give_up = len(null_device) + 10 * (time_ > 0.1), time.monotonic() + 20
        while len(null_device) < end:
            assert time.monotonic() < give_up
        return CAMERA, speaker(tone(500, 1), loop=True)

    monkeypatch.setattr(sys, "frozen", True, raising=False)
    interval = sys.getswitchinterval()
    monkeypatch.setattr(loop, "open_window", Window().open)
    loop.run_window(p3d.animation3d(view), frames=11)
    samples = np.concatenate([block for _, block in null_device])[:, 0]
    first, last = np.flatnonzero(samples)[[0, -1]]
    held = samples[first + 1440 : last - 1440]
    assert (hertz(held[:RATE]), len(held) > 0.3 * RATE) == (500, True)
    assert min(map(level, held[: len(held) // 96 * 96].reshape(-1, 96))) > 0.49
    assert largest_step(samples) < 1.05 * sine_step(500)
    assert sys.getswitchinterval() == pytest.approx(interval)


@pytest.fixture
def tapped_process(null_device, monkeypatch, tmp_path):
    """Gives the times of the blocks, and the left samples, that the device's process has played."""
    script = Path(__file__).parents[1] / "support/tapped_device.py"
    monkeypatch.setattr(device_process, "_ARGUMENTS", ["-P", str(script), str(tmp_path / "tap.npz")])
    monkeypatch.setattr(device_process, "_PATIENCE_SECONDS", 20)

    def played():
        with np.load(tmp_path / "tap.npz") as saved:
            return saved["times"], saved["samples"]

    return played


def test_the_device_plays_on_through_a_call_that_holds_the_gil(tapped_process, null_device, monkeypatch):
    marks = []

    def view(time_):
        if time_ > 0.05 and not marks:
            marks.append(time.time())
            # A function of a PyDLL keeps the GIL.
            if sys.platform == "win32":
                ctypes.PyDLL("kernel32").Sleep(300)
            else:
                ctypes.PyDLL(None).usleep(300_000)
        return CAMERA, speaker(tone(500, 1), loop=True)

    monkeypatch.setattr(loop, "open_window", Window().open)
    loop.run_window(p3d.animation3d(view), frames=8)
    times, samples = tapped_process()
    assert np.count_nonzero((times > marks[0] + 0.05) & (times < marks[0] + 0.25)) > 5
    assert (hertz(samples[:RATE]), samples[-1]) == (500, 0)
    assert largest_step(samples) < 1.05 * sine_step(500)
    assert not any(block.any() for _, block in null_device)


def test_the_game_plays_the_voices_that_its_process_is_not_there_for(null_device):
    def heard_locally(*voices):
        output.play_sound(voices, 1)
        return output._local._mixer._known

    early, late = (Voice(k, tone(500, 9), 9, 0, 1, 1, 1, 1, False, False) for k in (1, 2))
    output = device_process.DeviceProcess(device.open_device())
    try:
        assert heard_locally(early) == {1}
        assert output._answered.wait(20)
        assert heard_locally(early, late) == {1}
        output._process.kill()
        output._process.wait()
        assert heard_locally(early, late) == {1, 2}
    finally:
        output.close()


def test_music_that_turns_out_to_be_cut_short_is_one_warning(null_device, monkeypatch, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=30:r=8000", path := tmp_path / "cut.mp3")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    monkeypatch.setattr(loop, "open_window", Window().open)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        scene = CAMERA, speaker(path, -14.5)
        # The model counts the steps since the warning.
        app = p3d.game3d(lambda c, m: scene, lambda c, m: m + bool(caught), 0, stop=lambda m: m > 8)
        loop.run_window(app, frames=1200)
    assert ["cut.mp3: it is damaged" in str(each.message) for each in caught] == [True]
