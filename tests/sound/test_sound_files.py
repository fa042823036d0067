"""Sound files that are read, and the soundtracks that are written."""

import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import p3d
from p3d import speaker, tone
from p3d._cli.main import main
from p3d._formats.wav import wav_header
from support.audio import RATE, ffmpeg, hertz, level, part, read_wav, sine, sounding
from support.plugins import painting

SUFFIXES = ["wav", "ogg", "mp3", "flac"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Two seconds of 400 Hz on the left and 700 Hz on the right, encoded by ffmpeg."""
    folder = tmp_path_factory.mktemp("música")
    samples = np.stack([sine(400, 2, 44_100), sine(700, 2, 44_100)], axis=1).astype(np.float32)
    paths = {suffix: folder / f"a.{suffix}" for suffix in SUFFIXES}
    ffmpeg(*["-f", "f32le", "-ar", "44100", "-ac", "2", "-i", "-"], *paths.values(), given=samples.tobytes())
    return paths


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_plays_in_stereo_from_the_place_that_the_scene_says(heard, files, suffix):
    samples = heard(lambda t: speaker(files[suffix], -1.5), 0.6)
    assert p3d.sound(files[suffix]).seconds == pytest.approx(2, abs=0.01)
    for ear, frequency in enumerate((400, 700)):
        assert np.abs(part(samples, 0.03, 0.45, ear) - sine(frequency, 0.45)[1440:]).max() < 0.06
    assert not part(samples, 0.52, 0.6).any()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_with_no_decoder_a_file_still_has_its_length_and_joins_others(files, tmp_path, monkeypatch, suffix):
    monkeypatch.setitem(sys.modules, "miniaudio", None)
    (path := tmp_path / "copy").write_bytes(data := files[suffix].read_bytes())
    file = p3d.sound(path)
    assert file.seconds == pytest.approx(2, abs=1e-4)
    parts = p3d.backend.sound_parts(file + tone(300, 0.5) + file)
    assert parts == {file: pytest.approx([0, 2.5], abs=1e-4), tone(300, 0.5): pytest.approx([2], abs=1e-4)}
    assert b"".join(p3d.backend.sound_bytes(file)) == data
    for bad in (b"text", data[:20]):
        (path := tmp_path / f"bad{len(bad)}").write_bytes(bad)
        with pytest.raises(p3d.AssetError, match="it is damaged"):
            _ = p3d.sound(path).seconds


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data[:20], lambda data: b"text"]
)
def test_a_damaged_file_is_an_error_that_names_it(files, tmp_path, suffix, damage):
    (path := tmp_path / f"bad.{suffix}").write_bytes(damage(files[suffix].read_bytes()))
    with pytest.raises(p3d.AssetError, match=f"bad.{suffix}: it is damaged"):
        _ = p3d.sound(path).seconds


@pytest.mark.parametrize(
    ("suffix", "change"),
    [
        ("flac", lambda data: b"ID3\3\0\0\0\0\1\2" + bytes(130) + data),
        ("wav", lambda data: b"RIFF" + (len(data) + 36).to_bytes(4, "little") + data[8:]),
    ],
    ids=["tagged", "header counted twice"],
)
def test_a_file_as_some_programs_save_it_sounds_the_same(heard, files, tmp_path, suffix, change):
    (path := tmp_path / f"odd.{suffix}").write_bytes(change(files[suffix].read_bytes()))
    assert np.array_equal(*(heard(lambda t, f=f: speaker(f, -1.9), 0.1) for f in (path, files[suffix])))


@pytest.mark.parametrize(("options", "cause"), [(["-c:a", "libopus"], "is Opus"), (["-ac", 6], "6 channels")])
def test_an_ogg_file_that_would_not_play_right_is_refused_with_the_cause(tmp_path, options, cause):
    ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", *options, path := tmp_path / "a.ogg")
    with pytest.raises(p3d.AssetError, match=cause):
        _ = p3d.sound(path).seconds


def test_a_missing_file_stops_a_recording_but_no_picture(heard, tmp_path, site):
    site.install("flat", painting((1, 2, 3, 255), priority=1))
    with pytest.raises(p3d.AssetError, match=r"gone\.ogg: there is no such file"):
        heard(lambda t: speaker("gone.ogg"), 0.1)
    assert not (tmp_path / "heard.wav").exists()
    assert p3d.render(sounding(lambda t: speaker("gone.ogg"))).getpixel((0, 0))[:3] == (1, 2, 3)


def test_a_recording_does_not_replace_its_own_sound(heard, tmp_path):
    before = heard(lambda t: speaker(tone(500, 0.1)), 0.1)
    with pytest.raises(p3d.AssetError, match="can't be replaced"):
        heard(lambda t: speaker(tmp_path / "heard.wav"), 0.1)
    assert np.array_equal(read_wav(tmp_path / "heard.wav"), before)


def test_the_sample_files_play(heard, shared_data):
    paths = [path for path in (shared_data / "assets/sounds").iterdir() if path.suffix != ".txt"]
    for path in paths:
        theirs = np.frombuffer(ffmpeg("-i", path, "-ar", RATE, "-ac", 2, "-f", "f32le", "-"), np.float32)[::2]
        ours = heard(lambda t, path=path: speaker(path), len(theirs) / RATE)[:, 0]
        assert np.corrcoef(ours, theirs)[0, 1] > 0.97, path
    assert paths


def test_ten_minutes_are_streamed(heard, tmp_path):
    with (path := tmp_path / "long.wav").open("wb") as file:
        file.write(wav_header(600 * 44_100, 2, 44_100))
        file.seek(44 + 4 * 599 * 44_100)
        file.write((sine(500, 1, 44_100).repeat(2) * 32767).astype(np.int16).tobytes())
    tracemalloc.start()
    try:
        samples = heard(lambda t: speaker(path, -560 / 16, pitch=16), 2.5)
        assert tracemalloc.get_traced_memory()[1] < 15e6
    finally:
        tracemalloc.stop()
    assert hertz(part(samples, 2.44, 2.5)) == 8000


def test_an_mp4_has_the_same_sound_at_any_fps_and_on_workers(heard, tmp_path, site):
    site.install("flat", painting((1, 2, 3, 255), priority=1))
    beep, unpicklable = tone(600, 0.3), lambda: None
    app = sounding(lambda t: [speaker(beep, 0.25, key=unpicklable)] * (0.25 <= t < 0.45))
    p3d.record(tmp_path / "a.mp4", app, seconds=1, fps=2)
    with ThreadPoolExecutor(2) as pool:
        p3d.record(tmp_path / "b.mp4", app, seconds=1, fps=2, executor=pool)
    assert (tmp_path / "a.mp4").read_bytes() == (tmp_path / "b.mp4").read_bytes()
    samples = np.frombuffer(ffmpeg("-i", tmp_path / "a.mp4", "-f", "f32le", "-"), np.float32).reshape(-1, 2)
    assert level(samples[:RATE] - heard(app, 1)) < 0.01 < level(samples)
    assert not list(tmp_path.glob(".p3d*"))


def test_the_command_records_a_big_bang(tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import p3d\np3d.big_bang3d(0, on_draw=lambda s, n, t: p3d.speaker(p3d.tone(700, 0.1), 0.2))"
    )
    assert (
        main(["record", str(tmp_path / "noisy.py"), "-o", str(tmp_path / "a.wav"), "--seconds", "0.4"]) == 0
    )
    samples = read_wav(tmp_path / "a.wav")
    assert (len(samples), hertz(part(samples, 0.2, 0.3))) == (19_200, 700)
    assert not part(samples, 0, 0.2).any()
