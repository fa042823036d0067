"""The device's process, which also saves the blocks that it plays, and the time of each, to the file first named."""

import sys
import time

import miniaudio
import numpy as np

from p3d._sound.device_process import serve

if __name__ == "__main__":
    times, blocks, convert = [], [], miniaudio._bytes_from_generator_samples

    def tapped(samples):
        times.append(time.time())
        blocks.append(np.frombuffer(samples, np.float32)[::2])
        return convert(samples)

    miniaudio._bytes_from_generator_samples = tapped
    serve(sys.argv[2])
    np.savez(sys.argv[1], times=times, samples=np.concatenate(blocks))
