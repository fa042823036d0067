"""Stretching a HUD image, with and without Pillow."""

import numpy as np
import pytest
from PIL import Image

from p3d._assets import resizing


def premultiplied(pixels):
    return np.dstack([pixels[..., :3] * (pixels[..., 3:] / 255), pixels[..., 3]])


@pytest.mark.parametrize("size", [(7, 5), (23, 40), (31, 17), (100, 90), (1, 1)])
def test_with_no_pillow_an_image_is_smoothed_as_pillow_does_it(monkeypatch, size):
    monkeypatch.setattr(resizing, "_HAS_PILLOW", False)
    pixels = np.random.default_rng(3).integers(0, 256, (17, 30, 4), np.uint8)
    expected = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR))
    left, top = size[0] // 3, size[1] // 4
    found = resizing.resized(pixels, *size, (left, top, *size), True)
    assert np.abs(premultiplied(found) - premultiplied(expected[top:, left:])).max() < 2.5


def test_a_sharp_image_repeats_each_pixel():
    pixels = np.random.default_rng(3).integers(0, 256, (4, 5, 4), np.uint8)
    assert (
        resizing.resized(pixels, 15, 8, (1, 2, 14, 8), False) == pixels.repeat(2, 0).repeat(3, 1)[2:, 1:14]
    ).all()
