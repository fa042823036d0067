"""Panoramas from files."""

import io
import itertools

import numpy as np
import png
import pytest
from PIL import Image

import p3d
from p3d._assets.loading import LoadedAssets
from p3d._formats.panoramas import decode_radiance
from p3d._output.scene_pickle import ScenePickler
from p3d._system import file_tracking
from p3d.backend.conformance._gltf_formula import decoded

CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
RGBE = np.random.default_rng(0).integers(120, 140, (3, 5, 4), np.uint8).repeat([1, 200, 2, 1, 1], axis=1)
RADIANCE = (RGBE[..., :3] + 0.5) / 256 * 2.0 ** (RGBE[..., 3:] - 128.0)


def by_channel(line):
    data = bytes([2, 2, 0, len(line)])
    for channel in line.T.tolist():
        for value, run in itertools.groupby(channel):
            count = len(list(run))
            while count:
                part = min(count, 127)
                data += bytes([128 + part, value] if part > 2 else [part, *[value] * part])
                count -= part
    return data


def by_pixel(line):
    runs = ((pixel, len(list(run))) for pixel, run in itertools.groupby(line.tolist()))
    return b"".join(bytes(pixel + [1, 1, 1, count - 1] * (count > 1)) for pixel, count in runs)


def hdr(rgbe=RGBE, encode=by_channel, axes=("-Y", "+X"), header="#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n"):
    size = f"{axes[0]} {rgbe.shape[0]} {axes[1]} {rgbe.shape[1]}"
    return f"{header}\n{size}\n".encode() + b"".join(map(encode, rgbe))


@pytest.mark.parametrize(
    "data",
    [
        hdr(),
        hdr(encode=np.ndarray.tobytes),
        hdr(encode=by_pixel),
        hdr(RGBE[::-1], axes=("+Y", "+X")),
        hdr(RGBE[:, ::-1], axes=("-Y", "-X")),
        hdr(RGBE[::-1].swapaxes(0, 1), np.ndarray.tobytes, ("+X", "+Y")),
        hdr(header="#?RGBE\r\n# é\r\nGAMMA=1\r\n\r"),
        hdr(RGBE + np.uint8([0, 0, 0, 3]), header="#?RADIANCE\nEXPOSURE=2\nEXPOSURE= 4e0\n"),
    ],
    ids=["runs", "flat", "old runs", "upside down", "mirrored", "by columns", "untidy header", "exposed"],
)
def test_an_hdr_file_gives_its_radiance_in_every_layout(data):
    np.testing.assert_allclose(decode_radiance(data, "sky.hdr"), RADIANCE, 1e-6)


def test_an_hdr_file_in_xyz_is_brought_to_rgb_and_the_exponent_0_is_black():
    data = hdr(
        np.uint8([[(190, 200, 217, 128), (9, 9, 9, 0)]]),
        by_pixel,
        header="#?RADIANCE\nFORMAT=32-bit_rle_xyze\n",
    )
    np.testing.assert_allclose(decode_radiance(data, "sky.hdr"), [[[200.5 / 256] * 3, [0] * 3]], 0.005)


@pytest.mark.parametrize("encode", [by_channel, by_pixel])
def test_a_cut_or_damaged_hdr_file_is_an_asset_error(encode):
    data, rng = hdr(encode=encode), np.random.default_rng(0)
    for end in range(len(data)):
        with pytest.raises(p3d.AssetError, match=r"sky\.hdr"):
            decode_radiance(data[:end], "sky.hdr")
    for at in range(len(data)):
        try:
            pixels = decode_radiance(data[:at] + rng.bytes(1) + data[at + 1 :], "sky.hdr")
        except p3d.AssetError:
            continue
        assert np.isfinite(pixels).all()


def test_a_huge_hdr_file_is_refused_from_its_header():
    with pytest.raises(p3d.LimitExceeded, match="8,192"):
        decode_radiance(b"#?RADIANCE\n\n-Y 90000 +X 180000\n", "sky.hdr")


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_png_keeps_its_16_bits(channels):
    levels, file = np.random.default_rng(0).integers(0, 2**16, (4, 8, channels)), io.BytesIO()
    writer = png.Writer(8, 4, greyscale=channels == 1, alpha=channels == 4, bitdepth=16)
    writer.write(file, levels.reshape(4, -1).tolist())
    expected = decoded(levels[..., :3] / 257) + np.zeros(3)
    np.testing.assert_allclose(decode_radiance(file.getvalue(), "sky.png"), expected, 1e-6)


def test_any_image_is_decoded_from_srgb(tmp_path):
    image = Image.new("RGB", (4, 2), (10, 128, 255))
    image.save(tmp_path / "sky.bmp")
    for source in (image, tmp_path / "sky.bmp"):
        pixels = LoadedAssets().panorama(p3d.texture(source)).pixels
        assert pixels[0, 0] == pytest.approx(decoded((10, 128, 255)))


def test_a_file_is_watched_and_read_once_until_it_changes(tmp_path, monkeypatch):
    path, heard = tmp_path / "é.hdr", []
    monkeypatch.setattr(file_tracking, "listeners", [lambda *read: heard.append(read)])
    path.write_bytes(hdr())
    first = LoadedAssets().panorama(p3d.texture(path))
    assert heard == [(str(path), "texture")]
    assert LoadedAssets().panorama(p3d.texture(path)) is first
    path.write_bytes(hdr(RGBE[:2]))
    assert len(LoadedAssets().panorama(p3d.texture(path)).pixels) == 2


def test_a_picture_does_not_replace_its_own_panorama(tmp_path):
    Image.new("RGB", (4, 2), "red").save(path := tmp_path / "sky.png")
    with pytest.raises(p3d.AssetError, match="can't be replaced"):
        p3d.save(path, p3d.environment(path), CAMERA, size=(8, 8), backend="svg")
    with Image.open(path) as image:
        assert image.size == (4, 2)


def test_a_broken_panorama_is_an_error_but_in_a_window_one_warning(tmp_path):
    (tmp_path / "sky.hdr").write_bytes(hdr()[:-9])
    assets, broken = LoadedAssets(forgiving=True), p3d.texture(tmp_path / "sky.hdr")
    with pytest.raises(p3d.AssetError, match="cut short"):
        LoadedAssets().panorama(broken)
    with pytest.warns(p3d.P3dWarning, match=r"sky\.hdr") as caught:
        for _ in range(3):
            assert assets.panorama(broken) == p3d.studio()
            assets.end_frame()
            assets.end_frame()
    assert len(caught) == 1


def test_an_hdr_file_as_a_texture_is_sent_to_environment(tmp_path):
    (tmp_path / "sky.hdr").write_bytes(hdr())
    with pytest.raises(p3d.AssetError, match=r"p3d\.environment"):
        p3d.preload_texture(tmp_path / "sky.hdr")


def test_a_recording_sends_its_workers_a_panorama_once():
    pickler = ScenePickler()
    first, second = (pickler.dump(p3d.environment(p3d.studio(), turn=turn)) for turn in (0, 1))
    assert first.blobs == second.blobs
    assert len(second.data) < 1000
