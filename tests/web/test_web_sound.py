"""The samples that reach a browser's speakers."""

import json

import numpy as np
import pytest

import p3d
from p3d._formats.wav import wav_header
from support.audio import hertz, level, sine, sounding, spectrum
from support.display import wait_for
from support.pages import TAP, serving

pytestmark = pytest.mark.slow

GAME = """
import p3d
HUM, SHORT = p3d.tone(500, 1), p3d.sound("short.wav")
SCENES = {
    "a": p3d.speaker(HUM, loop=True, pitch=2, reach=1).move_x(2),
    "b": p3d.speaker("short.wav", loop=True),
    "c": p3d.speaker("long.wav", -30),
    "e": p3d.speaker((SHORT & SHORT & p3d.tone(0, 1)) & (p3d.tone(0, 0.5) + (SHORT & SHORT)), loop=True, volume=0.25),
    "d": [p3d.speaker(HUM, loop=True, key="crowd")] * 20,
}
def view(computer, key):
    return p3d.camera((0, 0, 0), (0, 0, -1)), SCENES.get(key, p3d.speaker(HUM, loop=True))
def update(computer, key):
    return min(computer.keyboard.pressed, default=key)
p3d.run_app3d(p3d.game3d(view, update, ""), backend="web")
"""


def tapped(page):
    page.add_init_script(TAP)


def expect(page, frequency, levels, tolerance=0.015):
    """Waits until the ears hear a sine at these amplitudes, and returns its samples."""

    def matching():
        ears = np.array(json.loads(page.evaluate("latest()")))
        right = len(ears) and [level(ear) for ear in ears] == pytest.approx(levels, abs=tolerance)
        return (
            [ears] if right and (not frequency or hertz(ears[1]) == pytest.approx(frequency, abs=2)) else None
        )

    return wait_for(matching, f"{frequency} Hz at {levels}")[0]


def write_wav(path, samples, rate):
    path.write_bytes(wav_header(len(samples), 1, rate) + (samples * 32767).astype(np.int16).tobytes())


def test_a_live_page_plays_tones_files_and_long_music_and_is_silent_in_a_pause(visit, tmp_path):
    write_wav(tmp_path / "short.wav", sine(700, 0.5, 22_050), 22_050)
    write_wav(tmp_path / "long.wav", np.concatenate([sine(200, 30, 8000), sine(300, 170, 8000)]), 8000)
    with serving(tmp_path, "-c", GAME) as program:
        page = visit(program.address, (64, 48), tapped)
        page.locator("#unmute").wait_for(state="attached")
        page.keyboard.press("z")
        expect(page, 500, [0.5, 0.5])
        for key, frequency, levels in [
            ("a", 1000, [0, 0.25]),
            ("b", 700, [0.5, 0.5]),
            ("c", 300, [0.5, 0.5]),
            ("e", 700, [0.25, 0.25]),
        ]:
            page.keyboard.press(key)
            expect(page, frequency, levels)
        page.keyboard.press("d")
        crowd = expect(page, 500, [0.9, 0.9], 0.1)[0]
        assert spectrum(crowd)[900:].max() < 0.02
        page.keyboard.press("F8")
        expect(page, None, [0, 0], 1e-4)
        assert program.output("err") == ""


def test_a_saved_clip_plays_its_soundtrack_until_it_is_paused_or_muted(visit, tmp_path):
    app = sounding(lambda t: p3d.speaker(p3d.tone(600, 1), loop=True, reach=1).move_x(2))
    p3d.record(tmp_path / "clip.html", app, seconds=1, fps=4)
    page = visit(tmp_path / "clip.html", (400, 100), tapped)
    for name in ("Pause", "Play"):
        page.get_by_role("button", name=name).click()
    expect(page, 600, [0, 0.25])
    for name, levels in [("Mute", [0, 0]), ("Sound", [0, 0.25]), ("Pause", [0, 0])]:
        page.get_by_role("button", name=name).click()
        expect(page, None, levels)
