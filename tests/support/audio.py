"""Measuring samples, and recording the speakers of a function of time."""

import subprocess
import wave

import numpy as np

import p3d

RATE = 48_000
CAMERA = p3d.camera((0, 0, 0), (0, 0, -1))


def sounding(speakers):
    return p3d.animation3d(lambda time: (CAMERA, speakers(time)), size=(32, 24))


def read_wav(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (2, 2, RATE)
        return np.frombuffer(file.readframes(file.getnframes()), np.int16).reshape(-1, 2) / 32767


def ffmpeg(*arguments, given=None):
    import imageio_ffmpeg

    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def sine(hertz, seconds, rate=RATE, phase=0.0):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate + phase)


def part(samples, start, end, channel=0):
    return samples[round(start * RATE) : round(end * RATE), channel]


def spectrum(samples):
    """The amplitude at each whole hertz, for at most a second of samples."""
    window = np.blackman(len(samples))
    return np.abs(np.fft.rfft(samples * window, RATE)) * 2 / window.sum()


def hertz(samples):
    return int(spectrum(samples).argmax())


def level(samples):
    """The amplitude of a sine with this power."""
    return float(np.sqrt(2 * np.mean(np.square(samples))))


def largest_step(samples):
    return float(np.abs(np.diff(samples, axis=0)).max())


def sine_step(hertz, amplitude=0.5):
    """The largest step between two samples of a sine. A click is a larger one."""
    return 2 * np.pi * hertz / RATE * amplitude
