import struct
import sys

import numpy as np
import OpenEXR
import pytest

import p3d
from p3d._assets.loading import LoadedAssets
from p3d._formats.exr import decode_exr

RADIANCE = np.arange(24, dtype="f4").reshape(2, 4, 3) * 100


@pytest.fixture
def encoded(tmp_path):
    def encoded(channels, **header):
        planes = {name: np.ascontiguousarray(pixels) for name, pixels in channels.items()}
        OpenEXR.File({"type": OpenEXR.scanlineimage, **header}, planes).write(str(tmp_path / "a.exr"))
        return (tmp_path / "a.exr").read_bytes()

    return encoded


@pytest.mark.parametrize("compression", ["NO", "ZIP", "PIZ"])
@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_radiance_comes_back_as_it_was_stored(encoded, compression, dtype):
    data = encoded(
        {"RGB": RADIANCE.astype(dtype)}, compression=getattr(OpenEXR, f"{compression}_COMPRESSION")
    )
    found = decode_exr(data, "a.exr")
    assert found.dtype == np.float32
    assert np.array_equal(found, RADIANCE)


def test_gray_and_the_main_layer_of_a_render_are_read(encoded):
    assert np.array_equal(decode_exr(encoded({"Y": RADIANCE[..., 0]}), "a"), RADIANCE[..., [0, 0, 0]])
    layers = {
        f"View.{layer}.{name}": RADIANCE[..., k] * factor
        for layer, factor in (("Albedo", 0), ("Combined", 1))
        for k, name in enumerate("RGB")
    }
    assert np.array_equal(decode_exr(encoded(layers), "a"), RADIANCE)


def test_an_overflowed_sun_is_the_brightest_that_is_finite(encoded):
    pixels = np.array([[(np.inf, np.nan, -1), (500, 1, 2)]], "f2")
    assert decode_exr(encoded({"RGB": pixels}), "a").tolist() == [[[500, 0, 0], [500, 1, 2]]]


def test_other_primaries_are_converted(encoded):
    rec_2020 = (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329)
    # The red of Rec. 709 in Rec. 2020, from ITU-R BT.2087.
    data = encoded({"RGB": np.array([[(0.6274, 0.0691, 0.0164)]], "f4")}, chromaticities=rec_2020)
    assert decode_exr(data, "a")[0, 0] == pytest.approx((1, 0, 0), abs=1e-3)


def test_a_file_that_is_cut_anywhere_is_an_error(encoded):
    data = encoded({"RGB": RADIANCE})
    for length in range(0, len(data), 13):
        with pytest.raises(p3d.AssetError, match=r"a\.exr: it is damaged or cut short"):
            decode_exr(data[:length], "a.exr")


def test_a_size_past_the_limit_is_refused_from_the_header(encoded):
    data = encoded({"RGB": RADIANCE}).replace(
        struct.pack("<4i", 0, 0, 3, 1), struct.pack("<4i", 0, 0, 10**7, 9)
    )
    with pytest.raises(p3d.LimitExceeded, match="8,192"):
        decode_exr(data, "a.exr")


def test_without_the_extra_the_error_gives_the_command(encoded, monkeypatch):
    data = encoded({"RGB": RADIANCE})
    monkeypatch.setitem(sys.modules, "OpenEXR", None)
    with pytest.raises(p3d.AssetError, match=r'pip install "\.\[formats\]"'):
        decode_exr(data, "a.exr")


def test_a_file_is_a_panorama_of_its_radiance(encoded, tmp_path):
    encoded({"RGB": RADIANCE})
    assert np.array_equal(LoadedAssets().panorama(p3d.texture(tmp_path / "a.exr")).pixels, RADIANCE)
