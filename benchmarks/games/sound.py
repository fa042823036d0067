"""The share of a core that 64 voices take, beside the plain numpy mixer that a program might write for itself."""

import pickle
import time
from collections.abc import Callable

import numpy as np

import p3d
from benchmarks.timing import print_table
from p3d._sound.device_process import VoicePipe
from p3d._sound.listener import Listener
from p3d_core._sound.mixer import Mixer
from p3d_core._sound.sources import RATE
from p3d_core._sound.track import BLOCK

VOICES, SECONDS = 64, 3
CAMERA = p3d.camera((0, 0, 0), (0, 0, -1))


def main() -> None:
    sounds = [p3d.tone(100 + 7 * k, 1, wave="saw", to=200) for k in range(VOICES)]
    scenes: dict[str, Callable[[int, float], p3d.Shape3d]] = {
        "Steady": lambda k, t: p3d.speaker(sounds[k], loop=True),
        "Each changing its pitch and place": lambda k, t: p3d.speaker(
            sounds[k], loop=True, pitch=1 + t / 9, reach=2
        ).move(k - t, 0, -3),
    }
    rows = []
    for name, scene in scenes.items():
        (hearing, mixing), plain = _ours(scene), _plain()
        rows.append(
            (
                name,
                f"{hearing:.1%}",
                f"{mixing:.1%}",
                f"{hearing + mixing:.1%}",
                f"{plain:.1%}",
                mixing / plain,
            )
        )
    print_table(["64 voices", "Following the scene", "Mixing", "Both", "Plain numpy", "Mixing / plain"], rows)


def _ours(scene: Callable[[int, float], p3d.Shape3d]) -> tuple[float, float]:
    """CPU seconds for each second of sound: to find the voices and pass them to the mixer, and to mix."""
    listener, mixer, hearing, mixing = Listener(), Mixer(live=True), 0.0, 0.0
    game, device = VoicePipe(), VoicePipe()
    for step in range(60 * SECONDS):
        now = step / 60
        views = [p3d.View(CAMERA, p3d.whole, [scene(k, now) for k in range(VOICES)])]
        started = time.process_time()
        message = pickle.dumps(game.pack(listener.hear(views, now)))
        mixer.play(device.unpack(pickle.loads(message)), now)
        hearing += time.process_time() - started
        # Each page is made once, however long the sound then plays.
        for track, number in mixer.missing(1):
            track.load(number)
        started = time.process_time()
        while mixer.time < now + 1 / 60:
            mixer.mix()
        mixing += time.process_time() - started
    return hearing / SECONDS, mixing / SECONDS


def _plain() -> float:
    """Linear interpolation and a stereo gain for each voice, with no glide and no limiter."""
    samples, ticks, gains = (
        np.sin(np.arange(RATE, dtype=np.float32)),
        np.arange(BLOCK),
        np.ones(2, np.float32),
    )
    started = time.process_time()
    for block in range(SECONDS * RATE // BLOCK):
        out = np.zeros((BLOCK, 2), np.float32)
        for voice in range(VOICES):
            places = block + ticks * (1 + voice / 50)
            whole = places.astype(np.intp)
            first, second = samples.take(whole), samples.take(whole + 1)
            out += (first + (second - first) * (places - whole).astype(np.float32))[:, None] * gains
    return (time.process_time() - started) / SECONDS
